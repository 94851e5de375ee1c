//! Painting over faces, in pixels that the caller owns.

use faceswarm_core::{CoverStyle, hide};

use crate::face::faceswarm_faces;
use crate::pointer::bytes_mut;
use crate::status::faceswarm_status::{self, FACESWARM_BAD_SETTING};
use crate::status::{Failure, guard};

/// What takes the place of a head.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum faceswarm_cover_style {
    /// Its mean colours, blended smoothly.
    FACESWARM_BLUR = 1,
    /// The same colours, as tiles.
    FACESWARM_MOSAIC = 2,
    /// Black.
    FACESWARM_SOLID = 3,
}
use faceswarm_cover_style::*;

/// Paints over each of `faces` in the `size` bytes at `pixels`, whose rows start `stride` bytes apart. `channels` is
/// 1 for grey, 3 for colours in any order, or 4 for those and then alpha. `style` is a `faceswarm_cover_style`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_hide(
    pixels: *mut u8,
    size: usize,
    width: u32,
    height: u32,
    channels: u32,
    stride: usize,
    faces: faceswarm_faces,
    style: u32,
) -> faceswarm_status {
    guard(|| {
        let styles = [
            (FACESWARM_BLUR, CoverStyle::Blur),
            (FACESWARM_MOSAIC, CoverStyle::Mosaic),
            (FACESWARM_SOLID, CoverStyle::Solid),
        ];
        let Some((_, style)) = styles.into_iter().find(|&(code, _)| code as u32 == style) else {
            let message = format!("style is {style}, which is no faceswarm_cover_style");
            return Err(Failure(FACESWARM_BAD_SETTING, message));
        };
        // SAFETY: the header asks for as many faces as are counted, and for that many bytes.
        let (faces, pixels) = unsafe { (faces.read()?, bytes_mut(pixels, size, "pixels")?) };
        Ok(hide(pixels, [width, height, channels].map(|number| number as usize), stride, &faces, style)?)
    })
}
