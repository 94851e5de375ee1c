//! Playing frames at their own pace.

use std::time::{Duration, Instant};

/// Holds frames back until their time has come.
pub(super) struct Pacer {
    /// When a frame was due, and its time.
    anchor: Option<(Instant, f64)>,
    may_be_live: bool,
}

impl Pacer {
    /// After a pause or a slow stretch, playing goes on from here and does not race to catch up.
    const MOST_LATE: f64 = 0.25;
    /// A jump in a file's timestamps is not sat through.
    const MOST_EARLY: f64 = 10.0;

    pub fn new(may_be_live: bool) -> Self {
        Self { anchor: None, may_be_live }
    }

    pub fn wait_for(&mut self, time: f64, now: Instant) -> Duration {
        let (then, time_then) = *self.anchor.get_or_insert((now, time));
        // Slightly fast, so that frames which piled up in a live pipe drain away.
        let speed = if self.may_be_live { 1.03 } else { 1.0 };
        let early = (time - time_then) / speed - (now - then).as_secs_f64();
        if !(-Self::MOST_LATE..=Self::MOST_EARLY).contains(&early) {
            self.anchor = Some((now, time));
            return Duration::ZERO;
        }
        Duration::from_secs_f64(early.max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn playing_keeps_time_and_does_not_race_after_a_pause() {
        let (mut pacer, start) = (Pacer::new(false), Instant::now());
        let mut wait =
            |time, now_ms| pacer.wait_for(time, start + Duration::from_millis(now_ms)).as_secs_f64();
        let waits = [wait(0.0, 0), wait(0.1, 20), wait(0.2, 5000), wait(0.3, 5010)];
        assert_eq!(waits.map(|seconds| (seconds * 1e3).round()), [0.0, 80.0, 0.0, 90.0]);
    }
}
