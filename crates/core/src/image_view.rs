//! Borrowed pixels in the layouts that cameras and decoders give.

use std::ops::Range;

use crate::error::Error;
use crate::gray_view::{GrayView, check_layout};
use crate::kernels::{Backend, LumaWeights};
use crate::strided::Strided;

/// An 8-bit picture, in colour or grey, that someone else owns. Only the pixels that a search reads are converted.
///
/// A stride is the number of bytes from the start of one row to the start of the next. YCbCr may have either
/// range and any of the usual matrices. Every constructor fails as [`GrayView::new`] does.
#[derive(Debug, Clone, Copy)]
pub struct ImageView<'a> {
    width: usize,
    height: usize,
    layout: Layout<'a>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Layout<'a> {
    Gray(GrayView<'a>),
    Triples(Rows<'a>, LumaWeights),
    /// The fourth byte is ignored.
    Quads(Rows<'a>, LumaWeights),
    Strided(Strided<'a>),
    Yuyv(Rows<'a>),
    Nv12(GrayView<'a>, Rows<'a>),
    /// Luma; Cb and Cr; and how many times their width and height have been halved.
    Planar(GrayView<'a>, [GrayView<'a>; 2], [usize; 2]),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rows<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Rows<'a> {
    /// Rows of `width` units of `unit` bytes.
    fn new(bytes: &'a [u8], [width, height]: [usize; 2], unit: usize, stride: usize) -> Result<Self, Error> {
        check_layout(bytes.len(), [width, height], unit, stride).map(|()| Self { bytes, stride })
    }

    /// Unit `x` of row `y`, where units have `N` bytes.
    #[inline]
    pub fn at<const N: usize>(self, x: usize, y: usize) -> [u8; N] {
        let start = y.wrapping_mul(self.stride).wrapping_add(N.wrapping_mul(x));
        self.bytes[start..start.wrapping_add(N)].try_into().expect("that many bytes")
    }

    /// The bytes from byte `x` of row `y` on.
    #[inline]
    fn starting_at(self, x: usize, y: usize) -> &'a [u8] {
        &self.bytes[y * self.stride + x..]
    }
}

impl<'a> ImageView<'a> {
    /// Red, green and blue bytes.
    pub fn rgb(pixels: &'a [u8], width: usize, height: usize, stride: usize) -> Result<Self, Error> {
        let layout = Layout::Triples(Rows::new(pixels, [width, height], 3, stride)?, LumaWeights::RGB);
        Ok(Self { width, height, layout })
    }

    /// Blue, green and red bytes, as OpenCV has them.
    pub fn bgr(pixels: &'a [u8], width: usize, height: usize, stride: usize) -> Result<Self, Error> {
        let layout = Layout::Triples(Rows::new(pixels, [width, height], 3, stride)?, LumaWeights::BGR);
        Ok(Self { width, height, layout })
    }

    /// Red, green and blue bytes, and a fourth that is ignored.
    pub fn rgba(pixels: &'a [u8], width: usize, height: usize, stride: usize) -> Result<Self, Error> {
        let layout = Layout::Quads(Rows::new(pixels, [width, height], 4, stride)?, LumaWeights::RGB);
        Ok(Self { width, height, layout })
    }

    /// Blue, green and red bytes, and a fourth that is ignored.
    pub fn bgra(pixels: &'a [u8], width: usize, height: usize, stride: usize) -> Result<Self, Error> {
        let layout = Layout::Quads(Rows::new(pixels, [width, height], 4, stride)?, LumaWeights::BGR);
        Ok(Self { width, height, layout })
    }

    /// Y, Cb, Y and Cr for each pair of pixels, as most webcams give. A row of odd width ends with a whole pair.
    pub fn yuyv(pixels: &'a [u8], width: usize, height: usize, stride: usize) -> Result<Self, Error> {
        let rows = Rows::new(pixels, [width, height], 2, stride)?;
        Rows::new(pixels, [width.div_ceil(2), height], 4, stride).map_err(|_| Error::Layout {
            width,
            height,
            stride,
            len: pixels.len(),
        })?;
        Ok(Self { width, height, layout: Layout::Yuyv(rows) })
    }

    /// A plane of luma, and one with a Cb and a Cr byte for each 2×2 pixels.
    pub fn nv12(luma: GrayView<'a>, chroma: &'a [u8], chroma_stride: usize) -> Result<Self, Error> {
        let chroma =
            Rows::new(chroma, [luma.width().div_ceil(2), luma.height().div_ceil(2)], 2, chroma_stride)?;
        Ok(Self { layout: Layout::Nv12(luma, chroma), ..luma.into() })
    }

    /// Three planes, as in I420, 4:2:2 and 4:4:4. Each side of the chroma planes is the luma's, or a half or a
    /// quarter of it, rounded either way.
    #[doc(alias = "i420")]
    pub fn planar(luma: GrayView<'a>, cb: GrayView<'a>, cr: GrayView<'a>) -> Result<Self, Error> {
        let [full, blue, red] = [luma, cb, cr].map(|plane| [plane.width(), plane.height()]);
        let halvings =
            |axis: usize| (0..3).find(|times| (blue[axis] << times).abs_diff(full[axis]) < 1 << times);
        match (halvings(0), halvings(1)) {
            (Some(across), Some(down)) if blue == red => {
                Ok(Self { layout: Layout::Planar(luma, [cb, cr], [across, down]), ..luma.into() })
            }
            _ => Err(Error::ChromaPlanes { luma: full, cb: blue, cr: red }),
        }
    }

    pub(crate) fn strided(
        bytes: &'a [u8],
        shape @ [height, width, _]: [usize; 3],
        steps: [isize; 3],
        order: LumaWeights,
    ) -> Result<Self, Error> {
        Ok(Self { width, height, layout: Layout::Strided(Strided::new(bytes, shape, steps, order)?) })
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn layout(&self) -> Layout<'a> {
        self.layout
    }

    /// The luma, if it lies in memory as a plane.
    pub(crate) fn luma_plane(&self) -> Option<GrayView<'a>> {
        match self.layout {
            Layout::Gray(luma) | Layout::Nv12(luma, _) | Layout::Planar(luma, ..) => Some(luma),
            Layout::Triples(..) | Layout::Quads(..) | Layout::Strided(_) | Layout::Yuyv(_) => None,
        }
    }

    /// The luma of part of row `y`: in place if there is a plane of it, and otherwise converted into `spare`.
    #[inline]
    pub(crate) fn luma_row<'b>(
        &'b self,
        backend: Backend,
        x: Range<usize>,
        y: usize,
        spare: &'b mut [u8],
    ) -> &'b [u8] {
        let out = &mut spare[..x.len()];
        match self.layout {
            Layout::Gray(luma) | Layout::Nv12(luma, _) | Layout::Planar(luma, ..) => return &luma.row(y)[x],
            Layout::Triples(rows, weights) => {
                backend.luma::<3>(weights, rows.starting_at(3 * x.start, y), out)
            }
            Layout::Quads(rows, weights) => backend.luma::<4>(weights, rows.starting_at(4 * x.start, y), out),
            Layout::Strided(pixels) => pixels.luma(backend, x.start, y, out),
            Layout::Yuyv(rows) => {
                let pairs = rows.starting_at(2 * x.start, y).as_chunks().0;
                // Through a 16-bit value, which vectorises where picking single bytes does not.
                out.iter_mut().zip(pairs).for_each(|(out, &pair)| *out = u16::from_le_bytes(pair) as u8);
            }
        }
        out
    }
}

impl<'a> From<GrayView<'a>> for ImageView<'a> {
    fn from(view: GrayView<'a>) -> Self {
        Self { width: view.width(), height: view.height(), layout: Layout::Gray(view) }
    }
}

#[cfg(feature = "image")]
macro_rules! from_image {
    ($($pixel:ident, $constructor:ident, $bytes:literal;)*) => {$(
        impl<'a, C: std::ops::Deref<Target = [u8]>> TryFrom<&'a image::ImageBuffer<image::$pixel<u8>, C>> for ImageView<'a> {
            type Error = Error;

            fn try_from(picture: &'a image::ImageBuffer<image::$pixel<u8>, C>) -> Result<Self, Error> {
                let (width, height) = (picture.width() as usize, picture.height() as usize);
                Self::$constructor(picture.as_raw(), width, height, $bytes * width)
            }
        }
    )*};
}
#[cfg(feature = "image")]
from_image!(Rgb, rgb, 3; Rgba, rgba, 4;);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_that_are_one_byte_short_are_refused() {
        let (bytes, luma) = ([0; 64], GrayView::new(&[0; 9], 3, 3, 3).unwrap());
        let fits = |len: usize| {
            let pixels = &bytes[..len];
            [
                ImageView::nv12(luma, pixels, 5),
                ImageView::yuyv(pixels, 3, 2, 9),
                ImageView::bgr(pixels, 3, 2, 10),
                ImageView::rgba(pixels, 3, 2, 12),
            ]
        };
        for (index, needed) in [9, 17, 19, 24].into_iter().enumerate() {
            assert!(
                fits(needed)[index].is_ok() && matches!(fits(needed - 1)[index], Err(Error::Layout { .. }))
            );
        }
        assert!(matches!(ImageView::rgb(&bytes, 3, 2, 8), Err(Error::Layout { .. })));
        assert!(matches!(ImageView::rgb(&bytes, usize::MAX, 2, usize::MAX), Err(Error::TooLarge { .. })));
    }

    #[test]
    fn chroma_planes_must_match_each_other_and_a_usual_share_of_the_luma() {
        let plane = |[width, height]: [usize; 2]| GrayView::new(&[0; 400], width, height, width).unwrap();
        let fits = |cb, cr| ImageView::planar(plane([19, 20]), plane(cb), plane(cr)).is_ok();
        assert!([[19, 20], [10, 10], [9, 20], [19, 10], [5, 5]].into_iter().all(|both| fits(both, both)));
        assert!(!fits([10, 10], [19, 20]) && !fits([12, 10], [12, 10]) && !fits([10, 9], [10, 9]));
    }
}
