//! Screen pixels from YCbCr, in AVX2.

use std::arch::x86_64::*;

use super::{load, store};
use crate::kernels::{ColourMatrix, scalar};

#[target_feature(enable = "avx2")]
pub(super) fn colour(matrix: ColourMatrix, [luma, cb, cr]: [&[u8]; 3], out: &mut [u32]) {
    let (zero, all) = (_mm256_setzero_si256(), |value: i16| _mm256_set1_epi16(value));
    // Unpacking works within each half of a register, twice over; this order undoes both.
    let order = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
    let widened = |bytes: &[u8; 32]| {
        let bytes = _mm256_permutevar8x32_epi32(load(bytes), order);
        [_mm256_unpacklo_epi8(bytes, zero), _mm256_unpackhi_epi8(bytes, zero)]
    };
    let (runs, rest) = out.as_chunks_mut::<32>();
    let done = 32 * runs.len();
    let sources = luma.as_chunks().0.iter().zip(cb.as_chunks().0).zip(cr.as_chunks().0);
    for (out, ((luma, cb), cr)) in runs.iter_mut().zip(sources) {
        let (luma, cb, cr) = (widened(luma), widened(cb), widened(cr));
        for (half, out) in out.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            let times = |values, weight: i16| _mm256_mullo_epi16(values, all(weight));
            let y = _mm256_add_epi16(
                times(_mm256_sub_epi16(luma[half], all(matrix.black)), matrix.gain),
                all(32),
            );
            let (cb, cr) = (_mm256_sub_epi16(cb[half], all(128)), _mm256_sub_epi16(cr[half], all(128)));
            let channel = |offset| {
                let level = _mm256_srai_epi16::<6>(_mm256_adds_epi16(y, offset));
                _mm256_min_epi16(_mm256_max_epi16(level, zero), all(255))
            };
            let green = channel(_mm256_add_epi16(times(cb, matrix.green_cb), times(cr, matrix.green_cr)));
            let low = _mm256_or_si256(_mm256_slli_epi16::<8>(green), channel(times(cb, matrix.blue_cb)));
            let high = channel(times(cr, matrix.red_cr));
            store(out, _mm256_unpacklo_epi16(low, high));
            store(&mut out[8..], _mm256_unpackhi_epi16(low, high));
        }
    }
    scalar::colour(matrix, [&luma[done..], &cb[done..], &cr[done..]], rest);
}
