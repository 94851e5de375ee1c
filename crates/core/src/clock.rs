//! The seconds from one frame to the next, whatever times a caller gives.

/// It stands still through a gap, and for a time that goes back or is no number.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Clock {
    last: Option<f64>,
}

impl Clock {
    pub fn step_to(&mut self, time: f64) -> f64 {
        let step = self.last.replace(time).map(|last| time - last);
        step.filter(|step| step.is_finite()).unwrap_or(0.0).max(0.0)
    }

    pub fn note_gap(&mut self) {
        self.last = None;
    }
}
