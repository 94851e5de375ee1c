//! The kernels as fixed-width loops without branches, which the compiler vectorises for any CPU.

use super::colour::ColourMatrix;
use super::layer::{Layer, Value};
use super::patch::{COUNT_BITS, Grid, Placement, blend, split, weighted_histogram};
use super::scalar;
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

/// The largest window that is laid out flat. A larger one has long rows, which vectorise where they lie.
const MAX_FLAT: usize = 1024;

/// A plain dot product is the loop that compilers know best, so each window is first laid out flat.
pub fn convolve<V: Value, O: Value>(layer: &Layer<V>, windows: &Windows, input: &[V], output: &mut [O]) {
    let (fan_in, row_len) = (layer.shape().fan_in(), layer.shape().row_len());
    if fan_in > MAX_FLAT {
        return scalar::convolve(layer, windows, input, output);
    }
    let (flat, mut outputs) = (&mut [0i16; MAX_FLAT][..fan_in], output.as_chunks_mut::<BLOCK>().0.iter_mut());
    for start in windows.starts() {
        for (row, flat) in flat.chunks_exact_mut(row_len).enumerate() {
            flat.iter_mut()
                .zip(&input[start + row * windows.row_stride..])
                .for_each(|(to, &from)| *to = from.into());
        }
        for (block, outs) in layer.blocks.iter().zip(&mut outputs) {
            for (channel, (out, weights)) in
                outs.iter_mut().zip(block.by_channel.chunks_exact(fan_in)).enumerate()
            {
                let products = flat
                    .iter()
                    .zip(weights)
                    .map(|(&value, &weight)| i32::from(value).wrapping_mul(weight.into()));
                *out = layer
                    .activate(products.fold(block.biases[channel], i32::wrapping_add), block.shifts[channel]);
            }
        }
    }
}
