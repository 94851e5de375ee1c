//! What the user should hear of while the work goes on.

/// Each is given to the caller's `tell` as it happens, on any thread.
#[derive(Debug, thiserror::Error)]
pub enum Note {
    #[error("connected to the MQTT broker at {broker}")]
    Connected { broker: String },
    #[error("no connection to the MQTT broker at {broker} ({cause}); events wait until there is one")]
    Down { broker: String, cause: String },
    #[error("the queue for the MQTT broker is full; its oldest events are being dropped")]
    Full,
    #[error("events that were dropped while the queue for the MQTT broker was full: {0}")]
    Dropped(u64),
    #[error("events that never reached the MQTT broker at {broker}: {events}")]
    Undelivered { broker: String, events: u64 },
    #[error("the MQTT broker at {broker} was never reached, so nothing was published")]
    NeverReached { broker: String },
}
