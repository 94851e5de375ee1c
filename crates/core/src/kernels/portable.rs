//! The kernels as fixed-width loops without branches, which the compiler vectorises for any CPU.

use super::colour::ColourMatrix;
use super::layer::{Layer, Value, activate};
use super::packing::{GroupWeights, Packing};
use super::patch::{COUNT_BITS, Grid, Placement, blend, split, weighted_histogram};
use super::tiles::{self, Group, VectorUnit};
// Their loops vectorise as they stand.
pub use super::scalar::{luma, normalise, normalise_to_bytes};
use super::windows::{BLOCK, Windows};
use crate::gray_view::GrayView;

pub fn halve(top: &[u8], bottom: &[u8], out: &mut [u8]) {
    let sum = |&[left, right]: &[u8; 2]| u16::from(left) + u16::from(right);
    for ((out, top), bottom) in out.iter_mut().zip(top.as_chunks().0).zip(bottom.as_chunks().0) {
        *out = ((sum(top) + sum(bottom) + 2) >> 2) as u8;
    }
}

pub fn colour(matrix: ColourMatrix, [luma, cb, cr]: [&[u8]; 3], out: &mut [u32]) {
    const RUN: usize = 256;
    let (mut highs, mut lows) = ([0; RUN], [0; RUN]);
    for (first, out) in (0..).step_by(RUN).zip(out.chunks_mut(RUN)) {
        // The widest type in a loop sets how many pixels fit in a vector, so the 32-bit ones get their own.
        let pixels = luma[first..].iter().zip(&cb[first..]).zip(&cr[first..]);
        for ((high, low), ((&y, &cb), &cr)) in highs.iter_mut().zip(&mut lows).zip(pixels) {
            [*high, *low] = matrix.halves(y, cb, cr);
        }
        for ((out, &high), &low) in out.iter_mut().zip(&highs).zip(&lows) {
            *out = u32::from(high) << 16 | u32::from(low);
        }
    }
}

pub fn sample(picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]) {
    let (pixels, stride) = (picture.bytes(), picture.stride());
    for (run, out) in grid.runs.iter().zip(out.as_chunks_mut::<16>().0) {
        let (mut offsets, mut across, mut down) = ([0u32; 16], [0; 16], [0; 16]);
        for (lane, &half_steps) in run.as_flattened().iter().enumerate() {
            let [x, y] = placement.position(half_steps);
            let (column, row);
            (column, across[lane]) = split(x, picture.width());
            (row, down[lane]) = split(y, picture.height());
            offsets[lane] = row as u32 * stride as u32 + column as u32;
        }
        // NEON has no gather, so this step alone goes lane by lane.
        let (mut top, mut bottom) = ([[0; 2]; 16], [[0; 2]; 16]);
        for lane in 0..16 {
            let block = &pixels[offsets[lane] as usize..][..stride + 2];
            top[lane] = [block[0], block[1]];
            bottom[lane] = [block[stride], block[stride + 1]];
        }
        let blended: [i16; 16] = std::array::from_fn(|i| blend(top[i], bottom[i], across[i], down[i]));
        *out = std::array::from_fn(|i| blended[i / 2 + 8 * (i % 2)]);
    }
}

pub fn equalised_dot(patch: &[i16], weights: &[i16]) -> i32 {
    let (mut darker, mut dot) = (0, 0);
    for bin in weighted_histogram(patch, weights) {
        let count = bin & ((1 << COUNT_BITS) - 1);
        dot += (2 * darker + count) * (bin >> COUNT_BITS);
        darker += count;
    }
    dot
}

pub fn convolve<V: Value, O: Value>(layer: &Layer<V>, windows: &Windows, input: &[V], output: &mut [O]) {
    tiles::convolve::<1, 2, V, O, _>(Unit, layer, windows, input, output);
}

#[derive(Clone, Copy)]
struct Unit;

impl VectorUnit for Unit {
    type Sums = [i32; BLOCK];
    const PACKING: Packing = Packing::Singles;

    #[inline(always)]
    fn load(self, values: &[i32; BLOCK]) -> Self::Sums {
        *values
    }

    #[inline(always)]
    fn add_tile<const N: usize, const B: usize, V: Value>(
        self,
        sums: &mut [[Self::Sums; B]; N],
        groups: [Group<'_, V>; N],
        weights: [&[GroupWeights]; B],
    ) {
        for (sums, group) in sums.iter_mut().zip(groups) {
            let quads = group.quads().map(i32::to_ne_bytes);
            for (sums, weights) in sums.iter_mut().zip(weights) {
                match size_of::<V>() {
                    1 => add_bytes(sums, quads, weights),
                    _ => add_words(sums, quads, &weights[0]),
                }
            }
        }
    }

    #[inline(always)]
    fn store<O: Value>(self, sums: Self::Sums, shifts: &[i32; BLOCK], floor: i16, out: &mut [O; BLOCK]) {
        for channel in 0..BLOCK {
            out[channel] = activate(sums[channel], shifts[channel], floor);
        }
    }
}

/// The channels' weights for one of 8 inputs.
#[inline(always)]
fn weights_at(weights: &GroupWeights, place: usize) -> impl Iterator<Item = i16> {
    weights.bytes().as_chunks().0[BLOCK * place..][..BLOCK].iter().map(|&bytes| i16::from_le_bytes(bytes))
}

/// Adds up in the 16-bit lanes whose budget `Layer::new` checked, of which a vector holds twice as many.
#[inline(always)]
fn add_bytes(sums: &mut [i32; BLOCK], quads: [[u8; 4]; 4], weights: &[GroupWeights]) {
    for first in [0, 2] {
        let mut lanes = [0i16; BLOCK];
        for place in [0, 1, 4, 5, 8, 9, 12, 13].map(|place| first + place) {
            let value = i16::from(quads.as_flattened()[place]);
            for (lane, weight) in lanes.iter_mut().zip(weights_at(&weights[place / 8], place % 8)) {
                *lane = lane.wrapping_add(value.wrapping_mul(weight));
            }
        }
        for (sum, lane) in sums.iter_mut().zip(lanes) {
            *sum = sum.wrapping_add(lane.into());
        }
    }
}

#[inline(always)]
fn add_words(sums: &mut [i32; BLOCK], quads: [[u8; 4]; 4], weights: &GroupWeights) {
    for (place, &value) in quads.as_flattened().as_chunks().0.iter().enumerate() {
        for (sum, weight) in sums.iter_mut().zip(weights_at(weights, place)) {
            *sum = sum.wrapping_add(i32::from(i16::from_ne_bytes(value)).wrapping_mul(weight.into()));
        }
    }
}
