//! From samples to a colour network's input: six bytes for each block of 2×2 samples.
//!
//! Four are tones, on a logarithmic scale, where a dark face has the contrast of a bright one. Two are
//! chromaticity: Cb and Cr over the luma, which the strength of the light does not change.
//!
//! There are no tables, which a vector cannot read. Single operations on floats are exact on every target.

use super::patch::{Contrast, Grid, SAMPLE_BITS};

/// Bytes for each block.
pub const DEPTH: usize = 6;
const UNIT: f32 = (1 << SAMPLE_BITS) as f32;
/// Added to samples before a logarithm or a division, so that noise in the dark is not blown up.
const DARK: f32 = 12.0 * UNIT;
/// Input levels for a chroma as large as the luma.
const CHROMA_GAIN: f32 = 320.0;
const MAX_SAMPLES: usize = Grid::MAX_SIDE * Grid::MAX_SIDE;

/// Cb and Cr about 0, with the fractional bits of a sample.
pub type Chroma = [i16; 2];

/// Which tones become the middle byte, and how far apart they are spread.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tones {
    /// A block depends on no other, so windows may share it.
    AsTheyAre,
    /// By those of the patch's middle, so that a window behind the face does not count.
    Standardised,
}

/// The nearest whole number from 0 to `most`, which is whole.
#[inline(always)]
pub fn nearest(value: f32, most: f32) -> u16 {
    // Adding 2²³ leaves it in the low bits; a cast would not be vectorised.
    const LIFT: f32 = 8_388_608.0;
    let (value, most) = (value + LIFT, most + LIFT);
    let value = if value > LIFT { value } else { LIFT };
    if value < most { value } else { most }.to_bits() as u16
}

/// To within a thousandth.
#[inline(always)]
const fn log2(value: f32) -> f32 {
    let bits = value.to_bits();
    let (octave, part) =
        ((bits >> 23) as f32 - 127.0, f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000) - 1.0);
    octave + part + part * (1.0 - part) * (0.4229 - 0.1561 * part)
}

/// On the samples' own scale.
#[inline(always)]
pub(super) fn tone(sample: i16) -> i16 {
    const WHITE: f32 = 255.0 * UNIT;
    const GAIN: f32 = WHITE / (log2(WHITE + DARK) - log2(DARK));
    nearest(GAIN * (log2(f32::from(sample) + DARK) - const { log2(DARK) }), WHITE) as i16
}

/// Of a block whose four samples add up to `sum`.
#[inline(always)]
pub(super) fn chromaticity(chroma: i16, sum: i16) -> u8 {
    nearest(128.0 + f32::from(chroma) * (4.0 * CHROMA_GAIN) / (f32::from(sum) + 4.0 * DARK), 255.0) as u8
}

/// From the tones of a whole patch.
#[inline(always)]
pub(super) fn contrast(kind: Tones, side: usize, tones: &[i16]) -> Contrast {
    let middle = side / 4..side - side / 4;
    match kind {
        Tones::AsTheyAre => Contrast::UNCHANGED,
        Tones::Standardised => Contrast::of(middle.clone().map(|row| &tones[row * side..][middle.clone()])),
    }
}

/// In passes that compilers vectorise, with the instructions of whichever function it is inlined into.
#[inline(always)]
pub(super) fn encode_in_passes(
    kind: Tones,
    side: usize,
    luma: &[i16],
    chroma: &[Chroma],
    out: &mut [[u8; DEPTH]],
) {
    // Clearing room for the largest patch would double the time of a small one.
    if luma.len() <= MAX_SAMPLES / 16 {
        passes::<{ MAX_SAMPLES / 16 }>(kind, side, luma, chroma, out);
    } else {
        passes::<MAX_SAMPLES>(kind, side, luma, chroma, out);
    }
}

#[inline(always)]
fn passes<const ROOM: usize>(
    kind: Tones,
    side: usize,
    luma: &[i16],
    chroma: &[Chroma],
    out: &mut [[u8; DEPTH]],
) {
    let (mut sums, mut shares, mut bytes) = ([0i16; ROOM], [0u8; ROOM], [0u8; ROOM]);
    for (sums, rows) in sums.chunks_exact_mut(side).zip(luma.chunks_exact(2 * side)) {
        let (top, bottom) = rows.as_chunks().0.split_at(side / 2);
        for ((sums, &[a, b]), &[c, d]) in sums.as_chunks_mut().0.iter_mut().zip(top).zip(bottom) {
            *sums = [a.wrapping_add(b).wrapping_add(c).wrapping_add(d); 2];
        }
    }
    for ((share, &chroma), &sum) in shares.iter_mut().zip(chroma.as_flattened()).zip(&sums) {
        *share = chromaticity(chroma, sum);
    }
    let tones = &mut sums[..luma.len()];
    tones.iter_mut().zip(luma).for_each(|(out, &sample)| *out = tone(sample));
    let contrast = contrast(kind, side, tones);
    bytes.iter_mut().zip(&*tones).for_each(|(byte, &tone)| *byte = contrast.to_byte(tone));
    let rows = bytes.chunks_exact(2 * side).zip(shares.chunks_exact(side));
    for (out, (rows, shares)) in out.chunks_exact_mut(side / 2).zip(rows) {
        let (top, bottom) = rows.as_chunks::<2>().0.split_at(side / 2);
        for (((out, top), bottom), shares) in out.iter_mut().zip(top).zip(bottom).zip(shares.as_chunks().0) {
            out.as_chunks_mut().0.copy_from_slice(&[*top, *bottom, *shares]);
        }
    }
}
