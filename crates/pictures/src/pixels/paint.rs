//! Turning a picture into red, green and blue, whatever its layout.

use faceswarm_core::colour::to_screen;
use image::RgbImage;

use super::colour::{pack, unpack_into};
use super::layout::Layout;
use super::picture::Picture;

/// Pixels converted at a time: small enough for their chroma to sit on the stack.
const RUN: usize = 256;

impl Picture {
    /// Replaces `pixels` with the picture's, as `0x00RRGGBB`.
    pub fn paint(&self, pixels: &mut Vec<u32>, mirrored: bool) {
        pixels.resize(self.width * self.height, 0);
        for (y, row) in pixels.chunks_mut(self.width).enumerate() {
            self.paint_row(y, row);
            // Now, while the row is in cache.
            if mirrored {
                row.reverse();
            }
        }
    }

    /// Quick, as a player shows it: each chroma sample covers its pixels evenly.
    pub fn to_rgb(&self) -> RgbImage {
        self.rgb_by_rows(|y, row| self.paint_row(y, row))
    }

    /// With chroma interpolated, as a photo viewer shows it.
    pub fn into_rgb(self) -> RgbImage {
        match self.layout {
            Layout::Rgb => RgbImage::from_raw(self.width as u32, self.height as u32, self.colour)
                .expect("three bytes for each pixel"),
            Layout::Planar { shift } if shift != [0, 0] => {
                self.rgb_by_rows(|y, row| self.paint_row_smoothly(shift, y, row))
            }
            _ => self.to_rgb(),
        }
    }

    fn rgb_by_rows(&self, paint_row: impl Fn(usize, &mut [u32])) -> RgbImage {
        let (mut rgb, mut row) = (RgbImage::new(self.width as u32, self.height as u32), vec![0; self.width]);
        for (y, bytes) in rgb.chunks_exact_mut(3 * self.width).enumerate() {
            paint_row(y, &mut row);
            unpack_into(&row, bytes);
        }
        rgb
    }

    fn paint_row(&self, y: usize, pixels: &mut [u32]) {
        let (width, colour) = (self.width, &self.colour[..]);
        match self.layout {
            Layout::Gray => self.by_runs(y, pixels, |_, _, _| {}),
            Layout::Rgb => {
                let row = colour[3 * y * width..].as_chunks().0;
                pixels.iter_mut().zip(row).for_each(|(pixel, &rgb)| *pixel = pack(rgb))
            }
            Layout::Planar { shift: [across, down] } => {
                let planes = colour.split_at(colour.len() / 2);
                let stride = width.div_ceil(1 << across);
                self.by_runs(y, pixels, |x, cb, cr| {
                    let start = (y >> down) * stride + (x >> across);
                    for (plane, out) in [(planes.0, cb), (planes.1, cr)] {
                        match across {
                            0 => out.iter_mut().zip(&plane[start..]).for_each(|(out, &value)| *out = value),
                            _ => doubled(plane[start..].iter().copied(), out),
                        }
                    }
                });
            }
            Layout::Yuyv => self.by_runs(y, pixels, |x, cb, cr| {
                let pairs = colour[2 * (y * width.next_multiple_of(2) + x)..].as_chunks::<4>().0;
                doubled(pairs.iter().map(|pair| pair[1]), cb);
                doubled(pairs.iter().map(|pair| pair[3]), cr);
            }),
            Layout::Nv12 => self.by_runs(y, pixels, |x, cb, cr| {
                let pairs = colour[y / 2 * width.next_multiple_of(2) + x..].as_chunks::<2>().0;
                doubled(pairs.iter().map(|pair| pair[0]), cb);
                doubled(pairs.iter().map(|pair| pair[1]), cr);
            }),
        }
    }

    fn paint_row_smoothly(&self, shift: [u8; 2], y: usize, pixels: &mut [u32]) {
        let (stride, rows) = Layout::chroma_size(shift, self.width, self.height);
        let planes = self.colour.split_at(stride * rows);
        self.by_runs(y, pixels, |start, cb, cr| {
            for (plane, out) in [(planes.0, cb), (planes.1, cr)] {
                let [near, far] = two_nearest(y, shift[1], rows).map(|row| &plane[row * stride..][..stride]);
                let column = |at: usize| 3 * u16::from(near[at]) + u16::from(far[at]);
                for (x, out) in (start..self.width).zip(out) {
                    let [near, far] = two_nearest(x, shift[0], stride);
                    *out = ((3 * column(near) + column(far) + 8) >> 4) as u8;
                }
            }
        });
    }

    /// `chroma(x, cb, cr)` gives the chroma of the run of pixels that starts there.
    fn by_runs(&self, y: usize, pixels: &mut [u32], chroma: impl Fn(usize, &mut [u8; RUN], &mut [u8; RUN])) {
        let luma = &self.luma()[y * self.width..][..self.width];
        let (mut cb, mut cr) = ([128; RUN], [128; RUN]);
        for (run, (luma, out)) in luma.chunks(RUN).zip(pixels.chunks_mut(RUN)).enumerate() {
            chroma(run * RUN, &mut cb, &mut cr);
            to_screen(self.encoding.kernel(), [luma, &cb, &cr], out);
        }
    }
}

fn doubled(values: impl Iterator<Item = u8>, out: &mut [u8; RUN]) {
    for (pair, value) in out.as_chunks_mut().0.iter_mut().zip(values) {
        *pair = (u16::from(value) * 257).to_ne_bytes();
    }
}

/// The chroma sample that a pixel lies in, and the next nearest of the `count` along that axis.
fn two_nearest(pixel: usize, shift: u8, count: usize) -> [usize; 2] {
    let own = pixel >> shift;
    match (shift, pixel % 2) {
        (0, _) => [own, own],
        (_, 0) => [own, own.saturating_sub(1)],
        _ => [own, (own + 1).min(count - 1)],
    }
}

#[cfg(test)]
mod tests {
    use super::super::colour::{Encoding, Matrix, Range};
    use super::*;

    #[test]
    fn colour_bars_come_out_as_their_primaries_by_each_standard() {
        // Red, green and blue, as the standards tabulate them.
        for (matrix, bars) in [
            (Matrix::Bt601, [[81, 90, 240], [145, 54, 34], [41, 240, 110]]),
            (Matrix::Bt709, [[63, 102, 240], [173, 42, 26], [32, 240, 118]]),
            (Matrix::Bt2020, [[74, 97, 240], [164, 47, 25], [29, 240, 119]]),
        ] {
            for (channel, bar) in bars.into_iter().enumerate() {
                let primary = std::array::from_fn(|index| f32::from(index == channel));
                assert_eq!(Encoding { matrix, range: Range::Limited }.to_ycbcr(primary), bar);
                for range in [Range::Limited, Range::Full] {
                    let (encoding, mut picture) = (Encoding { matrix, range }, Picture::default());
                    let [y, cb, cr] = encoding.to_ycbcr(primary);
                    let [luma, chroma] = picture.reshape(3, 1, Layout::YUV420, encoding);
                    luma.fill(y);
                    chroma.copy_from_slice(&[cb, cb, cr, cr]);
                    let found = picture.to_rgb().get_pixel(2, 0).0;
                    // Rounding to 8 bits costs up to 1, and the kernel's weights in 64ths up to 2.
                    let miss = |(found, wanted): (&u8, f32)| found.abs_diff(255 * wanted as u8);
                    assert!(
                        found.iter().zip(primary).map(miss).all(|miss| miss <= 3),
                        "{encoding:?} {found:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_photos_chroma_is_interpolated() {
        let mut picture = Picture::default();
        let [luma, chroma] = picture.reshape(4, 1, Layout::YUV420, Encoding::JPEG);
        luma.fill(100);
        chroma.copy_from_slice(&[128, 128, 128, 192]);
        let reds = |rgb: RgbImage| rgb.pixels().map(|pixel| pixel[0]).collect::<Vec<_>>();
        assert_eq!(reds(picture.to_rgb()), [100, 100, 190, 190]);
        assert_eq!(reds(picture.into_rgb()), [100, 123, 168, 190]);
    }
}
