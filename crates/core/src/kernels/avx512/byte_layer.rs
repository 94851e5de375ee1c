//! 8-bit layers in AVX-512.

use std::arch::x86_64::*;

use crate::kernels::byte_layer::{Block, ByteLayer, Output};
use crate::kernels::windows::BLOCK;

/// Adds a group's four quads, times their four lines of weights, to a block's sums.
///
/// Only the two functions below make one, so whatever is handed one runs on a CPU with AVX-512. The
/// helpers that take one are always inlined, which is what lets them use their caller's instructions.
trait AddGroup: Fn(__m512i, &[__m512i; 4], &[__m512i; 4]) -> __m512i + Copy {}
impl<F: Fn(__m512i, &[__m512i; 4], &[__m512i; 4]) -> __m512i + Copy> AddGroup for F {}

#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn apply_bytes<T: Output>(layer: &ByteLayer, input: &[u8], output: &mut [T]) {
    apply_with(layer, input, output, |sums, quads: &[__m512i; 4], lines: &[__m512i; 4]| {
        let products = |quad: usize| _mm512_maddubs_epi16(quads[quad], lines[quad]);
        let lanes = _mm512_add_epi16(
            _mm512_add_epi16(products(0), products(1)),
            _mm512_add_epi16(products(2), products(3)),
        );
        _mm512_add_epi32(sums, _mm512_madd_epi16(lanes, _mm512_set1_epi16(1)))
    });
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
pub(super) fn apply_bytes_with_vnni<T: Output>(layer: &ByteLayer, input: &[u8], output: &mut [T]) {
    apply_with(layer, input, output, |mut sums, quads: &[__m512i; 4], lines: &[__m512i; 4]| {
        for quad in 0..4 {
            sums = _mm512_dpbusd_epi32(sums, quads[quad], lines[quad]);
        }
        sums
    });
}

#[inline(always)]
fn apply_with<T: Output>(layer: &ByteLayer, input: &[u8], output: &mut [T], add: impl AddGroup) {
    // Two blocks at a time, so that their weights stay in the nearest cache.
    let (pairs, odd) = layer.blocks.as_chunks::<2>();
    for (index, blocks) in pairs.iter().enumerate() {
        apply_blocks(layer, blocks, input, &mut output[2 * BLOCK * index..], add);
    }
    for blocks in odd.as_chunks::<1>().0 {
        apply_blocks(layer, blocks, input, &mut output[2 * BLOCK * pairs.len()..], add);
    }
}

/// `output` starts at the first of these blocks' channels.
#[inline(always)]
fn apply_blocks<const B: usize, T: Output>(
    layer: &ByteLayer,
    blocks: &[Block; B],
    input: &[u8],
    output: &mut [T],
    add: impl AddGroup,
) {
    let channels = layer.windows().channels();
    let mut starts = layer.windows().starts(input.len());
    let (mut done, count) = (0, output.len().div_ceil(channels));
    while done < count {
        let output = &mut output[done * channels..];
        // The sums of 7 windows, 8 lines of weights and the temporaries nearly fill the 32 registers.
        done += match count - done {
            1 => apply_tile::<1, B, T>(layer, blocks, input, &mut starts, output, add),
            2..4 => apply_tile::<2, B, T>(layer, blocks, input, &mut starts, output, add),
            4..7 => apply_tile::<4, B, T>(layer, blocks, input, &mut starts, output, add),
            _ => apply_tile::<7, B, T>(layer, blocks, input, &mut starts, output, add),
        };
    }
}

/// Works out `N` windows, and returns `N`. `starts` must come from `Windows::starts` for `input`.
#[inline(always)]
fn apply_tile<const N: usize, const B: usize, T: Output>(
    layer: &ByteLayer,
    blocks: &[Block; B],
    input: &[u8],
    starts: &mut impl Iterator<Item = usize>,
    output: &mut [T],
    add: impl AddGroup,
) -> usize {
    let mut windows = [input.as_ptr(); N];
    for window in &mut windows {
        *window = window.wrapping_add(starts.next().expect("a window per output"));
    }
    let mut biases = [vector([0; BLOCK]); B];
    for (biases, block) in biases.iter_mut().zip(blocks) {
        *biases = vector(block.biases);
    }
    let mut sums = [biases; N];
    if layer.quad_stride == 4 {
        add_groups(layer, blocks, windows, 4, &mut sums, add);
    } else {
        add_groups(layer, blocks, windows, layer.quad_stride, &mut sums, add);
    }
    let channels = layer.windows().channels();
    let output = output[..(N - 1) * channels + B * BLOCK].as_mut_ptr();
    for (index, block) in blocks.iter().enumerate() {
        let shifts = vector(block.shifts);
        for (window, sums) in sums.iter().enumerate() {
            // SAFETY: the slice above ends with the last block of the last window, `Output` is sealed to
            // bytes and words, and any bits are either. `add` vouches for the instructions.
            unsafe {
                let values = _mm512_srav_epi32(sums[index], shifts);
                let out = output.add(window * channels + index * BLOCK);
                if size_of::<T>() == 1 {
                    let positive = _mm512_max_epi32(values, _mm512_setzero_si512());
                    _mm_storeu_si128(out.cast(), _mm512_cvtusepi32_epi8(positive));
                } else {
                    _mm256_storeu_si256(out.cast(), _mm512_cvtsepi32_epi16(values));
                }
            }
        }
    }
    N
}

/// `quad_stride` must be the layer's. Where it is a constant, the addresses take fewer registers.
#[inline(always)]
fn add_groups<const N: usize, const B: usize>(
    layer: &ByteLayer,
    blocks: &[Block; B],
    windows: [*const u8; N],
    quad_stride: usize,
    sums: &mut [[__m512i; B]; N],
    add: impl AddGroup,
) {
    for (index, &group) in layer.groups.iter().enumerate() {
        let mut lines = [[vector([0; BLOCK]); 4]; B];
        for (lines, block) in lines.iter_mut().zip(blocks) {
            // SAFETY: every block has weights for each of the layer's groups: four aligned vectors.
            *lines = unsafe { block.weights.as_ptr().add(index).cast::<[__m512i; 4]>().read() };
        }
        for (sums, window) in sums.iter_mut().zip(windows) {
            let mut quads = [vector([0; BLOCK]); 4];
            for (quad, values) in quads.iter_mut().enumerate() {
                // SAFETY: a group's quads lie in its window, `Windows::new` only makes windows that lie
                // inside one input, and `Windows::starts` only places them in the whole inputs given.
                let bytes = unsafe { window.add(group + quad * quad_stride).cast::<i32>().read_unaligned() };
                *values = vector([bytes; BLOCK]);
            }
            for (sum, lines) in sums.iter_mut().zip(&lines) {
                *sum = add(*sum, &quads, lines);
            }
        }
    }
}

#[inline(always)]
fn vector(values: [i32; BLOCK]) -> __m512i {
    // SAFETY: both are 64 bytes of any bits.
    unsafe { std::mem::transmute(values) }
}
