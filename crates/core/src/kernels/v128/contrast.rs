//! Taking the lighting out of a patch.

use super::vector::Vector;
use crate::kernels::patch::{BYTE_MIDDLE, COUNT_BITS, Contrast, weighted_histogram};

#[inline(always)]
fn contrast<V: Vector>(patch: &[i16]) -> Contrast {
    let (mut sums, mut squares) = (V::splat32(0), V::splat32(0));
    for samples in patch.as_chunks::<8>().0 {
        let samples = V::load(samples);
        (sums, squares) = (sums.add32(samples.dot16(V::splat16(1))), squares.add32(samples.dot16(samples)));
    }
    Contrast::new(patch.len(), sums.total32(), squares.total32())
}

/// Deviations from the mean, with 8 fractional bits.
#[inline(always)]
fn stretched<V: Vector>(samples: &[i16], Contrast { mean, gain }: Contrast) -> V {
    V::load(samples).shl16(5).sub16(V::splat16(mean)).rounded_product16(V::splat16(gain))
}

pub fn normalise<V: Vector>(patch: &mut [i16]) {
    let contrast = contrast::<V>(patch);
    for samples in patch.as_chunks_mut::<8>().0 {
        stretched::<V>(samples, contrast).shl16(1).store(samples);
    }
}

pub fn normalise_to_bytes<V: Vector>(patch: &[i16], out: &mut [u8]) {
    let contrast = contrast::<V>(patch);
    let level = |samples: &[i16]| stretched::<V>(samples, contrast).add16(V::splat16(BYTE_MIDDLE)).shr16(3);
    for (samples, out) in patch.as_chunks::<16>().0.iter().zip(out.as_chunks_mut::<16>().0) {
        level(samples).narrow16(level(&samples[8..])).store(out);
    }
}

pub fn equalised_dot<V: Vector>(patch: &[i16], weights: &[i16]) -> i32 {
    let places = |lanes: [u8; 4]| V::load(&lanes.map(|lane| [0, 1, 2, 3].map(|byte| 4 * lane + byte)));
    // Lane 4 is past the last, and so reads as zero.
    let [by_one, by_two, last] = [[4, 0, 1, 2], [4, 4, 0, 1], [3; 4]].map(places);
    let (mut darker, mut dots) = (V::splat32(0), V::splat32(0));
    for bins in weighted_histogram(patch, weights).as_chunks::<4>().0 {
        let bins = V::load(bins);
        let counts = bins.and(V::splat32((1 << COUNT_BITS) - 1));
        let pairs = counts.add32(counts.pick8(by_one));
        let running = pairs.add32(pairs.pick8(by_two));
        let ranks = darker.add32(running).add32(darker.add32(running.pick8(by_one)));
        dots = dots.add32(ranks.mul32(bins.shr32(COUNT_BITS)));
        darker = darker.add32(running.pick8(last));
    }
    dots.total32()
}
