//! Screen pixels from video's YCbCr, on the vector kernels.

use crate::kernels::Backend;
pub use crate::kernels::ColourMatrix;

/// Turns Y, Cb and Cr, with one of each for every pixel of `out`, into `0x00RRGGBB`.
pub fn to_screen(matrix: ColourMatrix, planes: [&[u8]; 3], out: &mut [u32]) {
    Backend::best().colour(matrix, planes, out);
}
