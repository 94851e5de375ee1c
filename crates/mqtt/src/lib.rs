//! Events and who is in view, published to an MQTT broker as Home Assistant expects them. See docs/events.md.
//!
//! It knows nothing of faces, and never makes its caller wait for the network. It is a part of the `faceswarm`
//! program, with no stable interface.

mod address;
mod link;
mod note;
mod outbox;
mod publisher;
mod topics;

pub use address::{Address, BadAddress};
pub use note::Note;
pub use publisher::Publisher;
