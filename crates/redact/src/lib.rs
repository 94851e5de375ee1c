//! `faceswarm redact`: hides the faces in videos and pictures, and changes nothing else. See docs/redact.md.
//!
//! ```text
//! first pass    frames ──▶ covers, or a replay ──faces──▶ spool, log, keep, review
//! second pass   frames at their own depth ──▶ paint the spool's faces, but those that are kept ──▶ copy
//! session       frames ──▶ previews; an edits file's log ──▶ survey ──▶ doubts; corrections ──▶ that file
//! ```
//!
//! It reads no flags. It is a part of the `faceswarm` program, with no stable interface.

mod covering;
mod digest;
mod edits;
mod error;
mod first_pass;
mod keep;
mod medium;
mod paint;
mod photo;
mod redactor;
mod region;
mod replay;
mod review;
mod search;
mod searched;
mod session;
mod still;
mod survey;
mod thumbnail;
mod transparency;

pub use edits::{Bounds, Edits, Entry, Journal, Mark};
pub use error::Error;
pub use keep::{Keep, Portrait};
pub use redactor::{Options, Redacted, Redactor};
pub use region::Region;
pub use replay::open_replay;
pub use review::Review;
pub use session::{Opening, Session, views};
pub use survey::Kind;
