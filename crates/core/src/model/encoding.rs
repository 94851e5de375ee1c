//! From samples to a colour network's input: six bytes for each block of 2×2 samples.
//!
//! Four are tones, on a logarithmic scale, where a dark face has the contrast of a bright one. Two are
//! chromaticity: Cb and Cr over the luma, which the strength of the light does not change.

use std::sync::LazyLock;

use crate::kernels::{Contrast, SAMPLE_BITS};

/// Bytes for each block.
pub(crate) const DEPTH: usize = 6;
/// Added to grey levels before a logarithm or a division, so that noise in the dark is not blown up.
const DARK: f32 = 12.0;
/// Input levels for a chroma as large as the luma.
const CHROMA_GAIN: f32 = 320.0;
const RECIPROCAL_BITS: u32 = 10;
const SAMPLE_VALUES: usize = 256 << SAMPLE_BITS;

/// Cb and Cr about 0, with the fractional bits of a sample.
pub(crate) type Chroma = [i16; 2];

/// For each value of a sample.
struct Tables {
    /// On the samples' own scale.
    tones: [i16; SAMPLE_VALUES],
    tone_bytes: [u8; SAMPLE_VALUES],
    reciprocals: [i32; SAMPLE_VALUES],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let unit = (1 << SAMPLE_BITS) as f32;
    let tone = |sample: usize| 255.0 * libm::log1pf(sample as f32 / unit / DARK) / libm::log1pf(255.0 / DARK);
    let reciprocal =
        |sample: usize| CHROMA_GAIN * (1 << RECIPROCAL_BITS) as f32 / (sample as f32 + unit * DARK);
    Tables {
        tones: std::array::from_fn(|sample| (unit * tone(sample)).round() as i16),
        tone_bytes: std::array::from_fn(|sample| tone(sample).round() as u8),
        reciprocals: std::array::from_fn(|sample| reciprocal(sample).round() as i32),
    }
});

fn index(sample: i16) -> usize {
    sample as usize % SAMPLE_VALUES
}

/// Encodes a row of blocks from its two rows of samples. A block depends on no other, so windows may share it.
pub(crate) fn encode_row(luma: &[i16], chroma: &[Chroma], out: &mut [[u8; DEPTH]]) {
    let tables = &*TABLES;
    encode_with(tables, luma, chroma, out, |sample| tables.tone_bytes[index(sample)]);
}

/// Encodes square patches, each with its tones standardised by those of its middle, so that a window behind the
/// face does not count.
pub(crate) fn encode_standardised(side: usize, luma: &[i16], chroma: &[Chroma], out: &mut [[u8; DEPTH]]) {
    let blocks = side * side / 4;
    for ((luma, chroma), out) in
        luma.chunks(4 * blocks).zip(chroma.chunks(blocks)).zip(out.chunks_mut(blocks))
    {
        encode_standardised_patch(side, luma, chroma, out);
    }
}

fn encode_standardised_patch(side: usize, luma: &[i16], chroma: &[Chroma], out: &mut [[u8; DEPTH]]) {
    let (tables, middle) = (&*TABLES, side / 4..side - side / 4);
    let (mut sum, mut squares) = (0, 0);
    for row in luma.chunks(side).take(middle.end).skip(middle.start) {
        for tone in row[middle.clone()].iter().map(|&sample| i32::from(tables.tones[index(sample)])) {
            (sum, squares) = (sum + tone, squares + tone * tone);
        }
    }
    let contrast = Contrast::new(middle.len() * middle.len(), sum, squares);
    // One vectorised pass over the table is cheaper than the arithmetic sample by sample.
    let bytes = tables.tones.map(|tone| contrast.to_byte(tone.min(255 << SAMPLE_BITS)));
    for ((luma, chroma), out) in
        luma.chunks(2 * side).zip(chroma.chunks(side / 2)).zip(out.chunks_mut(side / 2))
    {
        encode_with(tables, luma, chroma, out, |sample| bytes[index(sample)]);
    }
}

#[inline(always)]
fn encode_with(
    tables: &Tables,
    luma: &[i16],
    chroma: &[Chroma],
    out: &mut [[u8; DEPTH]],
    tone: impl Fn(i16) -> u8,
) {
    let (top, bottom) = luma.as_chunks().0.split_at(luma.len() / 4);
    for (((out, &[a, b]), &[c, d]), &[cb, cr]) in out.iter_mut().zip(top).zip(bottom).zip(chroma) {
        let reciprocal = tables.reciprocals[index(a.wrapping_add(b).wrapping_add(c).wrapping_add(d) >> 2)];
        let share = |chroma: i16| {
            let level = i32::from(chroma).wrapping_mul(reciprocal).wrapping_add(257 << (RECIPROCAL_BITS - 1));
            (level >> RECIPROCAL_BITS).clamp(0, 255) as u8
        };
        *out = [tone(a), tone(b), tone(c), tone(d), share(cb), share(cr)];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_holds_its_tones_in_reading_order_and_then_its_chromaticity() {
        let mut out = [[0; DEPTH]];
        encode_row(&[0, 4 * 40, 4 * 97, 4 * 255], &[[-4 * 11, 4 * 22]], &mut out);
        // 255 ln(1 + y / 12) / ln(22.25), and 128 + 320 c / (98 + 12).
        assert_eq!(out, [[0, 121, 181, 255, 96, 192]]);
    }

    #[test]
    fn a_standardised_face_does_not_depend_on_what_surrounds_it() {
        let encoded = |surroundings: i16| {
            let inside = |i: usize| (4..12).contains(&(i % 16)) && (4..12).contains(&(i / 16));
            let luma: Vec<_> =
                (0..256).map(|i| if inside(i) { [40, 120][i % 2] } else { surroundings }).collect();
            let mut out = [[0; DEPTH]; 64];
            encode_standardised(16, &luma, &[[0; 2]; 64], &mut out);
            [out[0], out[27]]
        };
        let face = [96, 160, 96, 160, 128, 128];
        assert_eq!((encoded(1020), encoded(0)[1]), ([[255, 255, 255, 255, 128, 128], face], face));
    }
}
