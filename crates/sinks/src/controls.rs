//! What the worker, the window and the signal handler share.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use faceswarm_sources::Frame;

/// How often the figures on show change; any faster and they cannot be read.
const REFRESH: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Controls {
    stop: Arc<AtomicBool>,
    paused: AtomicBool,
    shows_particles: AtomicBool,
    status: Mutex<Status>,
}

#[derive(Default)]
struct Status {
    /// The frame's number and arrival at the start of this stretch, then its searches' count and total.
    stretch: Option<(u64, Instant)>,
    searches: (u32, f32),
    fps: f32,
    search_ms: f32,
    dropped: u64,
    damaged: u64,
    window_latency: Option<Duration>,
    gap: Option<&'static str>,
}

impl Controls {
    /// Controls that also stop when `stop` is set.
    pub fn stopped_by(stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..Self::default() }
    }

    pub fn is_stopping(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub fn is_paused(&self) -> bool {
        self.paused.load(Relaxed)
    }

    /// In the window.
    pub fn shows_particles(&self) -> bool {
        self.shows_particles.load(Relaxed)
    }

    pub fn show_particles(&self, is_shown: bool) {
        self.shows_particles.store(is_shown, Relaxed);
    }

    pub fn status_line(&self) -> String {
        let Status { fps, search_ms, dropped, damaged, gap, .. } = *self.status();
        let state = match gap {
            Some(reason) => format!("{reason}, waiting"),
            None if self.is_paused() => "paused".into(),
            None => format!("{fps:.1} fps"),
        };
        let damaged = if damaged > 0 { format!("  {damaged} damaged") } else { String::new() };
        format!("{state}  search {search_ms:.2} ms  {dropped} dropped{damaged}")
    }

    /// The rate is the source's, measured by arrivals, so dropped frames count toward it.
    pub fn count_frame(&self, frame: &Frame, search_ms: f32, dropped: u64, damaged: u64) {
        let status = &mut *self.status();
        (status.dropped, status.damaged, status.gap) = (dropped, damaged, None);
        status.searches = (status.searches.0 + 1, status.searches.1 + search_ms);
        let (first, since) = *status.stretch.get_or_insert((frame.number, frame.arrived));
        let elapsed = frame.arrived - since;
        if elapsed >= REFRESH {
            status.fps = (frame.number - first) as f32 / elapsed.as_secs_f32();
            status.search_ms = status.searches.1 / status.searches.0 as f32;
            (status.stretch, status.searches) = (Some((frame.number, frame.arrived)), (0, 0.0));
        }
    }

    pub fn note_gap(&self, reason: &'static str) {
        self.status().gap = Some(reason);
    }

    /// The latency of the last frame shown, if one has been shown since the last call.
    pub fn take_window_latency(&self) -> Option<Duration> {
        self.status().window_latency.take()
    }

    fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    pub fn toggle_pause(&self) {
        self.paused.fetch_xor(true, Relaxed);
    }

    pub fn set_window_latency(&self, latency: Duration) {
        self.status().window_latency = Some(latency);
    }
}
