//! The layers' arithmetic in NEON, with and without its dot products.
//!
//! Neither multiplies unsigned bytes by signed ones, so 128 is taken from each input and the biases make up for it.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use super::vector::{Neon, neon};
use crate::kernels::layer::{Layer, Value};
use crate::kernels::packing::{GroupWeights, Packing};
use crate::kernels::tiles::{self, Group, VectorUnit};
use crate::kernels::v128::Vector;
use crate::kernels::windows::{BLOCK, Windows};

/// Proof that the CPU has `sdot`: only [`DotProducts::detect`] makes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DotProducts(());

impl DotProducts {
    pub fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("dotprod").then_some(Self(()))
    }

    pub fn convolve<O: Value>(self, layer: &Layer, windows: &Windows, input: &[u8], output: &mut [O]) {
        // SAFETY: `self` exists, so the CPU has the instruction.
        unsafe { convolve_with_dot_products(layer, windows, input, output) }
    }
}

#[target_feature(enable = "dotprod")]
fn convolve_with_dot_products<O: Value>(layer: &Layer, windows: &Windows, input: &[u8], output: &mut [O]) {
    // The 20 sums of 5 windows, their inputs and a line of weights nearly fill the 32 registers.
    tiles::convolve::<5, 1, O, _>(Unit::<true>, layer, windows, input, output);
}

pub fn convolve<O: Value>(layer: &Layer, windows: &Windows, input: &[u8], output: &mut [O]) {
    // Each window also needs its input in four orders, so there is room for 16 sums at most.
    if layer.blocks.len().is_multiple_of(2) {
        tiles::convolve::<2, 2, O, _>(Unit::<false>, layer, windows, input, output);
    } else {
        tiles::convolve::<3, 1, O, _>(Unit::<false>, layer, windows, input, output);
    }
}

/// Only `convolve_with_dot_products` makes one with `DOT`, so it proves that the CPU has `sdot`.
#[derive(Clone, Copy)]
struct Unit<const DOT: bool>;

/// By window and block, four channels to a vector.
type Tile<const N: usize, const B: usize> = [[[Neon; 4]; B]; N];

impl<const DOT: bool> VectorUnit for Unit<DOT> {
    type Sums = [Neon; 4];
    const PACKING: Packing = if DOT { Packing::SignedQuads } else { Packing::SignedPairs };

    #[inline(always)]
    fn load(self, values: &[i32; BLOCK]) -> Self::Sums {
        [Neon::load(values), Neon::load(&values[4..]), Neon::load(&values[8..]), Neon::load(&values[12..])]
    }

    #[inline(always)]
    fn add_tile<const N: usize, const B: usize>(
        self,
        sums: &mut Tile<N, B>,
        groups: [Group<'_>; N],
        weights: [&GroupWeights; B],
    ) {
        let mut inputs = [Neon::splat16(0); N];
        for (input, group) in inputs.iter_mut().zip(&groups) {
            *input = neon!(veorq_u8(Neon::load(&group.quads()).into(), vdupq_n_u8(128)));
        }
        for (block, weights) in weights.iter().enumerate() {
            if DOT {
                self.add_quads(sums, block, inputs, weights.bytes());
            } else {
                add_pairs(sums, block, inputs, weights.bytes());
            }
        }
    }

    #[inline(always)]
    fn store<O: Value>(self, sums: Self::Sums, shifts: &[i32; BLOCK], floor: i16, out: &mut [O; BLOCK]) {
        let shifts = self.load(shifts);
        let mut values = sums;
        for (values, shifts) in values.iter_mut().zip(&shifts) {
            *values = neon!(vshlq_s32((*values).into(), vnegq_s32((*shifts).into())));
        }
        let first = neon!(vqmovn_high_s32(vqmovn_s32(values[0].into()), values[1].into()));
        let second = neon!(vqmovn_high_s32(vqmovn_s32(values[2].into()), values[3].into()));
        if size_of::<O>() == 1 {
            return first.narrow16(second).store(out);
        }
        neon!(vmaxq_s16(first.into(), vdupq_n_s16(floor))).store(out);
        neon!(vmaxq_s16(second.into(), vdupq_n_s16(floor))).store(&mut out[8..]);
    }
}

/// Repeats a block of code for each lane, which an instruction needs as a constant.
macro_rules! for_lanes {
    ($lane:ident in [$($value:literal),*] $body:block) => {$({
        const $lane: i32 = $value;
        $body
    })*};
}

impl<const DOT: bool> Unit<DOT> {
    #[inline(always)]
    fn add_quads<const N: usize, const B: usize>(
        self,
        sums: &mut Tile<N, B>,
        block: usize,
        inputs: [Neon; N],
        weights: &[u8],
    ) {
        assert!(DOT);
        for_lanes!(QUAD in [0, 1, 2, 3] {
            for quarter in 0..4 {
                let weights = Neon::load(&weights[64 * QUAD as usize + 16 * quarter..]);
                for (sums, &input) in sums.iter_mut().zip(&inputs) {
                    // SAFETY: `self` proves the instruction.
                    sums[block][quarter] = unsafe { dot::<QUAD>(sums[block][quarter], weights, input) };
                }
            }
        });
    }
}

/// Adds to each sum the dot product of its own four weights and one quad of `input`. The intrinsic is not yet stable.
#[inline]
#[target_feature(enable = "dotprod")]
fn dot<const QUAD: i32>(sums: Neon, weights: Neon, input: Neon) -> Neon {
    let mut sums = int32x4_t::from(sums);
    // SAFETY: the instruction touches only these registers.
    unsafe {
        asm!(
            "sdot {sums:v}.4s, {weights:v}.16b, {input:v}.4b[{quad}]",
            sums = inout(vreg) sums,
            weights = in(vreg) int8x16_t::from(weights),
            input = in(vreg) int8x16_t::from(input),
            quad = const QUAD,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums.into()
}

/// Each channel has two 16-bit lanes, which are those whose budget `Layer::new` checked. The channels
/// take the pairs of inputs in different turns, which needs half the shuffles that broadcasting them would.
#[inline(always)]
fn add_pairs<const N: usize, const B: usize>(
    sums: &mut Tile<N, B>,
    block: usize,
    inputs: [Neon; N],
    weights: &[u8],
) {
    let order = Neon::load(&[0u8, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15]);
    let mut turns = [[order; 4]; N];
    for (turns, input) in turns.iter_mut().zip(&inputs) {
        let pairs = input.pick8(order);
        turns[0] = pairs;
        turns[1] = neon!(vrev32q_s16(pairs.into()));
        turns[2] = neon!(vrev64q_s32(pairs.into()));
        turns[3] = neon!(vrev64q_s16(pairs.into()));
    }
    for quarter in 0..4 {
        let turn = |turn: usize| Neon::load(&weights[64 * quarter + 16 * turn..]);
        let weights = [turn(0), turn(1), turn(2), turn(3)];
        for (sums, turns) in sums.iter_mut().zip(&turns) {
            sums[block][quarter] = add_turns(sums[block][quarter], weights, *turns);
        }
    }
}

/// Given intrinsics, or even a `pure` block, the compiler starts every chain at once and runs out of registers.
#[inline(always)]
fn add_turns(sums: Neon, weights: [Neon; 4], turns: [Neon; 4]) -> Neon {
    let mut sums = int32x4_t::from(sums);
    // SAFETY: the target has NEON, and the instructions touch only these registers.
    unsafe {
        asm!(
            "smull  {lanes:v}.8h, {w0:v}.8b, {t0:v}.8b",
            "smlal2 {lanes:v}.8h, {w0:v}.16b, {t0:v}.16b",
            "smlal  {lanes:v}.8h, {w1:v}.8b, {t1:v}.8b",
            "smlal2 {lanes:v}.8h, {w1:v}.16b, {t1:v}.16b",
            "smlal  {lanes:v}.8h, {w2:v}.8b, {t2:v}.8b",
            "smlal2 {lanes:v}.8h, {w2:v}.16b, {t2:v}.16b",
            "smlal  {lanes:v}.8h, {w3:v}.8b, {t3:v}.8b",
            "smlal2 {lanes:v}.8h, {w3:v}.16b, {t3:v}.16b",
            "sadalp {sums:v}.4s, {lanes:v}.8h",
            sums = inout(vreg) sums,
            lanes = out(vreg) _,
            w0 = in(vreg) int8x16_t::from(weights[0]),
            w1 = in(vreg) int8x16_t::from(weights[1]),
            w2 = in(vreg) int8x16_t::from(weights[2]),
            w3 = in(vreg) int8x16_t::from(weights[3]),
            t0 = in(vreg) int8x16_t::from(turns[0]),
            t1 = in(vreg) int8x16_t::from(turns[1]),
            t2 = in(vreg) int8x16_t::from(turns[2]),
            t3 = in(vreg) int8x16_t::from(turns[3]),
            options(nomem, nostack, preserves_flags),
        );
    }
    sums.into()
}
