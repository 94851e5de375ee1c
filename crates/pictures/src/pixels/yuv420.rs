//! From screen pixels to the planes that video is sent in.

use super::colour::{Encoding, Matrix, Range};
use super::layout::Layout;
use super::picture::Picture;
use super::size::Size;

/// The weights are whole multiples of one part in `1 << FRACTION_BITS`.
const FRACTION_BITS: u32 = 14;

impl Picture {
    /// Becomes these `0x00RRGGBB` pixels, as 4:2:0 in limited range.
    pub fn set_to_yuv420(&mut self, pixels: &[u32], size: Size, matrix: Matrix) {
        let (width, height) = (size.width as usize, size.height as usize);
        let [luma, chroma] =
            self.reshape(width, height, Layout::YUV420, Encoding { matrix, range: Range::Limited });
        let [for_luma, for_cb, for_cr] = weights(matrix);
        luma.iter_mut().zip(pixels).for_each(|(y, &pixel)| *y = weigh(for_luma, channels(pixel), 16, 0));

        let (cb, cr) = chroma.split_at_mut(chroma.len() / 2);
        let chroma_rows = cb.chunks_mut(width.div_ceil(2)).zip(cr.chunks_mut(width.div_ceil(2)));
        for (rows, (cb, cr)) in pixels.chunks(2 * width).zip(chroma_rows) {
            // An odd last row or column is paired with itself.
            let (upper, lower) = (&rows[..width], &rows[rows.len() - width..]);
            let pairs = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
            for ((&[a, b], &[c, d]), (cb, cr)) in pairs.zip(cb.iter_mut().zip(cr.iter_mut())) {
                [*cb, *cr] = mean_chroma([for_cb, for_cr], [a, b, c, d]);
            }
            if width % 2 == 1 {
                let (a, c) = (upper[width - 1], lower[width - 1]);
                [cb[width / 2], cr[width / 2]] = mean_chroma([for_cb, for_cr], [a, a, c, c]);
            }
        }
    }

    /// The Y, Cb and Cr planes of a planar picture.
    pub fn planes(&self) -> [&[u8]; 3] {
        let (cb, cr) = self.colour.split_at(self.colour.len() / 2);
        [&self.luma, cb, cr]
    }
}

/// Of red, green and blue, in each of Y, Cb and Cr.
fn weights(matrix: Matrix) -> [[i32; 3]; 3] {
    let shares = matrix.weights();
    let difference = |own: usize| {
        std::array::from_fn(|channel| {
            112.0 * (f32::from(channel == own) - shares[channel]) / (1.0 - shares[own])
        })
    };
    [shares.map(|share| 219.0 * share), difference(2), difference(0)]
        .map(|row| row.map(|weight| (weight / 255.0 * (1 << FRACTION_BITS) as f32).round() as i32))
}

#[inline(always)]
fn channels(pixel: u32) -> [i32; 3] {
    [(pixel >> 16 & 255) as i32, (pixel >> 8 & 255) as i32, (pixel & 255) as i32]
}

#[inline(always)]
fn mean_chroma([for_cb, for_cr]: [[i32; 3]; 2], block: [u32; 4]) -> [u8; 2] {
    let [a, b, c, d] = [channels(block[0]), channels(block[1]), channels(block[2]), channels(block[3])];
    let sum = |channel: usize| a[channel] + b[channel] + c[channel] + d[channel];
    let sums = [sum(0), sum(1), sum(2)];
    [weigh(for_cb, sums, 128, 2), weigh(for_cr, sums, 128, 2)]
}

/// `sums` are those of `1 << count_bits` pixels.
#[inline(always)]
fn weigh(weights: [i32; 3], sums: [i32; 3], zero: i32, count_bits: u32) -> u8 {
    let bits = FRACTION_BITS + count_bits;
    let total = weights[0] * sums[0] + weights[1] * sums[1] + weights[2] * sums[2];
    (zero + ((total + (1 << (bits - 1))) >> bits)) as u8
}

#[cfg(test)]
mod tests {
    use super::super::colour::pack;
    use super::*;

    #[test]
    fn each_colour_is_within_a_level_of_the_exact_one_also_at_odd_sizes() {
        for matrix in [Matrix::Bt601, Matrix::Bt709] {
            for rgb in [[0, 0, 0], [255, 255, 255], [255, 0, 0], [0, 255, 0], [0, 0, 255], [200, 140, 110]] {
                let mut picture = Picture::default();
                picture.set_to_yuv420(&[pack(rgb); 9], Size { width: 3, height: 3 }, matrix);
                let exact = picture.encoding.to_ycbcr(rgb.map(|value| f32::from(value) / 255.0));
                assert_eq!(picture.planes().map(<[u8]>::len), [9, 4, 4]);
                for (plane, exact) in picture.planes().into_iter().zip(exact) {
                    assert!(plane.iter().all(|value| value.abs_diff(exact) <= 1), "{rgb:?}: {plane:?}");
                }
            }
        }
    }
}
