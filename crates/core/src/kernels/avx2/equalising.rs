//! The published detector's histogram equalisation, in AVX2.

use std::arch::x86_64::*;

use super::vectors::{load, total};
use crate::kernels::patch::{COUNT_BITS, weighted_histogram};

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
