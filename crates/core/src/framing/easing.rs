//! Moving to a goal with no jolt.

const STAGES: usize = 3;

/// First-order lags in a row. With three, speed and acceleration both start from zero, and it never overshoots.
#[derive(Debug, Clone, Copy)]
pub(super) struct Easing([f64; STAGES]);

impl Easing {
    pub fn at(value: f64) -> Self {
        Self([value; STAGES])
    }

    pub fn value(&self) -> f64 {
        self.0[STAGES - 1]
    }

    /// Moves on by `seconds`. It trails a steadily moving goal by `lag` seconds, and keeps under `top_speed`.
    pub fn advance(&mut self, goal: f64, lag: f64, top_speed: f64, seconds: f64) {
        let (share, most) = (1.0 - libm::exp(-seconds * STAGES as f64 / lag), top_speed * seconds);
        self.0.iter_mut().fold(goal, |ahead, stage| {
            *stage += (share * (ahead - *stage)).max(-most).min(most);
            *stage
        });
    }
}
