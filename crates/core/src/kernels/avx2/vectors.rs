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

#[inline]
#[target_feature(enable = "avx2")]
pub fn total(vector: __m256i) -> i32 {
    let mut lanes = [0i32; 8];
    store(&mut lanes, vector);
    lanes.into_iter().fold(0, i32::wrapping_add)
}

/// Packing works within each half of a register; this puts the quarters back in order.
pub const UNPACK_ORDER: i32 = 0b11_01_10_00;
