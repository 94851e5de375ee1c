//! Between YCbCr and red, green and blue, in AVX2.

use std::arch::x86_64::*;

use super::vectors::{load, load_halves, store, store_half};
use crate::kernels::colour::{ColourMatrix, LumaWeights};
use crate::kernels::scalar;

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

#[target_feature(enable = "avx2")]
pub(super) fn luma<const N: usize>(weights: LumaWeights, pixels: &[[u8; N]], out: &mut [u8]) {
    let per_byte = _mm256_set1_epi32(i32::from_le_bytes([weights.0[0], weights.0[1], weights.0[2], 0]));
    // Pixels of 3 bytes are spread to 4.
    let spread = _mm_setr_epi8(0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11);
    let ((runs, last_pixels), (outs, rest)) = (pixels.as_chunks::<16>(), out.as_chunks_mut::<16>());
    for (run, out) in runs.iter().zip(outs) {
        let bytes = run.as_flattened();
        // Four pixels from `first` and four from 8 further on. The last load ends where the run does.
        let sums = |first: usize| {
            let start = (N * (first + 8)).min(16 * N - 16);
            let skipped = _mm_set1_epi8((N * (first + 8) - start) as i8);
            let mut fours = load_halves(&bytes[N * first..], &bytes[start..]);
            if N == 3 {
                fours = _mm256_shuffle_epi8(fours, _mm256_setr_m128i(spread, _mm_add_epi8(spread, skipped)));
            }
            _mm256_madd_epi16(_mm256_maddubs_epi16(fours, per_byte), _mm256_set1_epi16(1))
        };
        let words = _mm256_mulhrs_epi16(_mm256_packs_epi32(sums(0), sums(4)), _mm256_set1_epi16(1 << 8));
        store_half(
            out,
            _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256::<1>(words)),
        );
    }
    scalar::luma(weights, last_pixels, rest);
}
