//! The layers' arithmetic in WebAssembly, whose only exact dot product is of 16-bit pairs.

use std::arch::wasm32::*;

use super::vector::Simd128;
use crate::kernels::layer::{Block, Layer, Value};
use crate::kernels::packing::{GroupWeights, Packing};
use crate::kernels::tiles::{self, Group, VectorUnit};
use crate::kernels::v128::Vector;
use crate::kernels::windows::{BLOCK, Windows};

/// Widens the input first, since each value is read many times.
pub fn convolve<V: Value, O: Value>(
    layer: &Layer<V>,
    windows: &Windows,
    input: &[V],
    widened: &mut Vec<i16>,
    output: &mut [O],
) {
    widened.clear();
    widened.extend(input[..windows.input_len].iter().map(|&value| value.into()));
    // The 8 sums of 2 windows and the temporaries fit the 15 registers that browsers use on x86.
    tiles::convolve::<2, 1, i16, O, _>(Unit, layer, windows, widened, output);
}

#[derive(Clone, Copy)]
struct Unit;

impl VectorUnit for Unit {
    type Sums = [Simd128; 4];
    const PACKING: Packing = Packing::WordPairs;

    #[inline(always)]
    fn load(self, values: &[i32; BLOCK]) -> Self::Sums {
        [0, 4, 8, 12].map(|first| Simd128::load(&values[first..]))
    }

    /// Uses each vector of weights for all the windows in turn, since a browser keeps the order that it is given.
    #[inline(always)]
    fn add_tile<const N: usize, const B: usize, V: Value>(
        self,
        sums: &mut [[Self::Sums; B]; N],
        groups: [Group<'_, V>; N],
        weights: [&[GroupWeights]; B],
    ) {
        for quad in 0..4 {
            let pairs = groups.map(|group| Simd128::splat32(group.quad(quad)));
            for (block, weights) in weights.into_iter().enumerate() {
                for (quarter, weights) in weights[0].0[quad].as_chunks::<4>().0.iter().enumerate() {
                    let weights = Simd128::load(weights);
                    for (sums, pair) in sums.iter_mut().zip(pairs) {
                        sums[block][quarter] = sums[block][quarter].add32(pair.dot16(weights));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn store<O: Value>(self, sums: Self::Sums, block: &Block, floor: i16, out: &mut [O; BLOCK]) {
        let scales = self.load(&block.scales);
        let [first, second] = [0, 2].map(|quarter| {
            let [low, high] =
                [quarter, quarter + 1].map(|quarter| shifted(sums[quarter].0, scales[quarter].0));
            Simd128(i16x8_narrow_i32x4(low, high))
        });
        if size_of::<O>() == 1 {
            return first.narrow16(second).store(out);
        }
        Simd128(i16x8_max(first.0, i16x8_splat(floor))).store(out);
        Simd128(i16x8_max(second.0, i16x8_splat(floor))).store(&mut out[8..]);
    }
}

/// No instruction shifts each lane by its own amount, so this multiplies by `2^(31 - shift)` and shifts by 31.
/// Adding 2³¹ first makes the sums unsigned, and adds exactly `scales` to the result.
#[inline(always)]
fn shifted(sums: v128, scales: v128) -> v128 {
    let sums = v128_xor(sums, i32x4_splat(i32::MIN));
    let [low, high] = [u64x2_extmul_low_u32x4(sums, scales), u64x2_extmul_high_u32x4(sums, scales)];
    i32x4_sub(i32x4_shuffle::<0, 2, 4, 6>(u64x2_shr(low, 31), u64x2_shr(high, 31)), scales)
}
