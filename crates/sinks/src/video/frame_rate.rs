//! From frames at any times to a steady rate.

/// A longer gap in the source is shortened to this.
const LONGEST_FREEZE_SECONDS: f64 = 60.0;

/// Repeats and drops frames, so that the video plays at true speed.
pub(super) struct RateConverter {
    fps: f64,
    start: Option<f64>,
    written: u64,
    longest_freeze: f64,
}

impl RateConverter {
    pub fn new(fps: f64) -> Self {
        Self { fps, start: None, written: 0, longest_freeze: LONGEST_FREEZE_SECONDS }
    }

    /// For a video whose sound goes on meanwhile.
    pub fn filling_every_gap(fps: f64) -> Self {
        Self { longest_freeze: f64::INFINITY, ..Self::new(fps) }
    }

    /// How often to repeat the last frame before this one, or `None` if this one is too early to show.
    pub fn repeats_before(&mut self, time: f64) -> Option<u64> {
        let start = self.start.get_or_insert(time);
        let behind = (time - *start) * self.fps - self.written as f64;
        if behind < -1.5 {
            return None;
        }
        let too_long = (behind - self.longest_freeze * self.fps).max(0.0);
        *start += too_long / self.fps;
        // Jitter of less than three quarters of a frame repeats nothing.
        let repeats = (behind - too_long + 0.25) as u64;
        self.written += repeats + 1;
        Some(repeats)
    }
}

/// Frames, and the seconds that they take. A rate such as 29.97 is television's 30000/1001.
pub(super) fn as_fraction(fps: f64) -> [u64; 2] {
    let is_whole = |rate: f64| (rate - rate.round()).abs() < 5e-3;
    match fps {
        _ if is_whole(fps) => [fps.round() as u64, 1],
        _ if is_whole(fps * 1.001) => [(fps * 1.001).round() as u64 * 1000, 1001],
        _ => [(fps * 1e5).round() as u64, 100_000],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repeats(times: &[f64]) -> Vec<Option<u64>> {
        let mut rate = RateConverter::new(10.0);
        times.iter().map(|&time| rate.repeats_before(time)).collect()
    }

    #[test]
    fn frames_on_time_are_written_once_each() {
        assert_eq!(repeats(&[5.0, 5.14, 5.17, 5.3]), [Some(0); 4]);
    }

    #[test]
    fn rates_are_written_as_the_fractions_that_they_stand_for() {
        assert_eq!(
            [25.0, 29.97, 23.98, 0.01].map(as_fraction),
            [[25, 1], [30000, 1001], [24000, 1001], [1000, 100_000]]
        );
    }

    #[test]
    fn gaps_are_filled_up_to_a_limit_and_bursts_are_thinned() {
        assert_eq!(
            repeats(&[0.0, 0.3, 0.31, 0.32, 9000.0, 9000.1]),
            [Some(0), Some(2), Some(0), None, Some(600), Some(0)]
        );
    }
}
