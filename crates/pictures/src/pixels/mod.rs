//! Pixels in memory, in the layout that their source gave them, and their conversion for the eye.

mod colour;
mod cropper;
mod layout;
mod paint;
mod picture;
mod size;
mod tone_map;
mod transform;
mod yuv420;

pub use colour::{Encoding, Matrix, Range};
pub use colour::{luma, pack, unpack};
pub use cropper::Cropper;
pub use layout::Layout;
pub use picture::Picture;
pub use size::{Size, SizeOrShape, check_picture_size};
pub use tone_map::{HdrTransfer, ToneMapper};
