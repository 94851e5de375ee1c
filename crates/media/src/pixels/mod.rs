//! Pixels in memory, in the layout that their source gave them, and their conversion for the eye.

mod colour;
mod layout;
mod paint;
mod picture;
mod size;
mod tone_map;
mod transform;

pub(crate) use colour::{Encoding, Matrix, Range};
pub use colour::{luma, pack, unpack};
pub(crate) use layout::Layout;
pub use picture::Picture;
pub use size::Size;
pub(crate) use size::check_picture_size;
pub(crate) use tone_map::{HdrTransfer, ToneMapper};
