//! A convolution over interleaved weights, written once for any vector unit but WebAssembly's.
//!
//! Everything here is always inlined, which is what lets it use its caller's instructions.

use std::marker::PhantomData;

use super::layer::{Block, Layer, Value};
use super::packing::{GROUP_BYTES, GroupWeights, Packing};
use super::windows::{BLOCK, Cursor, Windows};

/// What a back end provides. A value of such a type proves that the CPU has its instructions.
pub trait VectorUnit: Copy {
    /// The 32-bit sums of a block's 16 channels.
    type Sums: Copy;
    const PACKING: Packing;

    fn load(self, values: &[i32; BLOCK]) -> Self::Sums;

    /// Adds the products of one group of each of `N` windows with its weights in each of `B` blocks.
    fn add_tile<const N: usize, const B: usize>(
        self,
        sums: &mut [[Self::Sums; B]; N],
        groups: [Group<'_>; N],
        weights: [&GroupWeights; B],
    );

    /// `layer::activate` on each sum.
    fn store<O: Value>(self, sums: Self::Sums, shifts: &[i32; BLOCK], floor: i16, out: &mut [O; BLOCK]);
}

/// A unit that leaves it to the compiler to share loads among a tile's windows and blocks.
#[cfg(target_arch = "x86_64")]
pub trait QuadUnit: VectorUnit {
    /// Adds the products of a group's four quads, each of four bytes, with their weights.
    fn add_quads(self, sums: Self::Sums, quads: [i32; 4], weights: &GroupWeights) -> Self::Sums;

    /// [`VectorUnit::add_tile`], by that.
    #[inline(always)]
    fn add_each<const N: usize, const B: usize>(
        self,
        sums: &mut [[Self::Sums; B]; N],
        groups: [Group<'_>; N],
        weights: [&GroupWeights; B],
    ) {
        for (sums, group) in sums.iter_mut().zip(&groups) {
            let quads = group.quads();
            for (sums, weights) in sums.iter_mut().zip(&weights) {
                *sums = self.add_quads(*sums, quads, weights);
            }
        }
    }
}

/// 16 bytes of a window.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    start: *const u8,
    quad_stride: usize,
    input: PhantomData<&'a [u8]>,
}

impl Group<'_> {
    #[inline(always)]
    pub fn quad(self, index: usize) -> i32 {
        assert!(index < 4);
        // SAFETY: a quad lies in a row of its window or under `SLACK` values past that row's end,
        // and `Windows::new` checked that every window lies in the input with that much to spare.
        unsafe { self.start.add(index.wrapping_mul(self.quad_stride)).cast::<i32>().read_unaligned() }
    }

    #[inline(always)]
    pub fn quads(self) -> [i32; 4] {
        [self.quad(0), self.quad(1), self.quad(2), self.quad(3)]
    }
}

/// Works on `N` windows and `B` blocks at once, which should nearly fill the unit's registers.
/// `windows` must have been made for `layer`, `input` and `output`.
#[inline(always)]
pub fn convolve<const N: usize, const B: usize, O: Value, U: VectorUnit>(
    unit: U,
    layer: &Layer,
    windows: &Windows,
    input: &[u8],
    output: &mut [O],
) {
    let (row_stride, shape) = (windows.row_stride, layer.shape());
    assert_eq!(layer.packing(), U::PACKING);
    let walk = if shape.has_one_quad_a_row(GROUP_BYTES) {
        Walk { run: 1, run_stride: 4 * row_stride, quad_stride: row_stride }
    } else {
        Walk { run: shape.row_len().div_ceil(GROUP_BYTES), run_stride: row_stride, quad_stride: SIDE_BY_SIDE }
    };
    // Few blocks at a time, so that their weights stay in the nearest cache.
    let (whole, rest) = layer.blocks.as_chunks::<B>();
    for (index, blocks) in whole.iter().enumerate() {
        convolve_blocks::<N, B, O>(unit, layer, blocks, (windows, walk), input, output, B * index);
    }
    for (index, blocks) in rest.as_chunks::<1>().0.iter().enumerate() {
        convolve_blocks::<N, 1, O>(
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

/// The stride of quads that lie in one row.
const SIDE_BY_SIDE: usize = 4;

/// Where a window's quads lie.
#[derive(Clone, Copy)]
struct Walk {
    /// Groups that lie side by side.
    run: usize,
    run_stride: usize,
    quad_stride: usize,
}

#[inline(always)]
fn convolve_blocks<const N: usize, const B: usize, O: Value>(
    unit: impl VectorUnit,
    layer: &Layer,
    blocks: &[Block; B],
    (windows, walk): (&Windows, Walk),
    input: &[u8],
    output: &mut [O],
    first_block: usize,
) {
    let (mut cursor, channels) = (windows.cursor(), layer.shape().channels);
    assert!(output.len() == windows.count * channels && BLOCK * (first_block + B) <= channels);
    let mut next_out = output.as_mut_ptr().wrapping_add(BLOCK * first_block);
    // Copies, which the stores to the output cannot be feared to change.
    let (shifts, floor) = (blocks.each_ref().map(|block| block.shifts), layer.floor);
    macro_rules! tile {
        ($count:expr) => {{
            for sums in &sum_tile::<{ $count }, B, _>(unit, blocks, walk, input, &mut cursor) {
                // SAFETY: the tiles add up to `windows.count`, and each window has these blocks in `output`.
                let outs = unsafe { &mut *next_out.cast::<[[O; BLOCK]; B]>() };
                for block in 0..B {
                    unit.store(sums[block], &shifts[block], floor, &mut outs[block]);
                }
                next_out = next_out.wrapping_add(channels);
            }
            $count
        }};
    }
    let mut left = windows.count;
    while left > 0 {
        left -= match left {
            _ if left >= N => tile!(N),
            4.. if N > 4 => tile!(4),
            2.. if N > 2 => tile!(2),
            _ => tile!(1),
        };
    }
}

/// The sums of the next `N` windows.
#[inline(always)]
fn sum_tile<const N: usize, const B: usize, U: VectorUnit>(
    unit: U,
    blocks: &[Block; B],
    walk: Walk,
    input: &[u8],
    cursor: &mut Cursor<'_>,
) -> [[U::Sums; B]; N] {
    let mut windows = [std::ptr::null(); N];
    for window in &mut windows {
        *window = input.as_ptr().wrapping_add(cursor.advance());
    }
    let mut biases = [unit.load(&blocks[0].biases); B];
    for (biases, block) in biases.iter_mut().zip(blocks) {
        *biases = unit.load(&block.biases);
    }
    let mut sums = [biases; N];
    // Where the stride is a constant, the addresses take fewer registers.
    if walk.quad_stride == SIDE_BY_SIDE {
        add_groups(unit, blocks, windows, Walk { quad_stride: SIDE_BY_SIDE, ..walk }, &mut sums);
    } else {
        add_groups(unit, blocks, windows, walk, &mut sums);
    }
    sums
}

#[inline(always)]
fn add_groups<const N: usize, const B: usize, U: VectorUnit>(
    unit: U,
    blocks: &[Block; B],
    windows: [*const u8; N],
    walk: Walk,
    sums: &mut [[U::Sums; B]; N],
) {
    let (mut run_start, mut offset, mut left_in_run) = (0, 0, walk.run);
    for (index, first) in blocks[0].interleaved.iter().enumerate() {
        let mut groups = [Group { start: windows[0], quad_stride: walk.quad_stride, input: PhantomData }; N];
        for (group, window) in groups.iter_mut().zip(&windows) {
            group.start = window.wrapping_add(offset);
        }
        let mut weights = [first; B];
        for (weights, block) in weights.iter_mut().zip(blocks) {
            // SAFETY: the blocks of one layer have the same number of groups.
            *weights = unsafe { block.interleaved.get_unchecked(index) };
        }
        unit.add_tile(sums, groups, weights);
        (offset, left_in_run) = (offset.wrapping_add(GROUP_BYTES), left_in_run.wrapping_sub(1));
        if left_in_run == 0 {
            run_start = walk.run_stride.wrapping_add(run_start);
            (offset, left_in_run) = (run_start, walk.run);
        }
    }
}
