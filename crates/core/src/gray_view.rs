//! Borrowed grey pixels.

use crate::error::Error;

/// An 8-bit grey picture that someone else owns. The Y plane of planar YUV video is one as it stands.
#[derive(Debug, Clone, Copy)]
pub struct GrayView<'a> {
    pixels: &'a [u8],
    width: usize,
    height: usize,
    stride: usize,
}

impl<'a> GrayView<'a> {
    /// The most pixels that a picture may have, row padding included.
    pub const MAX_PIXELS: usize = 400_000_000;
    /// The longest side that a picture may have.
    pub const MAX_SIDE: usize = 65_535;

    /// Views `pixels` as `height` rows of `width` bytes, each starting `stride` bytes after the last.
    ///
    /// # Errors
    /// If a side is 0, `stride` is less than `width`, `pixels` is too short, or the picture is
    /// past [`Self::MAX_PIXELS`] or [`Self::MAX_SIDE`].
    pub fn new(pixels: &'a [u8], width: usize, height: usize, stride: usize) -> Result<Self, Error> {
        check_layout(pixels.len(), [width, height], 1, stride).map(|()| Self {
            pixels,
            width,
            height,
            stride,
        })
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn stride(&self) -> usize {
        self.stride
    }

    #[inline]
    pub(crate) fn at(&self, x: usize, y: usize) -> u8 {
        self.pixels[y.wrapping_mul(self.stride).wrapping_add(x)]
    }

    /// Every byte from the first pixel on, padding included.
    pub(crate) fn bytes(&self) -> &'a [u8] {
        self.pixels
    }

    /// The pixels of row `y`. Panics past the last row.
    pub fn row(&self, y: usize) -> &'a [u8] {
        &self.pixels[y * self.stride..][..self.width]
    }
}

/// Whether `len` bytes hold a picture with pixels of `unit` bytes, and it is within the limits.
pub(crate) fn check_layout(
    len: usize,
    [width, height]: [usize; 2],
    unit: usize,
    stride: usize,
) -> Result<(), Error> {
    if (stride / unit).max(width).saturating_mul(height) > GrayView::MAX_PIXELS
        || width.max(height) > GrayView::MAX_SIDE
    {
        return Err(Error::TooLarge { width, height });
    }
    if width == 0 || height == 0 || stride < unit * width || len < stride * (height - 1) + unit * width {
        return Err(Error::Layout { width, height, stride, len });
    }
    Ok(())
}

/// For a colour picture, make an [`ImageView`](crate::ImageView).
///
/// ```
/// let picture = image::GrayImage::new(64, 48);
/// assert_eq!(faceswarm_core::GrayView::try_from(&picture)?.width(), 64);
/// # Ok::<(), faceswarm_core::Error>(())
/// ```
#[cfg(feature = "image")]
impl<'a, C> TryFrom<&'a image::ImageBuffer<image::Luma<u8>, C>> for GrayView<'a>
where
    C: std::ops::Deref<Target = [u8]>,
{
    type Error = Error;

    fn try_from(picture: &'a image::ImageBuffer<image::Luma<u8>, C>) -> Result<Self, Error> {
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        Self::new(picture.as_raw(), width, height, width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_row_needs_no_padding() {
        let view = GrayView::new(&[1, 2, 0, 3, 4], 2, 2, 3).unwrap();
        assert_eq!(view.row(1), [3, 4]);
    }

    #[test]
    fn impossible_layouts_are_refused() {
        for (width, height, stride) in [(0, 1, 1), (1, 0, 1), (3, 1, 2), (2, 3, 2)] {
            assert!(matches!(GrayView::new(&[0; 5], width, height, stride), Err(Error::Layout { .. })));
        }
        assert!(matches!(GrayView::new(&[0], usize::MAX, 2, usize::MAX), Err(Error::TooLarge { .. })));
    }
}
