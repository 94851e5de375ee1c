//! Thinning a camera's frames to a rate. On macOS, nokhwa sets the highest rate whatever was asked for.

pub(super) struct Throttle {
    period: f64,
    /// When the next frame is due.
    due: f64,
}

impl Throttle {
    pub fn new(fps: f64) -> Self {
        Self { period: 1.0 / fps, due: 0.0 }
    }

    /// Whether to keep a frame that came at `time`. One that is a little early counts as on time.
    pub fn admits(&mut self, time: f64) -> bool {
        let is_due = time + self.period / 4.0 >= self.due;
        if is_due {
            self.due = self.due.max(time - self.period / 2.0) + self.period;
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fast_camera_is_thinned_to_the_wish_and_a_slow_one_loses_nothing() {
        for (delivered, wished, kept) in [(60, 15.0, 150), (30, 24.0, 240), (30, 30.0, 300), (10, 30.0, 100)]
        {
            let mut throttle = Throttle::new(wished);
            let times =
                (0..10 * delivered).map(|n| f64::from(n) / f64::from(delivered) - f64::from(n % 3) * 0.002);
            let admitted = times.filter(|&time| throttle.admits(time)).count();
            assert!(admitted.abs_diff(kept) <= 1, "{delivered} to {wished}: {admitted}");
        }
    }
}
