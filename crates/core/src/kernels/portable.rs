//! The kernels as fixed-width loops without branches, which the compiler vectorises for any CPU.

pub(super) use super::blocks::encode_in_passes as encode;
use super::colour::ColourMatrix;
use super::layer::{Layer, Value, activate};
use super::patch::{COUNT_BITS, Grid, Placement, blend, split, weighted_histogram};
// Its loop vectorises as it stands.
pub use super::scalar::luma;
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

/// A plain dot product is the loop that compilers know best, so each window is first laid out in `flat`.
pub fn convolve<V: Value, O: Value>(
    layer: &Layer,
    windows: &Windows,
    input: &[V],
    flat: &mut Vec<i16>,
    output: &mut [O],
) {
    let (shape, mut outputs) = (layer.shape(), output.as_chunks_mut::<BLOCK>().0.iter_mut());
    flat.resize(shape.fan_in(), 0);
    for start in windows.starts() {
        for (row, flat) in flat.chunks_exact_mut(shape.row_len()).enumerate() {
            let values = &input[start + row * windows.row_stride..];
            flat.iter_mut().zip(values).for_each(|(to, &from)| *to = from.into());
        }
        for (block, outs) in layer.blocks.iter().zip(&mut outputs) {
            let mut sums = [0; BLOCK];
            for (quarter, sums) in sums.as_chunks_mut().0.iter_mut().enumerate() {
                *sums = four_dots(flat, &block.by_channel[4 * quarter * flat.len()..]);
            }
            for (channel, out) in outs.iter_mut().enumerate() {
                *out = activate(
                    sums[channel].wrapping_add(block.biases[channel]),
                    block.shifts[channel],
                    layer.floor,
                );
            }
        }
    }
}

/// Four channels share each load of the window. With more sums than that, compilers give up.
#[inline(always)]
fn four_dots(window: &[i16], weights: &[i16]) -> [i32; 4] {
    let channel = |index: usize| &weights[index * window.len()..][..window.len()];
    let weights = channel(0).iter().zip(channel(1)).zip(channel(2).iter().zip(channel(3)));
    window.iter().zip(weights).fold([0; 4], |sums, (&value, ((&a, &b), (&c, &d)))| {
        let add = |sum: i32, weight: i16| sum.wrapping_add(i32::from(value).wrapping_mul(weight.into()));
        [add(sums[0], a), add(sums[1], b), add(sums[2], c), add(sums[3], d)]
    })
}
