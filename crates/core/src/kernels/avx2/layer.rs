//! 16-bit layers in AVX2.

use std::arch::x86_64::*;

use super::{UNPACK_ORDER, load, store};
use crate::kernels::layer::{Layer, WEIGHT_BITS};
use crate::kernels::windows::BLOCK;

/// Windows worked on at once: their 10 sums, 2 weights and the temporaries fill the 16 registers.
const TILE: usize = 5;

#[target_feature(enable = "avx2")]
pub(super) fn apply(layer: &Layer, input: &[i16], output: &mut [i16]) {
    let channels = layer.windows().channels();
    let mut starts = layer.windows().starts(input.len());
    for output in output.chunks_mut(TILE * channels) {
        match output.len() / channels {
            1 => apply_tile::<1>(layer, input, &mut starts, output),
            2 => apply_tile::<2>(layer, input, &mut starts, output),
            3 => apply_tile::<3>(layer, input, &mut starts, output),
            4 => apply_tile::<4>(layer, input, &mut starts, output),
            _ => apply_tile::<TILE>(layer, input, &mut starts, output),
        }
    }
}

/// `starts` must come from `Windows::starts` for `input`.
#[inline]
#[target_feature(enable = "avx2")]
fn apply_tile<const N: usize>(
    layer: &Layer,
    input: &[i16],
    starts: &mut impl Iterator<Item = usize>,
    output: &mut [i16],
) {
    let windows: [_; N] =
        std::array::from_fn(|_| input[starts.next().expect("a window per output")..].as_ptr());
    let (row_pairs, row_stride) = layer.row_layout();
    let (channels, floor) = (layer.windows().channels(), _mm256_set1_epi16(layer.floor));
    for (block, (mut weights, biases)) in layer.blocks().enumerate() {
        let mut sums = [[load(biases), load(&biases[8..])]; N];
        let mut row_start = 0;
        while let Some((row, rest)) = weights.split_at_checked(row_pairs) {
            for (pair, line) in row.iter().enumerate() {
                let line = [load(&line.0), load(&line.0[8..])];
                for (sums, window) in sums.iter_mut().zip(windows) {
                    // SAFETY: `Windows::new` only makes windows that lie inside one input, and
                    // `Windows::starts` only places them in the whole inputs that `input` holds.
                    let values = unsafe { window.add(row_start + 2 * pair).cast::<i32>().read_unaligned() };
                    let values = _mm256_set1_epi32(values);
                    sums[0] = _mm256_add_epi32(sums[0], _mm256_madd_epi16(values, line[0]));
                    sums[1] = _mm256_add_epi32(sums[1], _mm256_madd_epi16(values, line[1]));
                }
            }
            weights = rest;
            row_start += row_stride;
        }
        for (window, [low, high]) in sums.into_iter().enumerate() {
            const SHIFT: i32 = WEIGHT_BITS as i32;
            let packed =
                _mm256_packs_epi32(_mm256_srai_epi32::<SHIFT>(low), _mm256_srai_epi32::<SHIFT>(high));
            let values = _mm256_max_epi16(_mm256_permute4x64_epi64::<UNPACK_ORDER>(packed), floor);
            store(&mut output[window * channels + block * BLOCK..], values);
        }
    }
}
