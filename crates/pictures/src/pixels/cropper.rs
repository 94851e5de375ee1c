//! Cutting a region out of a picture at any fraction of a pixel, and scaling it.

use anyhow::{Context, Result};
use faceswarm_core::Crop;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};

use super::layout::Layout;
use super::picture::Picture;
use super::size::Size;

/// Its buffers are reused from frame to frame.
#[derive(Default)]
pub struct Cropper {
    resizer: Resizer,
    /// The Cb and Cr planes of a picture that interleaves them.
    chroma: Vec<u8>,
}

/// A plane's width and height.
type Shape = (usize, usize);

impl Cropper {
    /// Makes `to` the `region` of `from` at `size`. YCbCr stays YCbCr, which is less to scale than RGB.
    pub fn crop(&mut self, from: &Picture, region: Crop, size: Size, to: &mut Picture) -> Result<()> {
        let Self { resizer, chroma } = self;
        let (shape, new_shape) = ((from.width, from.height), (size.width as usize, size.height as usize));
        let layout =
            if matches!(from.layout, Layout::Gray | Layout::Rgb) { from.layout } else { Layout::YUV420 };
        let [new_luma, new_colour] = to.reshape(new_shape.0, new_shape.1, layout, from.encoding);
        let (planes, shift) = match from.layout {
            Layout::Rgb => {
                return scale::<U8x3>(resizer, (&from.colour, shape), region, (new_colour, new_shape));
            }
            Layout::Gray => return scale::<U8>(resizer, (&from.luma, shape), region, (new_luma, new_shape)),
            Layout::Planar { shift } => (&from.colour[..], shift),
            Layout::Nv12 => (deinterleave::<2>(&from.colour, [0, 1], chroma), [1, 1]),
            Layout::Yuyv => (deinterleave::<4>(&from.colour, [1, 3], chroma), [1, 0]),
        };
        scale::<U8>(resizer, (from.luma(), shape), region, (new_luma, new_shape))?;

        let [across, down] = shift.map(|bits| f64::from(1 << bits));
        let Crop { left, top, width, height } = region;
        let region =
            Crop { left: left / across, top: top / down, width: width / across, height: height / down };
        let shape = Layout::chroma_size(shift, shape.0, shape.1);
        let new_shape = Layout::chroma_size([1, 1], new_shape.0, new_shape.1);
        let new_planes = new_colour.chunks_exact_mut(new_shape.0 * new_shape.1);
        planes.chunks_exact(shape.0 * shape.1).zip(new_planes).try_for_each(|(plane, new_plane)| {
            scale::<U8>(resizer, (plane, shape), region, (new_plane, new_shape))
        })
    }
}

/// The byte at `places[0]` of every group, and then that at `places[1]`.
fn deinterleave<'a, const GROUP: usize>(
    bytes: &[u8],
    places: [usize; 2],
    planes: &'a mut Vec<u8>,
) -> &'a [u8] {
    planes.clear();
    for place in places {
        planes.extend(bytes.as_chunks::<GROUP>().0.iter().map(|group| group[place]));
    }
    planes
}

fn scale<P: PixelTrait>(
    resizer: &mut Resizer,
    (pixels, (width, height)): (&[u8], Shape),
    region: Crop,
    (new_pixels, (new_width, new_height)): (&mut [u8], Shape),
) -> Result<()> {
    let from = TypedImageRef::<P>::from_buffer(width as u32, height as u32, pixels)?;
    let mut to = TypedImage::<P>::from_buffer(new_width as u32, new_height as u32, new_pixels)?;
    let (left, across) = inside(region.left, region.width, width);
    let (top, down) = inside(region.top, region.height, height);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    resizer
        .resize_typed(&from, &mut to, &options.crop(left, top, across, down))
        .context("cannot crop the frame")
}

/// The resizer refuses a span that a rounding error takes past the edge. Multiples of 1/256 add up exactly.
fn inside(start: f64, length: f64, side: usize) -> (f64, f64) {
    let exact = |value: f64| (value * 256.0).round() / 256.0;
    let length = exact(length).clamp(1.0 / 256.0, side as f64);
    (exact(start).clamp(0.0, side as f64 - length), length)
}

#[cfg(test)]
mod tests {
    use image::{GrayImage, Luma};

    use super::super::colour::Encoding;
    use super::*;

    fn crop(from: &Picture, region: Crop, width: u32, height: u32) -> Picture {
        let mut to = Picture::default();
        Cropper::default().crop(from, region, Size { width, height }, &mut to).unwrap();
        to
    }

    #[test]
    fn a_region_moves_by_fractions_of_a_pixel() {
        let ramp = GrayImage::from_fn(12, 4, |x, _| Luma([20 * x as u8])).into();
        for (left, first) in [(3.0, 60), (3.25, 65), (3.5, 70)] {
            let cropped = crop(&ramp, Crop { left, top: 0.0, width: 3.0, height: 4.0 }, 3, 4);
            assert_eq!(cropped.luma[..3], [first, first + 20, first + 40]);
        }
    }

    #[test]
    fn every_layout_gives_the_colour_of_its_corner() {
        // The bottom right quarter is (90, 60, 200) in YCbCr, and the rest grey.
        let value = |channel: usize, x: usize, y: usize| {
            if x >= 16 && y >= 16 { [90, 60, 200][channel] } else { 128 }
        };
        let colour_byte = |layout, at: usize| match layout {
            Layout::Nv12 => value(1 + at % 2, at % 32, at / 32 * 2),
            Layout::Yuyv => value([0, 1, 0, 2][at % 4], at % 64 / 2, at / 64),
            Layout::YUV422 => value(1 + at / 512, at % 16 * 2, at % 512 / 16),
            _ => value(1 + at / 256, at % 16 * 2, at % 256 / 16 * 2),
        };
        for layout in [Layout::Nv12, Layout::Yuyv, Layout::YUV422, Layout::YUV420] {
            let mut picture = Picture::default();
            let [luma, colour] = picture.reshape(32, 32, layout, Encoding::JPEG);
            (0..).zip(luma).for_each(|(at, byte)| *byte = value(0, at % 32, at / 32));
            (0..).zip(colour).for_each(|(at, byte)| *byte = colour_byte(layout, at));
            let corner = Crop { left: 24.1, top: 24.1, width: 7.900_001, height: 7.9 };
            let cropped = crop(&picture, corner, 3, 3);
            assert_eq!([cropped.luma, cropped.colour].concat(), [&[90; 9][..], &[60; 4], &[200; 4]].concat());
            assert_eq!(
                crop(&picture.to_rgb().into(), corner, 3, 3).colour,
                picture.to_rgb()[(31, 31)].0.repeat(9)
            );
        }
    }
}
