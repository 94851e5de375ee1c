//! The source's frames, unconverted, with their own timestamps.

use std::io::Read;
use std::process::ChildStdout;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result, bail};
use crossbeam_channel::{Receiver, unbounded};
use faceswarm_pictures::pixels::Size;

use super::original::{Original, frame_description};
use super::raw::RawFrame;
use crate::packets::RESTART_SECONDS;
use crate::probe::ratio;
use crate::process::widen_pipe;
use crate::running::Running;

/// A second of slow motion would take long, and show nothing more.
const MOST_FRAMES_TRIED: usize = 60;

pub(super) struct Reader {
    ffmpeg: Running,
    pixels: ChildStdout,
    timestamps: Receiver<Option<i64>>,
    clock: Clock,
    has_seen_captions: Arc<AtomicBool>,
}

impl Reader {
    pub fn start(original: &Original) -> Result<Self> {
        let (Size { width, height }, [above, below]) = (original.size, original.time_base);
        // The scaler is idle unless the video changes size on its way.
        let range = if original.is_full_range() { "pc" } else { "tv" };
        let mut command = original.decode_command(&format!(
            "scale={width}:{height}:in_range={range}:out_range={range},format={},settb={above}/{below}",
            original.decoded_format()
        ));
        command.args(["-threads", "1", "-flush_packets", "1"]).format("rawvideo").output("-");
        let ((sender, timestamps), has_seen_captions) = (unbounded(), Arc::new(AtomicBool::new(false)));
        let saw_captions = Arc::clone(&has_seen_captions);
        let mut ffmpeg = Running::start(&mut command, move |line| {
            if let Some((timestamp, _)) = frame_description(line) {
                let _ = sender.send(timestamp);
            } else if line.contains("showinfo") && line.to_lowercase().contains("closed captions") {
                saw_captions.store(true, Relaxed);
            }
        })?;
        let pixels = ffmpeg.child.take_stdout().context("ffmpeg has no pipes")?;
        widen_pipe(&pixels);
        let [frames, seconds] = ratio(&original.video.r_frame_rate).unwrap_or([25, 1]).map(f64::from);
        let step = (seconds / frames * f64::from(below) / f64::from(above)).round().max(1.0) as i64;
        let clock = Clock { step, second: i64::from(below / above), ..Clock::default() };
        Ok(Self { ffmpeg, pixels, timestamps, clock, has_seen_captions })
    }

    /// The timestamps of its frames.
    pub fn first_second(original: &Original) -> Result<Vec<i64>> {
        let (mut reader, mut frame) = (Self::start(original)?, original.blank_frame());
        let mut timestamps = Vec::<i64>::new();
        while timestamps.len() < MOST_FRAMES_TRIED
            && let Some(timestamp) = reader.read(&mut frame)?
            && timestamps.first().is_none_or(|&first| timestamp.saturating_sub(first) <= reader.clock.second)
        {
            timestamps.push(timestamp);
        }
        Ok(timestamps)
    }

    /// Returns the frame's timestamp, in the stream's time base, or nothing at the end.
    pub fn read(&mut self, frame: &mut RawFrame) -> Result<Option<i64>> {
        let Ok(timestamp) = self.timestamps.recv() else { return self.ffmpeg.finish().map(|()| None) };
        if self.pixels.read_exact(frame.bytes()).is_err() {
            self.ffmpeg.finish()?;
            bail!("ffmpeg stopped in the middle of a frame");
        }
        frame.swap_if_big_endian();
        Ok(Some(self.clock.next(timestamp)))
    }

    pub fn has_moved_frames(&self) -> bool {
        self.clock.offset != 0
    }

    /// They travel inside the frames, and may start with any.
    pub fn has_seen_captions(&self) -> bool {
        self.has_seen_captions.load(Relaxed)
    }
}

/// Passes timestamps on as they are, as long as they rise, which an encoder insists on.
#[derive(Default)]
struct Clock {
    /// The ticks in a usual frame, and in a second.
    step: i64,
    second: i64,
    offset: i64,
    last: Option<i64>,
}

impl Clock {
    fn next(&mut self, timestamp: Option<i64>) -> i64 {
        let told = timestamp.map(|timestamp| timestamp.saturating_add(self.offset));
        let next = match (self.last, told) {
            (None, told) => told.unwrap_or(0),
            (Some(last), None) => last.saturating_add(self.step),
            // Recordings were joined here.
            (Some(last), Some(told))
                if last.saturating_sub(told) as f64 > RESTART_SECONDS * self.second as f64 =>
            {
                let next = last.saturating_add(self.step);
                self.offset = self.offset.saturating_add(next.saturating_sub(told));
                next
            }
            (Some(last), Some(told)) => told.max(last.saturating_add(1)),
        };
        *self.last.insert(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_are_kept_unless_they_are_missing_repeated_or_go_back() {
        let mut clock = Clock { step: 40, second: 1000, ..Clock::default() };
        let told = [Some(900), Some(1007), None, Some(1047), Some(1100), Some(0), Some(55)];
        assert_eq!(told.map(|timestamp| clock.next(timestamp)), [900, 1007, 1047, 1048, 1100, 1140, 1195]);
    }
}
