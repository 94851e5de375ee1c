//! Turning a frame's YCbCr into screen pixels, whatever its layout.

use faceswarm_core::colour::{ColourMatrix, to_screen};
use image::RgbImage;

use super::frame::{Frame, Layout};

/// Pixels converted at a time: small enough for their chroma to sit on the stack.
const RUN: usize = 256;

/// Whether black and white are 0 and 255, as in JPEG, or 16 and 235, as in most video.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Range {
    Full,
    Limited,
}

pub fn pack([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

pub fn unpack(pixels: &[u32], width: usize, height: usize) -> RgbImage {
    let mut picture = RgbImage::new(width as u32, height as u32);
    for (rgb, pixel) in picture.as_chunks_mut().0.iter_mut().zip(pixels) {
        let [_, red, green, blue] = pixel.to_be_bytes();
        *rgb = [red, green, blue];
    }
    picture
}

/// Fills `pixels` with row `y` of the frame.
pub(super) fn paint_row(frame: &Frame, y: usize, pixels: &mut [u32]) {
    let (width, colour) = (frame.width, &frame.colour[..]);
    let luma = &frame.luma[y * width..][..width];
    match frame.layout {
        Layout::Gray(range) => by_runs(luma, range, pixels, |_, _, _| {}),
        Layout::Rgb => {
            let row = colour[3 * y * width..].as_chunks().0;
            pixels.iter_mut().zip(row).for_each(|(pixel, &rgb)| *pixel = pack(rgb))
        }
        Layout::Planar { shift: [across, down], range } => {
            let planes = colour.split_at(colour.len() / 2);
            let stride = width.div_ceil(1 << across);
            by_runs(luma, range, pixels, |x, cb, cr| {
                let start = (y >> down) * stride + (x >> across);
                for (plane, out) in [(planes.0, cb), (planes.1, cr)] {
                    match across {
                        0 => out.iter_mut().zip(&plane[start..]).for_each(|(out, &value)| *out = value),
                        _ => doubled(plane[start..].iter().copied(), out),
                    }
                }
            });
        }
        #[cfg(feature = "camera")]
        Layout::Yuyv => by_runs(luma, Range::Limited, pixels, |x, cb, cr| {
            let pairs = colour[2 * (y * width + x)..].as_chunks::<4>().0;
            doubled(pairs.iter().map(|pair| pair[1]), cb);
            doubled(pairs.iter().map(|pair| pair[3]), cr);
        }),
        #[cfg(feature = "camera")]
        Layout::Nv12 => by_runs(luma, Range::Limited, pixels, |x, cb, cr| {
            let pairs = colour[y / 2 * width + x..].as_chunks::<2>().0;
            doubled(pairs.iter().map(|pair| pair[0]), cb);
            doubled(pairs.iter().map(|pair| pair[1]), cr);
        }),
        #[cfg(feature = "camera")]
        Layout::Jpeg => unreachable!("a frame is decoded before it is handed out"),
    }
}

fn doubled(values: impl Iterator<Item = u8>, out: &mut [u8; RUN]) {
    for (pair, value) in out.as_chunks_mut().0.iter_mut().zip(values) {
        *pair = (u16::from(value) * 257).to_ne_bytes();
    }
}

/// `chroma(x, cb, cr)` gives the chroma of the run of pixels that starts there.
fn by_runs(
    luma: &[u8],
    range: Range,
    pixels: &mut [u32],
    chroma: impl Fn(usize, &mut [u8; RUN], &mut [u8; RUN]),
) {
    let matrix = if range == Range::Full { ColourMatrix::FULL } else { ColourMatrix::LIMITED };
    let (mut cb, mut cr) = ([128; RUN], [128; RUN]);
    for (run, (luma, out)) in luma.chunks(RUN).zip(pixels.chunks_mut(RUN)).enumerate() {
        chroma(run * RUN, &mut cb, &mut cr);
        to_screen(matrix, [luma, &cb, &cr], out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn video_colour_bars_come_out_as_their_primaries() {
        let mut frame = Frame::default();
        frame.reshape(7, 1, Layout::Planar { shift: [1, 1], range: Range::Limited });
        frame.luma = vec![81, 81, 145, 145, 41, 41, 235];
        frame.colour = vec![90, 54, 240, 128, 240, 34, 110, 128];
        let picture = frame.to_rgb();
        for (x, wanted) in [(1, [255, 0, 0]), (2, [0, 255, 0]), (5, [0, 0, 255]), (6, [255; 3])] {
            let found = picture.get_pixel(x, 0).0;
            assert!(found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 2), "{found:?}");
        }
    }
}
