//! Where results go besides the log: the window, annotated video and pictures, and crops.
//!
//! It never searches for faces. It is a part of the `faceswarm` program, with no stable interface.

pub mod best_frames;
mod blur;
mod canvas;
pub mod controls;
pub mod crop;
pub mod crops;
pub mod hiding;
mod note;
pub mod overlay;
mod processed;
pub mod video;
#[cfg(feature = "window")]
pub mod window;

pub use canvas::Canvas;
pub use note::Note;
pub use processed::{Processed, ProcessedCopy, Sink};
