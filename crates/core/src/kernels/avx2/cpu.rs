//! The check that makes the AVX2 kernels safe to call, and the layers' arithmetic.

use std::arch::x86_64::*;

use super::colour::{colour, luma};
use super::equalising::equalised_dot;
use super::sampling::{halve, sample};
use super::vectors::{UNPACK_ORDER, load};
use crate::gray_view::GrayView;
use crate::kernels::blocks::{Chroma, DEPTH, Tones, encode_in_passes};
use crate::kernels::colour::{ColourMatrix, LumaWeights};
use crate::kernels::layer::{Layer, Value};
use crate::kernels::packing::{GroupWeights, Packing};
use crate::kernels::patch::{Grid, Placement};
use crate::kernels::tiles::{self, Group, QuadUnit, VectorUnit};
use crate::kernels::windows::{BLOCK, Windows};

/// Proof that the CPU has AVX2: only [`Avx2::detect`] makes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Avx2(());

macro_rules! proven {
    ($(fn $kernel:ident($($name:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        pub fn $kernel(self, $($name: $type),*) $(-> $result)? {
            // SAFETY: `self` exists, so the CPU has AVX2.
            unsafe { $kernel($($name),*) }
        }
    )*};
}

impl Avx2 {
    pub fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    proven! {
        fn halve(top: &[u8], bottom: &[u8], out: &mut [u8]);
        fn colour(matrix: ColourMatrix, planes: [&[u8]; 3], out: &mut [u32]);
        fn sample(picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]);
        fn encode(kind: Tones, side: usize, luma: &[i16], chroma: &[Chroma], out: &mut [[u8; DEPTH]]);
        fn equalised_dot(patch: &[i16], weights: &[i16]) -> i32;
    }

    pub fn luma<const N: usize>(self, weights: LumaWeights, pixels: &[[u8; N]], out: &mut [u8]) {
        // SAFETY: `self` exists, so the CPU has AVX2.
        unsafe { luma(weights, pixels, out) }
    }

    pub fn convolve<O: Value>(self, layer: &Layer, windows: &Windows, input: &[u8], output: &mut [O]) {
        // SAFETY: `self` exists, so the CPU has AVX2.
        unsafe { convolve(self, layer, windows, input, output) }
    }
}

#[target_feature(enable = "avx2")]
fn encode(kind: Tones, side: usize, luma: &[i16], chroma: &[Chroma], out: &mut [[u8; DEPTH]]) {
    encode_in_passes(kind, side, luma, chroma, out);
}

#[target_feature(enable = "avx2")]
fn convolve<O: Value>(cpu: Avx2, layer: &Layer, windows: &Windows, input: &[u8], output: &mut [O]) {
    // The 8 sums of 4 windows, the 4 quads and the temporaries fill the 16 registers.
    tiles::convolve::<4, 1, O, _>(cpu, layer, windows, input, output);
}

impl VectorUnit for Avx2 {
    type Sums = [__m256i; 2];
    const PACKING: Packing = Packing::Quads;

    #[inline(always)]
    fn load(self, values: &[i32; BLOCK]) -> Self::Sums {
        // SAFETY: `self` exists, so the CPU has AVX2.
        unsafe { [load(values), load(&values[8..])] }
    }

    #[inline(always)]
    fn add_tile<const N: usize, const B: usize>(
        self,
        sums: &mut [[Self::Sums; B]; N],
        groups: [Group<'_>; N],
        weights: [&GroupWeights; B],
    ) {
        self.add_each(sums, groups, weights);
    }

    #[inline(always)]
    fn store<O: Value>(
        self,
        [low, high]: Self::Sums,
        shifts: &[i32; BLOCK],
        floor: i16,
        out: &mut [O; BLOCK],
    ) {
        // SAFETY: `self` exists, so the CPU has AVX2. `out` holds 16 bytes or words, and any bits are either.
        unsafe {
            let (low, high) =
                (_mm256_srav_epi32(low, load(shifts)), _mm256_srav_epi32(high, load(&shifts[8..])));
            let words = _mm256_permute4x64_epi64::<UNPACK_ORDER>(_mm256_packs_epi32(low, high));
            if size_of::<O>() == 1 {
                let bytes =
                    _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256::<1>(words));
                _mm_storeu_si128(out.as_mut_ptr().cast(), bytes);
            } else {
                _mm256_storeu_si256(
                    out.as_mut_ptr().cast(),
                    _mm256_max_epi16(words, _mm256_set1_epi16(floor)),
                );
            }
        }
    }
}

impl QuadUnit for Avx2 {
    #[inline(always)]
    fn add_quads(self, [low, high]: Self::Sums, quads: [i32; 4], weights: &GroupWeights) -> Self::Sums {
        // SAFETY: `self` exists, so the CPU has AVX2.
        unsafe {
            let mut lanes = [_mm256_setzero_si256(); 2];
            for (quad, line) in quads.into_iter().zip(&weights.0) {
                for (half, lanes) in lanes.iter_mut().enumerate() {
                    *lanes = _mm256_add_epi16(
                        *lanes,
                        _mm256_maddubs_epi16(_mm256_set1_epi32(quad), load(&line[8 * half..])),
                    );
                }
            }
            let ones = _mm256_set1_epi16(1);
            [
                _mm256_add_epi32(low, _mm256_madd_epi16(lanes[0], ones)),
                _mm256_add_epi32(high, _mm256_madd_epi16(lanes[1], ones)),
            ]
        }
    }
}
