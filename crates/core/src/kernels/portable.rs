//! The kernels as fixed-width loops without branches, which the compiler vectorises for any CPU.

use super::byte_layer::{ByteLayer, Output};
use super::colour::ColourMatrix;
use super::layer::Layer;
use super::patch::{COUNT_BITS, Grid, Placement, blend, split, weighted_histogram};
use super::windows::BLOCK;
// Their loops vectorise as they stand.
pub use super::scalar::{normalise, normalise_to_bytes};
use crate::GrayView;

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

pub fn apply(layer: &Layer, input: &[i16], output: &mut [i16]) {
    let (row_pairs, row_stride) = layer.row_layout();
    let mut outputs = output.as_chunks_mut::<BLOCK>().0.iter_mut();
    for start in layer.windows().starts(input.len()) {
        for ((weights, biases), out) in layer.blocks().zip(&mut outputs) {
            let mut sums = *biases;
            for (row, weights) in weights.chunks_exact(row_pairs).enumerate() {
                for (weights, values) in
                    weights.iter().zip(input[start + row * row_stride..].as_chunks::<2>().0)
                {
                    for (sum, pair) in sums.iter_mut().zip(&weights.0) {
                        let product = |i: usize| i32::from(pair[i]) * i32::from(values[i]);
                        *sum = sum.wrapping_add(product(0).wrapping_add(product(1)));
                    }
                }
            }
            *out = sums.map(|sum| layer.activate(sum));
        }
    }
}

/// Groups of a window that are widened at a time.
const STRETCH: usize = 48;

/// A plain dot product is the loop that compilers know best, so each window is first laid out flat.
pub fn apply_bytes<T: Output>(layer: &ByteLayer, input: &[u8], output: &mut [T]) {
    let mut outputs = output.as_chunks_mut::<BLOCK>().0.iter_mut();
    let (fan_in, mut flat) = (layer.windows().fan_in(), [[[0i16; 4]; 4]; STRETCH]);
    for start in layer.windows().starts(input.len()) {
        let blocks = layer.blocks.iter().zip(layer.weights.chunks_exact(BLOCK * fan_in));
        for (index, ((block, weights), out)) in blocks.zip(&mut outputs).enumerate() {
            let mut sums = block.biases;
            for (stretch, groups) in layer.groups.chunks(STRETCH).enumerate() {
                let flat = &mut flat[..groups.len()];
                if index == 0 || layer.groups.len() > STRETCH {
                    for (quads, group) in flat.iter_mut().zip(groups) {
                        for (quad, values) in quads.iter_mut().enumerate() {
                            let bytes = &input[start + group + quad * layer.quad_stride..][..4];
                            *values = [0, 1, 2, 3].map(|at| bytes[at].into());
                        }
                    }
                }
                let values = flat.as_flattened().as_flattened();
                for (sum, weights) in sums.iter_mut().zip(weights.chunks_exact(fan_in)) {
                    let pairs = values.iter().zip(&weights[16 * STRETCH * stretch..]);
                    let products =
                        pairs.map(|(&value, &weight)| i32::from(value).wrapping_mul(weight.into()));
                    *sum = products.fold(*sum, i32::wrapping_add);
                }
            }
            *out = std::array::from_fn(|channel| T::saturated(sums[channel] >> block.shifts[channel]));
        }
    }
}
