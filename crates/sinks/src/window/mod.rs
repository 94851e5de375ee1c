//! The preview window, which has to live on the main thread.

mod display;
mod keys;
mod letterbox;
mod preview;

pub use display::{avoid_input_method, has_display};
pub use preview::PreviewWindow;
