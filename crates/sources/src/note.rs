//! What the user should hear of while the work goes on.

use std::time::Duration;

/// Each is given to the caller's `tell` as it happens.
#[derive(Debug, thiserror::Error)]
pub enum Note {
    #[error("no permission to use the camera; {cure}")]
    NoPermission { cure: &'static str },
    #[error("opening {camera}")]
    Opening { camera: String },
    #[error("{refusal}")]
    PassedOver { refusal: String },
    #[error("opened {camera} {how}")]
    Opened { camera: String, how: String },
    #[error("{camera} has stalled before its first frame; still waiting")]
    NoFirstFrame { camera: String },
    #[error("{camera} was unplugged or has failed ({cause:#}); waiting for it to come back")]
    Unplugged { camera: String, cause: anyhow::Error },
    #[error("reopened {camera} {how} after {:.1} s", after.as_secs_f64())]
    Reopened { camera: String, how: String, after: Duration },
    #[error("{name} has stalled: no frame for {} s; still waiting (check its connection)", silence.as_secs())]
    Stalled { name: String, silence: Duration },
    #[error("{name} gave no frame for {} s; reconnecting", silence.as_secs())]
    TimedOut { name: String, silence: Duration },
    #[error("the connection to {name} was lost; reconnecting")]
    Disconnected { name: String },
    #[error("{name} is delivering frames again")]
    Resumed { name: String },
    #[error("skipping a damaged frame from {name}: {cause:#}; any more are only counted")]
    DamagedFrame { name: String, cause: anyhow::Error },
    #[error("{0:#}")]
    Unreadable(anyhow::Error),
}
