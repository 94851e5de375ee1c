//! Where results go besides the log: the window, annotated video and pictures, and crops.
//!
//! It never searches for faces. It is a part of the `faceswarm` program, with no stable interface.

pub mod best_frames;
mod canvas;
pub mod controls;
pub mod crop;
pub mod crops;
mod findings;
mod note;
pub mod overlay;
mod processed;
mod swarm_view;
pub mod video;
#[cfg(feature = "window")]
pub mod window;

pub use canvas::Canvas;
pub use findings::Findings;
pub use note::Note;
pub use processed::{Processed, ProcessedCopy, Sink};
