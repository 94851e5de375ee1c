//! Checked loads and stores, and what else the AVX2 kernels share.

use std::arch::x86_64::*;

use crate::kernels::plain::Plain;

/// The first 32 bytes of `values`.
#[inline]
#[target_feature(enable = "avx2")]
pub fn load<T: Plain>(values: &[T]) -> __m256i {
    assert!(size_of_val(values) >= 32);
    // SAFETY: the bytes were just counted, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(values.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn store<T: Plain>(values: &mut [T], vector: __m256i) {
    assert!(size_of_val(values) >= 32);
    // SAFETY: as for `load`; and any bits are a valid `T`.
    unsafe { _mm256_storeu_si256(values.as_mut_ptr().cast(), vector) }
}

/// The first 16 bytes of each.
#[inline]
#[target_feature(enable = "avx2")]
pub fn load_halves(low: &[u8], high: &[u8]) -> __m256i {
    // SAFETY: the slices are cut to the 16 bytes that are read, and the loads need no alignment.
    unsafe { _mm256_loadu2_m128i(high[..16].as_ptr().cast(), low[..16].as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn store_half(bytes: &mut [u8; 16], half: __m128i) {
    // SAFETY: the array has the 16 bytes that are written, and the store needs no alignment.
    unsafe { _mm_storeu_si128(bytes.as_mut_ptr().cast(), half) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn total(vector: __m256i) -> i32 {
    let mut lanes = [0i32; 8];
    store(&mut lanes, vector);
    lanes.into_iter().fold(0, i32::wrapping_add)
}

/// Packing works within each half of a register; this puts the quarters back in order.
pub const UNPACK_ORDER: i32 = 0b11_01_10_00;
