//! The layers' arithmetic in AVX-512, with or without VNNI. The other kernels gain nothing from it.

use std::arch::asm;
use std::arch::x86_64::*;

use super::layer::{Layer, Value};
use super::packing::{GroupWeights, Packing};
use super::tiles::{self, Group, QuadUnit, VectorUnit};
use super::windows::{BLOCK, Windows};

/// Proof that the CPU has AVX-512 F and BW: only [`Avx512::detect`] makes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Avx512 {
    has_vnni: bool,
}

impl Avx512 {
    /// Without VNNI and then with it, as far as the CPU goes.
    pub fn detect() -> impl Iterator<Item = Self> {
        let has_base = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw");
        let runs = move |cpu: &Self| has_base && (!cpu.has_vnni || is_x86_feature_detected!("avx512vnni"));
        [false, true].into_iter().map(|has_vnni| Self { has_vnni }).filter(runs)
    }

    pub fn name(self) -> &'static str {
        if self.has_vnni { "avx512-vnni" } else { "avx512" }
    }

    pub fn convolve<O: Value>(self, layer: &Layer, windows: &Windows, input: &[u8], output: &mut [O]) {
        if self.has_vnni {
            // SAFETY: `self` exists and says that the CPU has VNNI too.
            return unsafe { convolve_with_vnni(layer, windows, input, output) };
        }
        // SAFETY: `self` exists, so the CPU has these instructions.
        unsafe { convolve(layer, windows, input, output) }
    }
}

/// The sums of 7 windows and 2 blocks, 8 lines of weights and the temporaries nearly fill the 32 registers.
const TILE: usize = 7;

#[target_feature(enable = "avx512f,avx512bw")]
fn convolve<O: Value>(layer: &Layer, windows: &Windows, input: &[u8], output: &mut [O]) {
    tiles::convolve::<TILE, 2, O, _>(Unit::<false>, layer, windows, input, output);
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
fn convolve_with_vnni<O: Value>(layer: &Layer, windows: &Windows, input: &[u8], output: &mut [O]) {
    tiles::convolve::<TILE, 2, O, _>(Unit::<true>, layer, windows, input, output);
}

/// Only the two functions above make one, so it proves that the CPU has their instructions.
#[derive(Clone, Copy)]
struct Unit<const VNNI: bool>;

impl<const VNNI: bool> VectorUnit for Unit<VNNI> {
    type Sums = __m512i;
    const PACKING: Packing = Packing::Quads;

    #[inline(always)]
    fn load(self, values: &[i32; BLOCK]) -> __m512i {
        // SAFETY: `self` proves the instructions, and the 64 bytes need no alignment.
        unsafe { _mm512_loadu_si512(values.as_ptr().cast()) }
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
    fn store<O: Value>(self, sums: __m512i, shifts: &[i32; BLOCK], floor: i16, out: &mut [O; BLOCK]) {
        // SAFETY: `self` proves the instructions. `out` holds 16 bytes or words, and any bits are either.
        unsafe {
            let values = _mm512_srav_epi32(sums, self.load(shifts));
            if size_of::<O>() == 1 {
                let positive = _mm512_max_epi32(values, _mm512_setzero_si512());
                _mm_storeu_si128(out.as_mut_ptr().cast(), _mm512_cvtusepi32_epi8(positive));
            } else {
                let words = _mm256_max_epi16(_mm512_cvtsepi32_epi16(values), _mm256_set1_epi16(floor));
                _mm256_storeu_si256(out.as_mut_ptr().cast(), words);
            }
        }
    }
}

impl<const VNNI: bool> QuadUnit for Unit<VNNI> {
    #[inline(always)]
    fn add_quads(self, mut sums: __m512i, quads: [i32; 4], weights: &GroupWeights) -> __m512i {
        // SAFETY: `self` proves the instructions, and each line is 64 bytes.
        unsafe {
            let mut lanes = _mm512_setzero_si512();
            for (quad, line) in quads.into_iter().zip(&weights.0) {
                let (values, line) = (_mm512_set1_epi32(quad), _mm512_loadu_si512(line.as_ptr().cast()));
                if VNNI {
                    sums = _mm512_dpbusd_epi32(sums, values, line);
                } else {
                    lanes = _mm512_add_epi16(lanes, _mm512_maddubs_epi16(values, line));
                }
            }
            if VNNI {
                in_order(sums)
            } else {
                _mm512_add_epi32(sums, _mm512_madd_epi16(lanes, _mm512_set1_epi16(1)))
            }
        }
    }
}

/// Does nothing, but at this point. Without it the compiler broadcasts all of a tile's quads first, and spills them.
#[inline]
#[target_feature(enable = "avx512f")]
fn in_order(mut sums: __m512i) -> __m512i {
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {} */", inout(zmm_reg) sums, options(nomem, nostack, preserves_flags)) };
    sums
}
