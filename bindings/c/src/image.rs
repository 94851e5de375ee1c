//! Pictures that the caller owns, and crops of them.

use faceswarm_core::{Face, GrayView, ImageView, PixelOrder};

use crate::face::faceswarm_face;
use crate::pointer::{bytes, given};
use crate::status::faceswarm_status::{self, FACESWARM_BAD_ARGUMENT, FACESWARM_BAD_IMAGE};
use crate::status::{Failure, check_reserved, guard};

/// How 8-bit pixels lie in memory. YCbCr may have either range and any of the usual matrices.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum faceswarm_format {
    FACESWARM_GRAY = 1,
    FACESWARM_RGB = 2,
    /// As OpenCV has them.
    FACESWARM_BGR = 3,
    /// The fourth byte is ignored.
    FACESWARM_RGBA = 4,
    FACESWARM_BGRA = 5,
    /// Y, Cb, Y and Cr for each pair of pixels, as most webcams give.
    FACESWARM_YUYV = 6,
    /// Two planes: luma, then a Cb and a Cr byte for each 2x2 pixels.
    FACESWARM_NV12 = 7,
    /// Three planes: luma, then Cb and Cr at half the width and height, rounded up.
    FACESWARM_I420 = 8,
}
use faceswarm_format::*;

/// Rows of bytes.
#[repr(C)]
pub struct faceswarm_plane {
    pub data: *const u8,
    /// How many bytes `data` holds. The library reads no further.
    pub size: usize,
    /// Bytes from the start of one row to the start of the next.
    pub stride: usize,
}

/// A picture, which is read in place.
#[repr(C)]
pub struct faceswarm_image {
    /// A `faceswarm_format`.
    pub format: u32,
    pub width: u32,
    pub height: u32,
    /// Those that the format does not have are ignored.
    pub planes: [faceswarm_plane; 3],
    pub reserved: [u32; 8],
}

/// # Safety
/// The planes that the format has are null, or hold as many bytes as they say.
pub unsafe fn view(image: Option<&faceswarm_image>) -> Result<ImageView<'_>, Failure> {
    let image = given(image, "image")?;
    check_reserved(&image.reserved, "image")?;
    let formats = [
        FACESWARM_GRAY,
        FACESWARM_RGB,
        FACESWARM_BGR,
        FACESWARM_RGBA,
        FACESWARM_BGRA,
        FACESWARM_YUYV,
        FACESWARM_NV12,
        FACESWARM_I420,
    ];
    let Some(format) = formats.into_iter().find(|&format| format as u32 == image.format) else {
        return Err(Failure(
            FACESWARM_BAD_IMAGE,
            format!("image.format is {}, which is no format", image.format),
        ));
    };
    let data = |index: usize| {
        let name = ["image.planes[0].data", "image.planes[1].data", "image.planes[2].data"][index];
        // SAFETY: the caller vouches for the planes.
        unsafe { bytes(image.planes[index].data, image.planes[index].size, name) }
    };
    let (pixels, width, height, stride) =
        (data(0)?, image.width as usize, image.height as usize, image.planes[0].stride);
    let packed = |order: PixelOrder| order.view(pixels, width, height, stride);
    let luma = || GrayView::new(pixels, width, height, stride);
    let half = |index: usize| -> Result<_, Failure> {
        Ok(GrayView::new(data(index)?, width.div_ceil(2), height.div_ceil(2), image.planes[index].stride)?)
    };
    Ok(match format {
        FACESWARM_GRAY => packed(PixelOrder::Gray),
        FACESWARM_RGB => packed(PixelOrder::Rgb),
        FACESWARM_BGR => packed(PixelOrder::Bgr),
        FACESWARM_RGBA => packed(PixelOrder::Rgba),
        FACESWARM_BGRA => packed(PixelOrder::Bgra),
        FACESWARM_YUYV => ImageView::yuyv(pixels, width, height, stride),
        FACESWARM_NV12 => ImageView::nv12(luma()?, data(1)?, image.planes[1].stride),
        FACESWARM_I420 => ImageView::planar(luma()?, half(1)?, half(2)?),
    }?)
}

/// Writes the face's square to `rgb`, turned upright and scaled to `side` by `side` pixels of red, green and blue.
/// `side` is 1 to 4096, and `rgb_size` at least 3 * side * side. For the hair and chin too, pass a copy of the face
/// with 1.5 times the size. YCbCr is read as BT.601 with black at 16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_upright_crop(
    image: Option<&faceswarm_image>,
    face: Option<&faceswarm_face>,
    side: u32,
    rgb: *mut u8,
    rgb_size: usize,
) -> faceswarm_status {
    guard(|| {
        let rgb = given(std::ptr::NonNull::new(rgb), "rgb")?;
        // SAFETY: the header asks for valid planes.
        let crop =
            unsafe { view(image) }?.upright_crop(Face::from(given(face, "face")?).pose, side as usize)?;
        if rgb_size < crop.len() {
            let message = format!("rgb_size is {rgb_size}, but the crop has {} bytes", crop.len());
            return Err(Failure(FACESWARM_BAD_ARGUMENT, message));
        }
        // SAFETY: the caller says that `rgb` holds that many bytes, and `crop` is our own.
        unsafe { rgb.as_ptr().copy_from_nonoverlapping(crop.as_ptr(), crop.len()) };
        Ok(())
    })
}
