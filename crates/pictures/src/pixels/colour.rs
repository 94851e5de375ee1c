//! How the numbers in a pixel stand for a colour.

use faceswarm_core::colour::ColourMatrix;
use image::RgbImage;

use super::size::Size;

/// Whether black and white are 0 and 255, as in JPEG, or 16 and 235, as in most video.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Range {
    Full,
    Limited,
}

/// The standard that says how YCbCr was made from red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Matrix {
    Bt601,
    Bt709,
    Bt2020,
}

impl Matrix {
    /// What players assume of video that does not say: BT.709 for high definition.
    pub fn usual_for(Size { width, height }: Size) -> Self {
        if width >= 1280 || height > 576 { Self::Bt709 } else { Self::Bt601 }
    }

    /// The shares of red, green and blue in luma.
    pub fn weights(self) -> [f32; 3] {
        match self {
            Self::Bt601 => [0.299, 0.587, 0.114],
            Self::Bt709 => [0.2126, 0.7152, 0.0722],
            Self::Bt2020 => [0.2627, 0.6780, 0.0593],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Encoding {
    pub matrix: Matrix,
    pub range: Range,
}

impl Encoding {
    /// Also that of the luma of an RGB or grey picture.
    pub const JPEG: Self = Self { matrix: Matrix::Bt601, range: Range::Full };

    /// Of video that names no matrix. Full range nearly always means that it was JPEG.
    pub fn untagged(size: Size, range: Range) -> Self {
        if range == Range::Full { Self::JPEG } else { Self { matrix: Matrix::usual_for(size), range } }
    }

    pub fn kernel(self) -> ColourMatrix {
        match (self.matrix, self.range) {
            (Matrix::Bt601, Range::Full) => ColourMatrix::FULL,
            (Matrix::Bt601, Range::Limited) => ColourMatrix::LIMITED,
            (Matrix::Bt709, Range::Full) => ColourMatrix::BT709_FULL,
            (Matrix::Bt709, Range::Limited) => ColourMatrix::BT709_LIMITED,
            (Matrix::Bt2020, Range::Full) => ColourMatrix::BT2020_FULL,
            (Matrix::Bt2020, Range::Limited) => ColourMatrix::BT2020_LIMITED,
        }
    }

    /// Red, green and blue from 0 to 1, exactly and slowly.
    pub fn to_rgb(self, [y, cb, cr]: [u8; 3]) -> [f32; 3] {
        let ([black, luma_span, chroma_span], [red_share, green_share, blue_share]) =
            (self.levels(), self.matrix.weights());
        let y = (f32::from(y) - black) / luma_span;
        let with =
            |chroma: u8, share: f32| y + 2.0 * (1.0 - share) * (f32::from(chroma) - 128.0) / chroma_span;
        let (red, blue) = (with(cr, red_share), with(cb, blue_share));
        [red, (y - red_share * red - blue_share * blue) / green_share, blue]
            .map(|value| value.clamp(0.0, 1.0))
    }

    /// The inverse of [`Self::to_rgb`].
    pub fn to_ycbcr(self, [red, green, blue]: [f32; 3]) -> [u8; 3] {
        let ([black, luma_span, chroma_span], [red_share, green_share, blue_share]) =
            (self.levels(), self.matrix.weights());
        let y = red_share * red + green_share * green + blue_share * blue;
        let chroma = |value: f32, share: f32| 128.0 + chroma_span * (value - y) / (2.0 * (1.0 - share));
        [black + luma_span * y, chroma(blue, blue_share), chroma(red, red_share)]
            .map(|code| (code + 0.5) as u8)
    }

    /// Black, and how many codes luma and chroma span.
    fn levels(self) -> [f32; 3] {
        if self.range == Range::Full { [0.0, 255.0, 255.0] } else { [16.0, 219.0, 224.0] }
    }
}

/// Luma by the weights that JPEG and webcams use.
pub fn luma([red, green, blue]: [u8; 3]) -> u8 {
    ((77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue) + 128) >> 8) as u8
}

/// A screen pixel, `0x00RRGGBB`.
pub fn pack([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

pub fn unpack(pixels: &[u32], width: usize, height: usize) -> RgbImage {
    let mut picture = RgbImage::new(width as u32, height as u32);
    unpack_into(pixels, &mut picture);
    picture
}

pub(super) fn unpack_into(pixels: &[u32], bytes: &mut [u8]) {
    for (rgb, pixel) in bytes.as_chunks_mut().0.iter_mut().zip(pixels) {
        let [_, red, green, blue] = pixel.to_be_bytes();
        *rgb = [red, green, blue];
    }
}
