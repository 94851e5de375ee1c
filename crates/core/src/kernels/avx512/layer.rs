//! 16-bit layers in AVX-512 VNNI.

use std::arch::x86_64::*;

use crate::kernels::layer::{Layer, WEIGHT_BITS};
use crate::kernels::windows::BLOCK;

/// Windows worked on at once. With 5 blocks, their 25 sums and the weights fill the 32 registers.
const TILE: usize = 5;
/// The same for a layer of one or two blocks, whose few sums would otherwise wait on each other.
const NARROW_TILE: usize = 10;

#[target_feature(enable = "avx512f,avx512vnni")]
pub(super) fn apply(layer: &Layer, input: &[i16], mut output: &mut [i16]) {
    let channels = layer.windows().channels();
    let mut starts = layer.windows().starts(input.len());
    while channels <= 2 * BLOCK && output.len() >= NARROW_TILE * channels {
        apply_tile::<NARROW_TILE>(layer, input, &mut starts, output);
        output = &mut output[NARROW_TILE * channels..];
    }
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
#[target_feature(enable = "avx512f,avx512vnni")]
fn apply_tile<const N: usize>(
    layer: &Layer,
    input: &[i16],
    starts: &mut impl Iterator<Item = usize>,
    output: &mut [i16],
) {
    let mut windows = [input.as_ptr(); N];
    for window in &mut windows {
        *window = input[starts.next().expect("a window per output")..].as_ptr();
    }
    let (mut first, blocks) = (0, layer.windows().channels() / BLOCK);
    while first < blocks {
        first += match blocks - first {
            1 => apply_blocks::<N, 1>(layer, windows, first, output),
            2 => apply_blocks::<N, 2>(layer, windows, first, output),
            3 | 6 => apply_blocks::<N, 3>(layer, windows, first, output),
            5 => apply_blocks::<N, 5>(layer, windows, first, output),
            _ => apply_blocks::<N, 4>(layer, windows, first, output),
        };
    }
}

/// Works out `B` blocks of channels, from `first`, for `N` windows, and returns `B`.
#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
fn apply_blocks<const N: usize, const B: usize>(
    layer: &Layer,
    windows: [*const i16; N],
    first: usize,
    output: &mut [i16],
) -> usize {
    let (row_pairs, row_stride) = layer.row_layout();
    let blocks: [_; B] = std::array::from_fn(|block| layer.block(first + block));
    let mut sums = [[_mm512_setzero_si512(); B]; N];
    for (block, (_, biases)) in blocks.iter().enumerate() {
        for sums in &mut sums {
            // SAFETY: a block has 16 biases, and the load needs no alignment.
            sums[block] = unsafe { _mm512_loadu_si512(biases.as_ptr().cast()) };
        }
    }
    for row in 0..layer.windows().rows() {
        for pair in 0..row_pairs {
            let mut lines = [_mm512_setzero_si512(); B];
            for (line, (weights, _)) in lines.iter_mut().zip(&blocks) {
                // SAFETY: every block has `rows × row_pairs` lines, each 64 bytes long and aligned.
                *line = unsafe { _mm512_load_si512(weights.as_ptr().add(row * row_pairs + pair).cast()) };
            }
            for (sums, window) in sums.iter_mut().zip(windows) {
                // SAFETY: `Windows::new` only makes windows that lie inside one input, and
                // `Windows::starts` only places them in the whole inputs that `input` holds.
                let values =
                    unsafe { window.add(row * row_stride + 2 * pair).cast::<i32>().read_unaligned() };
                for (sum, line) in sums.iter_mut().zip(lines) {
                    *sum = _mm512_dpwssd_epi32(*sum, _mm512_set1_epi32(values), line);
                }
            }
        }
    }
    let (channels, floor) = (layer.windows().channels(), _mm256_set1_epi16(layer.floor));
    let output = output[first * BLOCK..][..(N - 1) * channels + B * BLOCK].as_mut_ptr();
    for (window, sums) in sums.into_iter().enumerate() {
        for (block, sum) in sums.into_iter().enumerate() {
            let values =
                _mm256_max_epi16(_mm512_cvtsepi32_epi16(_mm512_srai_epi32::<WEIGHT_BITS>(sum)), floor);
            // SAFETY: the slice above ends with the last block of the last window.
            unsafe { _mm256_storeu_si256(output.add(window * channels + block * BLOCK).cast(), values) };
        }
    }
    B
}
