//! `faceswarm redact`: hides the faces in videos and pictures, and changes nothing else. See docs/redact.md.
//!
//! ```text
//! first pass    frames ──▶ find, or replay ──faces──▶ spool, log, keep, review
//! second pass   frames at their own depth ──▶ paint the spool's faces, but those that are kept ──▶ copy
//! ```
//!
//! It reads no flags. It is a part of the `faceswarm` program, with no stable interface.

mod digest;
mod error;
mod find;
mod first_pass;
mod found;
mod keep;
mod paint;
mod photo;
mod redactor;
mod region;
mod replay;
mod review;
mod search;
mod sighting;
mod spool;
mod still;
mod transparency;

pub use error::Error;
pub use keep::Keep;
pub use redactor::{Options, Redacted, Redactor};
pub use region::Region;
pub use replay::Replay;
pub use review::Review;
