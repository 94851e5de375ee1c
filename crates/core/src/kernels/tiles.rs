//! A convolution over interleaved weights, written once for any vector unit.
//!
//! Everything here is always inlined, which is what lets it use its caller's instructions.

use super::layer::{Block, GroupWeights, Layer, Value};
use super::windows::{BLOCK, Windows};

/// What a back end provides. A value of such a type proves that the CPU has its instructions.
pub trait VectorUnit: Copy {
    /// The 32-bit sums of a block's 16 channels.
    type Sums: Copy;

    fn load(self, values: &[i32; BLOCK]) -> Self::Sums;

    /// Adds the products of a group's four quads, each of four bytes, with their weights.
    fn add_bytes(self, sums: Self::Sums, quads: [i32; 4], weights: &GroupWeights) -> Self::Sums;

    /// The same for quads of two 16-bit values.
    fn add_words(self, sums: Self::Sums, quads: [i32; 4], weights: &GroupWeights) -> Self::Sums;

    /// `Layer::activate` on each sum.
    fn store<O: Value>(self, sums: Self::Sums, shifts: &[i32; BLOCK], floor: i16, out: &mut [O; BLOCK]);
}

/// Works on `N` windows and `B` blocks at once, which should nearly fill the unit's registers.
/// `windows` must have been made for `layer`, `input` and `output`.
#[inline(always)]
pub fn convolve<const N: usize, const B: usize, V: Value, O: Value>(
    unit: impl VectorUnit,
    layer: &Layer<V>,
    windows: &Windows,
    input: &[V],
    output: &mut [O],
) {
    let (row_stride, group) = (windows.row_stride, Layer::<V>::GROUP);
    let walk = if layer.has_one_quad_a_row() {
        Walk { run: 1, run_stride: 4 * row_stride, quad_stride: row_stride }
    } else {
        Walk { run: layer.shape().row_len().div_ceil(group), run_stride: row_stride, quad_stride: group / 4 }
    };
    // Few blocks at a time, so that their weights stay in the nearest cache.
    let (whole, rest) = layer.blocks.as_chunks::<B>();
    for (index, blocks) in whole.iter().enumerate() {
        convolve_blocks::<N, B, V, O>(unit, layer, blocks, (windows, walk), input, output, B * index);
    }
    for (index, blocks) in rest.as_chunks::<1>().0.iter().enumerate() {
        convolve_blocks::<N, 1, V, O>(
            unit,
            layer,
            blocks,
            (windows, walk),
            input,
            output,
            B * whole.len() + index,
        );
    }
}

/// Where a window's quads lie, in values.
#[derive(Clone, Copy)]
struct Walk {
    /// Groups that lie side by side.
    run: usize,
    run_stride: usize,
    quad_stride: usize,
}

#[inline(always)]
fn convolve_blocks<const N: usize, const B: usize, V: Value, O: Value>(
    unit: impl VectorUnit,
    layer: &Layer<V>,
    blocks: &[Block; B],
    (windows, walk): (&Windows, Walk),
    input: &[V],
    output: &mut [O],
    first_block: usize,
) {
    let mut starts = windows.starts().map(|start| input.as_ptr().wrapping_add(start));
    let mut outputs = output.as_chunks_mut::<BLOCK>().0.chunks_exact_mut(layer.blocks.len());
    macro_rules! tile {
        ($count:expr) => {{
            for sums in sum_tile::<{ $count }, B, V, _>(unit, blocks, walk, &mut starts) {
                let outs = &mut outputs.next().expect("an output per window")[first_block..][..B];
                for ((sums, block), out) in sums.into_iter().zip(blocks).zip(outs) {
                    unit.store(sums, &block.shifts, layer.floor, out);
                }
            }
            $count
        }};
    }
    let mut left = windows.count;
    while left > 0 {
        left -= match left {
            _ if left >= N => tile!(N),
            4.. if N > 4 => tile!(4),
            2.. => tile!(2),
            _ => tile!(1),
        };
    }
}

/// The sums of the next `N` windows.
#[inline(always)]
fn sum_tile<const N: usize, const B: usize, V: Value, U: VectorUnit>(
    unit: U,
    blocks: &[Block; B],
    walk: Walk,
    starts: &mut impl Iterator<Item = *const V>,
) -> [[U::Sums; B]; N] {
    let mut windows = [std::ptr::null(); N];
    for window in &mut windows {
        *window = starts.next().expect("a window per output");
    }
    let mut biases = [unit.load(&blocks[0].biases); B];
    for (biases, block) in biases.iter_mut().zip(blocks) {
        *biases = unit.load(&block.biases);
    }
    let (mut sums, side_by_side) = ([biases; N], Layer::<V>::GROUP / 4);
    // Where the stride is a constant, the addresses take fewer registers.
    if walk.quad_stride == side_by_side {
        add_groups(unit, blocks, windows, Walk { quad_stride: side_by_side, ..walk }, &mut sums);
    } else {
        add_groups(unit, blocks, windows, walk, &mut sums);
    }
    sums
}

#[inline(always)]
fn add_groups<const N: usize, const B: usize, V: Value, U: VectorUnit>(
    unit: U,
    blocks: &[Block; B],
    windows: [*const V; N],
    walk: Walk,
    sums: &mut [[U::Sums; B]; N],
) {
    let (mut run_start, mut offset, mut left_in_run) = (0, 0, walk.run);
    for index in 0..blocks[0].interleaved.len() {
        for (sums, window) in sums.iter_mut().zip(windows) {
            let mut quads = [0; 4];
            for (quad, values) in quads.iter_mut().enumerate() {
                // SAFETY: a quad lies in a row of its window or under `SLACK` values past that row's end,
                // and `Windows::new` checked that every window lies in the input with that much to spare.
                *values =
                    unsafe { window.add(offset + quad * walk.quad_stride).cast::<i32>().read_unaligned() };
            }
            for (sums, block) in sums.iter_mut().zip(blocks) {
                // SAFETY: the blocks of one layer have the same number of groups.
                let weights = unsafe { block.interleaved.get_unchecked(index) };
                *sums = match size_of::<V>() {
                    1 => unit.add_bytes(*sums, quads, weights),
                    _ => unit.add_words(*sums, quads, weights),
                };
            }
        }
        (offset, left_in_run) = (offset.wrapping_add(Layer::<V>::GROUP), left_in_run.wrapping_sub(1));
        if left_in_run == 0 {
            run_start = walk.run_stride.wrapping_add(run_start);
            (offset, left_in_run) = (run_start, walk.run);
        }
    }
}
