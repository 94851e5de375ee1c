//! Taking the lighting out of a patch, in AVX2.

use std::arch::x86_64::*;

use super::vectors::{UNPACK_ORDER, load, store, total};
use crate::kernels::patch::{BYTE_MIDDLE, COUNT_BITS, Contrast, weighted_histogram};
use crate::kernels::portable;

#[inline]
#[target_feature(enable = "avx2")]
fn contrast(patch: &[i16]) -> Contrast {
    let (mut sums, mut squares) = (_mm256_setzero_si256(), _mm256_setzero_si256());
    for samples in patch.as_chunks::<16>().0 {
        let samples = load(samples);
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(samples, _mm256_set1_epi16(1)));
        squares = _mm256_add_epi32(squares, _mm256_madd_epi16(samples, samples));
    }
    Contrast::new(patch.len(), total(sums), total(squares))
}

/// Deviations from the mean, with 8 fractional bits.
#[inline]
#[target_feature(enable = "avx2")]
fn stretched(samples: &[i16], Contrast { mean, gain }: Contrast) -> __m256i {
    let centred = _mm256_sub_epi16(_mm256_slli_epi16::<5>(load(samples)), _mm256_set1_epi16(mean));
    _mm256_mulhrs_epi16(centred, _mm256_set1_epi16(gain))
}

#[target_feature(enable = "avx2")]
pub(super) fn normalise(patch: &mut [i16]) {
    let contrast = contrast(patch);
    for samples in patch.as_chunks_mut::<16>().0 {
        let values = _mm256_slli_epi16::<1>(stretched(samples, contrast));
        store(samples, values);
    }
}

#[target_feature(enable = "avx2")]
pub(super) fn normalise_to_bytes(patch: &[i16], out: &mut [u8]) {
    let Some(last) = patch.len().checked_sub(32) else { return portable::normalise_to_bytes(patch, out) };
    let contrast = contrast(patch);
    let level = |samples: &[i16]| {
        _mm256_srai_epi16::<3>(_mm256_add_epi16(stretched(samples, contrast), _mm256_set1_epi16(BYTE_MIDDLE)))
    };
    let step = |samples: &[i16], out: &mut [u8]| {
        let packed = _mm256_packus_epi16(level(samples), level(&samples[16..]));
        store(out, _mm256_permute4x64_epi64::<UNPACK_ORDER>(packed));
    };
    for (samples, out) in patch.as_chunks::<32>().0.iter().zip(out.as_chunks_mut::<32>().0) {
        step(samples, out);
    }
    step(&patch[last..], &mut out[last..]);
}

#[target_feature(enable = "avx2")]
pub(super) fn equalised_dot(patch: &[i16], weights: &[i16]) -> i32 {
    let (mut darker, mut dots) = (_mm256_setzero_si256(), _mm256_setzero_si256());
    for bins in weighted_histogram(patch, weights).as_chunks::<8>().0 {
        let bins = load(bins);
        let counts = _mm256_and_si256(bins, _mm256_set1_epi32((1 << COUNT_BITS) - 1));
        let mut running = _mm256_add_epi32(counts, _mm256_slli_si256::<4>(counts));
        running = _mm256_add_epi32(running, _mm256_slli_si256::<8>(running));
        let half_totals = _mm256_shuffle_epi32::<0xff>(running);
        running = _mm256_add_epi32(running, _mm256_permute2x128_si256::<0x08>(half_totals, half_totals));
        let ranks = _mm256_sub_epi32(_mm256_slli_epi32::<1>(_mm256_add_epi32(darker, running)), counts);
        dots = _mm256_add_epi32(dots, _mm256_mullo_epi32(ranks, _mm256_srai_epi32::<COUNT_BITS>(bins)));
        darker = _mm256_add_epi32(darker, _mm256_permutevar8x32_epi32(running, _mm256_set1_epi32(7)));
    }
    total(dots)
}
