//! From a source's timestamps to times that start at 0 and never go back.

pub struct Timeline {
    /// The time from one frame to the next, for when the timestamps do not tell.
    step: f64,
    /// A longer one is a jump of the clock.
    longest_gap: f64,
    /// What is added to a timestamp, once one has been seen.
    offset: Option<f64>,
    last: f64,
    /// The time of the next frame, if its timestamp does not tell.
    next: f64,
}

impl Timeline {
    pub fn new(fps: f64) -> Self {
        Self::closing_gaps_over(f64::INFINITY, fps)
    }

    pub fn closing_gaps_over(longest_gap: f64, fps: f64) -> Self {
        Self { step: 1.0 / fps, longest_gap, offset: None, last: 0.0, next: 0.0 }
    }

    pub fn time_of(&mut self, timestamp: Option<f64>) -> f64 {
        // Where recordings are joined their clock goes back. Ours goes on.
        let told = timestamp
            .zip(self.offset)
            .map(|(stamp, offset)| stamp + offset)
            .filter(|&time| (0.0..=self.longest_gap).contains(&(time - self.last)));
        self.last = told.unwrap_or(self.next);
        if let (None, Some(stamp)) = (told, timestamp) {
            self.offset = Some(self.last - stamp);
        }
        self.next = self.last + self.step;
        self.last
    }

    /// The next frame is at `time` or later, whatever its timestamp, as after a new connection.
    pub fn restart_at(&mut self, time: f64) {
        (self.offset, self.next) = (None, time.max(self.next));
    }

    pub fn last(&self) -> f64 {
        self.last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_goes_on_through_a_missing_stamp_a_join_and_a_new_connection() {
        let mut timeline = Timeline::new(4.0);
        let stamps = [Some(7.0), Some(7.5), None, Some(2.0), Some(3.0)];
        assert_eq!(stamps.map(|stamp| timeline.time_of(stamp)), [0.0, 0.5, 0.75, 1.0, 2.0]);
        timeline.restart_at(9.0);
        assert_eq!([Some(500.0), Some(500.5)].map(|stamp| timeline.time_of(stamp)), [9.0, 9.5]);
    }
}
