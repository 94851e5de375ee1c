//! The kernels in AVX2.

mod byte_layer;
mod colour;
mod contrast;
mod layer;
mod sampling;

use std::arch::x86_64::*;

use self::byte_layer::apply_bytes;
use self::colour::colour;
use self::contrast::{equalised_dot, normalise, normalise_to_bytes};
use self::layer::apply;
use self::sampling::{halve, sample};
use super::{ByteLayer, ColourMatrix, Grid, Layer, Output, Placement};
use crate::GrayView;

/// Proof that the CPU has AVX2: only [`Avx2::detect`] makes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Avx2(());

macro_rules! proven {
    ($(fn $kernel:ident($($name:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        pub(super) fn $kernel(self, $($name: $type),*) $(-> $result)? {
            // SAFETY: `self` exists, so the CPU has AVX2.
            unsafe { $kernel($($name),*) }
        }
    )*};
}

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    proven! {
        fn halve(top: &[u8], bottom: &[u8], out: &mut [u8]);
        fn colour(matrix: ColourMatrix, planes: [&[u8]; 3], out: &mut [u32]);
        fn sample(picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]);
        fn normalise(patch: &mut [i16]);
        fn normalise_to_bytes(patch: &[i16], out: &mut [u8]);
        fn equalised_dot(patch: &[i16], weights: &[i16]) -> i32;
        fn apply(layer: &Layer, input: &[i16], output: &mut [i16]);
    }

    pub(super) fn apply_bytes<T: Output>(self, layer: &ByteLayer, input: &[u8], output: &mut [T]) {
        // SAFETY: `self` exists, so the CPU has AVX2.
        unsafe { apply_bytes(layer, input, output) }
    }
}

/// Integers and arrays of them, for which every bit pattern is a value.
trait Plain: Copy {}
impl Plain for u8 {}
impl Plain for i8 {}
impl Plain for u16 {}
impl Plain for i16 {}
impl Plain for u32 {}
impl Plain for i32 {}
impl<T: Plain, const N: usize> Plain for [T; N] {}

/// The first 32 bytes of `values`.
#[inline]
#[target_feature(enable = "avx2")]
fn load<T: Plain>(values: &[T]) -> __m256i {
    assert!(size_of_val(values) >= 32);
    // SAFETY: the bytes were just counted, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(values.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn store<T: Plain>(values: &mut [T], vector: __m256i) {
    assert!(size_of_val(values) >= 32);
    // SAFETY: as for `load`; and any bits are a valid `T`.
    unsafe { _mm256_storeu_si256(values.as_mut_ptr().cast(), vector) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn total(vector: __m256i) -> i32 {
    let mut lanes = [0i32; 8];
    store(&mut lanes, vector);
    lanes.into_iter().fold(0, i32::wrapping_add)
}

/// Packing works within each half of a register; this puts the quarters back in order.
const UNPACK_ORDER: i32 = 0b11_01_10_00;
