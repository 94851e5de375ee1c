//! The layers' arithmetic in WebAssembly, whose only exact dot product is of 16-bit pairs.
//!
//! It has a loop of its own, because a browser compiles what it is given almost as it stands: the shared
//! tiles' long straight runs spill most of their registers.

use std::arch::wasm32::*;

use super::vector::Simd128;
use crate::kernels::layer::{Block, Layer, Value};
use crate::kernels::v128::Vector;
use crate::kernels::windows::{BLOCK, Windows};

/// Of a block's 16 channels.
type Sums = [Simd128; 4];
/// A block's weights for one pair of inputs.
type Line = [[u8; 4]; BLOCK];

/// Widens the input first, since each value is read many times.
pub fn convolve<O: Value>(
    layer: &Layer,
    windows: &Windows,
    input: &[u8],
    widened: &mut Vec<i16>,
    output: &mut [O],
) {
    widened.clear();
    widened.extend(input[..windows.input_len].iter().map(|&value| i16::from(value)));
    let (shape, outputs) = (layer.shape(), output.as_chunks_mut::<BLOCK>().0);
    let walk = Walk {
        rows: shape.kernel[0],
        pairs: shape.row_len().div_ceil(2),
        row_stride: windows.row_stride,
        zero: std::hint::black_box(0),
    };
    for (index, block) in layer.blocks.iter().enumerate() {
        let scales = quarters(&block.shifts.map(|shift| 1 << (31 - shift)));
        let mut places = windows.starts().zip(outputs.iter_mut().skip(index).step_by(layer.blocks.len()));
        // The 8 sums of 2 windows and the temporaries fit the 15 registers that browsers have on x86.
        while let Some((start, out)) = places.next() {
            if let Some((next_start, next_out)) = places.next() {
                let [sums, next_sums] = walk.sum(block, widened, [start, next_start]);
                store(sums, scales, layer.floor, out);
                store(next_sums, scales, layer.floor, next_out);
            } else {
                store(walk.sum(block, widened, [start])[0], scales, layer.floor, out);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Walk {
    rows: usize,
    /// In each row.
    pairs: usize,
    row_stride: usize,
    /// A zero that the compiler cannot see.
    zero: usize,
}

impl Walk {
    /// `starts` must be those of windows that were made for `input` and the block's layer.
    #[inline(always)]
    fn sum<const N: usize>(self, block: &Block, input: &[i16], starts: [usize; N]) -> [Sums; N] {
        let mut sums = [quarters(&block.biases); N];
        let lines_a_row = 4 * block.interleaved.len() / self.rows;
        for row in 0..self.rows {
            let mut line = block.interleaved.as_ptr().cast::<Line>().wrapping_add(row * lines_a_row);
            let mut pairs =
                starts.map(|start| input.as_ptr().wrapping_add(start + row * self.row_stride).cast::<i32>());
            let mut left = self.pairs;
            'row: loop {
                (line, pairs) = (self.hidden(line), pairs.map(|pair| self.hidden(pair)));
                // The way out after each step also keeps the compiler from mixing the steps.
                macro_rules! steps {
                    ($($step:literal)*) => {$(
                        // SAFETY: the row has this pair, and so the block has its line. An odd row ends one
                        // value past its window, and `Windows::new` checked that the input has that to spare.
                        unsafe { add(&mut sums, &*line.add($step), pairs.map(|pair| pair.add($step).read_unaligned())) };
                        if left == $step + 1 {
                            break 'row;
                        }
                    )*};
                }
                steps!(0 1 2 3 4 5 6 7);
                (line, pairs, left) =
                    (line.wrapping_add(8), pairs.map(|pair| pair.wrapping_add(8)), left - 8);
            }
        }
        sums
    }

    /// Where the compiler can follow an address through a loop, it adds up each load's offset in an instruction
    /// of its own.
    #[inline(always)]
    fn hidden<T>(self, pointer: *const T) -> *const T {
        pointer.map_addr(|address| address ^ self.zero)
    }
}

#[inline(always)]
fn add<const N: usize>(sums: &mut [Sums; N], weights: &Line, pairs: [i32; N]) {
    for (quarter, weights) in weights.as_chunks::<4>().0.iter().enumerate() {
        for (sums, pair) in sums.iter_mut().zip(pairs) {
            sums[quarter] = sums[quarter].add32(Simd128::splat32(pair).dot16(Simd128::load(weights)));
        }
    }
}

#[inline(always)]
fn quarters(values: &[i32; BLOCK]) -> Sums {
    [0, 4, 8, 12].map(|first| Simd128::load(&values[first..]))
}

/// `layer::activate` on each sum.
#[inline(always)]
fn store<O: Value>(sums: Sums, scales: [Simd128; 4], floor: i16, out: &mut [O; BLOCK]) {
    let shifted = |quarter: usize| shifted(sums[quarter].0, scales[quarter].0);
    let (first, second) =
        (i16x8_narrow_i32x4(shifted(0), shifted(1)), i16x8_narrow_i32x4(shifted(2), shifted(3)));
    if size_of::<O>() == 1 {
        return Simd128(first).narrow16(Simd128(second)).store(out);
    }
    Simd128(i16x8_max(first, i16x8_splat(floor))).store(out);
    Simd128(i16x8_max(second, i16x8_splat(floor))).store(&mut out[8..]);
}

/// No instruction shifts each lane by its own amount, so this multiplies by `2^(31 - shift)` and shifts by 31.
/// Adding 2³¹ first makes the sums unsigned, and adds exactly `scales` to the result.
#[inline(always)]
fn shifted(sums: v128, scales: v128) -> v128 {
    let sums = v128_xor(sums, i32x4_splat(i32::MIN));
    let [low, high] = [u64x2_extmul_low_u32x4(sums, scales), u64x2_extmul_high_u32x4(sums, scales)];
    i32x4_sub(i32x4_shuffle::<0, 2, 4, 6>(u64x2_shr(low, 31), u64x2_shr(high, 31)), scales)
}
