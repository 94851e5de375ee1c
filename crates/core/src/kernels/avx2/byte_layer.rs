//! 8-bit layers in AVX2.

use std::arch::x86_64::*;

use super::{UNPACK_ORDER, load};
use crate::kernels::byte_layer::{Block, ByteLayer, Output};
use crate::kernels::windows::BLOCK;

/// Windows worked on at once: their 8 sums, the 4 quads and the temporaries fill the 16 registers.
const TILE: usize = 4;

#[target_feature(enable = "avx2")]
pub(super) fn apply_bytes<T: Output>(layer: &ByteLayer, input: &[u8], output: &mut [T]) {
    let channels = layer.windows().channels();
    // A block at a time, so that its weights stay in the nearest cache.
    for (index, block) in layer.blocks.iter().enumerate() {
        let mut starts = layer.windows().starts(input.len());
        for output in output.chunks_mut(TILE * channels) {
            let (is_whole, first) = (output.len() == TILE * channels, index * BLOCK);
            if is_whole {
                apply_tile::<TILE, T>(layer, block, input, &mut starts, &mut output[first..]);
                continue;
            }
            for output in output.chunks_mut(channels) {
                apply_tile::<1, T>(layer, block, input, &mut starts, &mut output[first..]);
            }
        }
    }
}

/// `starts` must come from `Windows::starts` for `input`.
#[inline]
#[target_feature(enable = "avx2")]
fn apply_tile<const N: usize, T: Output>(
    layer: &ByteLayer,
    block: &Block,
    input: &[u8],
    starts: &mut impl Iterator<Item = usize>,
    output: &mut [T],
) {
    let mut windows = [input.as_ptr(); N];
    for window in &mut windows {
        *window = window.wrapping_add(starts.next().expect("a window per output"));
    }
    let mut sums = [[load(&block.biases), load(&block.biases[8..])]; N];
    let ones = _mm256_set1_epi16(1);
    for (&group, weights) in layer.groups.iter().zip(&block.weights) {
        for (sums, window) in sums.iter_mut().zip(windows) {
            let mut lanes = [_mm256_setzero_si256(); 2];
            for (quad, line) in weights.0.iter().enumerate() {
                // SAFETY: a group's quads lie in its window, `Windows::new` only makes windows that lie
                // inside one input, and `Windows::starts` only places them in the whole inputs of `input`.
                let values =
                    unsafe { window.add(group + quad * layer.quad_stride).cast::<i32>().read_unaligned() };
                for (half, lanes) in lanes.iter_mut().enumerate() {
                    let products = _mm256_maddubs_epi16(_mm256_set1_epi32(values), load(&line[8 * half..]));
                    *lanes = _mm256_add_epi16(*lanes, products);
                }
            }
            for (sum, lanes) in sums.iter_mut().zip(lanes) {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(lanes, ones));
            }
        }
    }
    for (window, [low, high]) in sums.into_iter().enumerate() {
        let low = _mm256_srav_epi32(low, load(&block.shifts));
        let high = _mm256_srav_epi32(high, load(&block.shifts[8..]));
        let words = _mm256_permute4x64_epi64::<UNPACK_ORDER>(_mm256_packs_epi32(low, high));
        let out = output[window * layer.windows().channels()..][..BLOCK].as_mut_ptr();
        // SAFETY: `out` has room for 16 values, `Output` is sealed to bytes and words, and any bits are either.
        unsafe {
            if size_of::<T>() == 1 {
                let bytes =
                    _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256::<1>(words));
                _mm_storeu_si128(out.cast(), bytes);
            } else {
                _mm256_storeu_si256(out.cast(), words);
            }
        }
    }
}
