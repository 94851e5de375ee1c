//! A pixel layout that is chosen at run time, as the bindings' callers do.

use crate::error::Error;
use crate::gray_view::GrayView;
use crate::image_view::ImageView;

/// The bytes of a pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "lowercase"))]
#[allow(missing_docs)]
pub enum PixelOrder {
    Gray,
    Rgb,
    Bgr,
    Rgba,
    Bgra,
}

impl PixelOrder {
    /// Bytes in a pixel.
    pub fn channels(self) -> usize {
        match self {
            Self::Gray => 1,
            Self::Rgb | Self::Bgr => 3,
            Self::Rgba | Self::Bgra => 4,
        }
    }

    /// Views rows of such pixels that start `stride` bytes apart. It fails as [`GrayView::new`] does.
    pub fn view(
        self,
        pixels: &[u8],
        width: usize,
        height: usize,
        stride: usize,
    ) -> Result<ImageView<'_>, Error> {
        match self {
            Self::Gray => GrayView::new(pixels, width, height, stride).map(Into::into),
            Self::Rgb => ImageView::rgb(pixels, width, height, stride),
            Self::Bgr => ImageView::bgr(pixels, width, height, stride),
            Self::Rgba => ImageView::rgba(pixels, width, height, stride),
            Self::Bgra => ImageView::bgra(pixels, width, height, stride),
        }
    }
}
