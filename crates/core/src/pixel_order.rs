//! A pixel layout that is chosen at run time, as the bindings' callers do.

use crate::error::Error;
use crate::gray_view::GrayView;
use crate::image_view::ImageView;
use crate::kernels::LumaWeights;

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

    /// Views an array with any `steps`, in bytes, to the next row, pixel and channel. They may be negative or zero.
    /// `bytes` starts at the array's lowest address.
    pub fn view_array(
        self,
        bytes: &[u8],
        width: usize,
        height: usize,
        steps: [isize; 3],
    ) -> Result<ImageView<'_>, Error> {
        let [down, across, between] = steps;
        // Packed rows are read faster.
        let packed = match (self, between) {
            (Self::Gray, _) | (_, 1) => Some(self),
            (Self::Rgb, -1) => Some(Self::Bgr),
            (Self::Bgr, -1) => Some(Self::Rgb),
            _ => None,
        };
        if let Some(order) = packed
            && across == self.channels() as isize
            && let Ok(stride) = usize::try_from(down)
            && let Ok(view) = order.view(bytes, width, height, stride)
        {
            return Ok(view);
        }
        let order = if matches!(self, Self::Bgr | Self::Bgra) { LumaWeights::BGR } else { LumaWeights::RGB };
        ImageView::strided(bytes, [height, width, self.channels()], steps, order)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::PixelOrder::*;
    use super::*;
    use crate::kernels::Backend;
    use crate::pose::Pose;

    proptest! {
        #[test]
        fn an_array_at_any_steps_reads_as_its_packed_copy_does(
            order in prop::sample::select(&[Gray, Rgb, Bgr, Rgba, Bgra]),
            (width, height) in (1..200_usize, 1..4_usize),
            (down, across, between) in (-900..900_isize, -4..=4_isize, -2..=2_isize),
        ) {
            let channels = order.channels();
            let offsets: Vec<isize> = (0..height * width * channels)
                .map(|i| [i / channels / width, i / channels % width, i % channels].map(|index| index as isize))
                .map(|[y, x, channel]| y * down + x * across + channel * between)
                .collect();
            let (lowest, highest) = (offsets.iter().min().unwrap(), offsets.iter().max().unwrap());
            let bytes: Vec<u8> = (0..=highest - lowest).map(|i| (i * i / 7) as u8).collect();
            let copy: Vec<u8> = offsets.iter().map(|offset| bytes[(offset - lowest) as usize]).collect();

            let read = |view: ImageView<'_>| {
                let row = view.luma_row(Backend::best(), width / 5..width, height - 1, &mut [0; 200]).to_vec();
                (row, view.upright_crop(Pose { cx: 3.0, cy: 1.0, size: 8.0, roll: 20.0 }, 8).unwrap())
            };
            let array = |bytes| order.view_array(bytes, width, height, [down, across, between]);
            let packed = order.view(&copy, width, height, width * channels).unwrap();
            prop_assert_eq!(read(array(&bytes).unwrap()), read(packed));
            prop_assert!(array(&bytes[1..]).is_err());
        }
    }

    #[test]
    fn an_empty_or_endless_array_is_refused() {
        assert!(matches!(Rgb.view_array(&[0; 9], 0, 2, [3, 3, 1]), Err(Error::Layout { .. })));
        assert!(matches!(
            Rgb.view_array(&[0; 9], 9, 9, [isize::MIN, isize::MAX, 1]),
            Err(Error::Layout { .. })
        ));
        assert!(matches!(Gray.view_array(&[0], 70_000, 2, [0; 3]), Err(Error::TooLarge { .. })));
    }
}
