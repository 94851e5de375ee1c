//! Deciding when a movement is worth following.

/// Following ends once the value has stayed within this share of the zone for this many seconds.
const CALM_SHARE: f64 = 0.6;
const CALM_SECONDS: f64 = 1.0;

/// Holds a value still until it leaves a zone, then follows it exactly until it has settled again.
#[derive(Debug, Clone, Copy)]
pub(super) struct DeadZone {
    held: f64,
    state: State,
}

#[derive(Debug, Clone, Copy)]
enum State {
    Holding { seconds_outside: f64 },
    Following { calm_at: f64, seconds_calm: f64 },
}

impl DeadZone {
    pub fn at(value: f64) -> Self {
        Self { held: value, state: State::Holding { seconds_outside: 0.0 } }
    }

    pub fn held(&self) -> f64 {
        self.held
    }

    pub fn is_following(&self) -> bool {
        matches!(self.state, State::Following { .. })
    }

    /// `value` must be more than `radius` away for `patience` seconds to be followed.
    pub fn update(&mut self, value: f64, radius: f64, patience: f64, seconds: f64) {
        let restless = State::Following { calm_at: value, seconds_calm: 0.0 };
        self.state = match self.state {
            State::Holding { .. } if (value - self.held).abs() <= radius => {
                State::Holding { seconds_outside: 0.0 }
            }
            State::Holding { seconds_outside } if seconds_outside < patience => {
                State::Holding { seconds_outside: seconds_outside + seconds }
            }
            State::Holding { .. } => restless,
            State::Following { calm_at, .. } if (value - calm_at).abs() > CALM_SHARE * radius => restless,
            State::Following { calm_at, seconds_calm } if seconds_calm < CALM_SECONDS => {
                State::Following { calm_at, seconds_calm: seconds_calm + seconds }
            }
            State::Following { .. } => State::Holding { seconds_outside: 0.0 },
        };
        if self.is_following() {
            self.held = value;
        }
    }
}
