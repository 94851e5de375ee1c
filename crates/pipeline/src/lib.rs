//! The one loop over a video's frames, for `run`, `follow`, `redact` and `gallery add`.
//!
//! ```text
//! source ──frames──▶ finder ──▶ people ──▶ framing ──▶ log, then window and sinks
//! ```
//!
//! It reads no flags. It is a part of the `faceswarm` program, with no stable interface.

mod area;
mod delay;
mod events;
mod finder;
mod framing;
mod note;
mod pipeline;
mod replay;
mod search;

pub use area::{Area, parse_seconds};
pub use delay::Delay;
pub use events::EventSink;
pub use finder::Finder;
pub use framing::{Framing, Wanted};
pub use note::Note;
pub use pipeline::{Pipeline, Summary};
pub use replay::{Replayer, load};
pub use search::{Identity, Search};
