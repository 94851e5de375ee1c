//! Between YCbCr and red, green and blue, in AVX2.

use std::arch::x86_64::*;

use super::vectors::{load, store};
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
    // Pixels of 3 bytes are spread to 4: first each half of the register gets its 12 bytes.
    let halves = _mm256_setr_epi32(0, 1, 2, 3, 3, 4, 5, 6);
    let spread =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11));
    let eight = |bytes: &[u8]| {
        let bytes = load(bytes);
        let bytes = if N == 3 {
            _mm256_shuffle_epi8(_mm256_permutevar8x32_epi32(bytes, halves), spread)
        } else {
            bytes
        };
        _mm256_maddubs_epi16(bytes, per_byte)
    };
    let sixteen = |bytes: &[u8]| {
        _mm256_mulhrs_epi16(
            _mm256_hadd_epi16(eight(bytes), eight(&bytes[8 * N..])),
            _mm256_set1_epi16(1 << 8),
        )
    };
    let (bytes, mut done) = (pixels.as_flattened(), 0);
    // The last load of a run reads 32 bytes, whatever the size of a pixel.
    while let Some(run) = bytes.get(N * done..N * (done + 24) + 32) {
        let packed = _mm256_packus_epi16(sixteen(run), sixteen(&run[16 * N..]));
        store(
            &mut out[done..],
            _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)),
        );
        done += 32;
    }
    scalar::luma(weights, &pixels[done..], &mut out[done..]);
}
