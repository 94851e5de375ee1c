//! Reading pixels in AVX2: halving rows, and sampling patches.

use std::arch::x86_64::*;

use super::vectors::{UNPACK_ORDER, load, store};
use crate::gray_view::GrayView;
use crate::kernels::patch::{BLEND_BITS, Grid, POSITION_BITS, Placement, SAMPLE_BITS, last_position};
use crate::kernels::portable;

#[target_feature(enable = "avx2")]
pub(super) fn halve(top: &[u8], bottom: &[u8], out: &mut [u8]) {
    let Some(last) = out.len().checked_sub(32) else { return portable::halve(top, bottom, out) };
    let ones = _mm256_set1_epi8(1);
    let means = |top: &[u8], bottom: &[u8]| {
        let sums =
            _mm256_add_epi16(_mm256_maddubs_epi16(load(top), ones), _mm256_maddubs_epi16(load(bottom), ones));
        _mm256_mulhrs_epi16(sums, _mm256_set1_epi16(1 << 13))
    };
    let mut step = |x: usize| {
        let (top, bottom) = (&top[2 * x..][..64], &bottom[2 * x..][..64]);
        let packed = _mm256_packus_epi16(means(top, bottom), means(&top[32..], &bottom[32..]));
        store(&mut out[x..], _mm256_permute4x64_epi64::<UNPACK_ORDER>(packed));
    };
    for x in (0..last).step_by(32) {
        step(x);
    }
    step(last);
}

/// `patch::blend` on 16 samples. `across` holds the two weights of each pair, and `down` is shifted by 9.
#[inline]
#[target_feature(enable = "avx2")]
fn blend(top: __m256i, bottom: __m256i, across: __m256i, down: __m256i) -> __m256i {
    let (top, bottom) = (_mm256_maddubs_epi16(top, across), _mm256_maddubs_epi16(bottom, across));
    let blended = _mm256_add_epi16(top, _mm256_mulhrs_epi16(_mm256_sub_epi16(bottom, top), down));
    _mm256_srai_epi16::<{ BLEND_BITS - SAMPLE_BITS as i32 }>(blended)
}

#[target_feature(enable = "avx2")]
pub(super) fn sample(picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]) {
    if placement.is_upright_tile(grid, picture.width()) {
        sample_upright(picture, placement, out);
    } else {
        sample_rotated(picture, placement, grid, out);
    }
}

/// Every row of an upright patch has the same columns, so a byte shuffle replaces the single loads.
#[target_feature(enable = "avx2")]
fn sample_upright(picture: GrayView<'_>, placement: Placement, out: &mut [i16]) {
    let (columns, across) = upright_axis(placement.centre[0], placement.half_step[0], picture.width());
    let (rows, down) = upright_axis(placement.centre[1], placement.half_step[0], picture.height());
    let (mut firsts, mut ys, mut downs) = ([0u16; 16], [0u16; 16], [0i16; 16]);
    store(&mut firsts, columns);
    store(&mut ys, rows);
    store(&mut downs, _mm256_slli_epi16::<9>(down));
    let starts = [firsts[0], firsts[8]].map(|x| usize::from(x).min(picture.width() - 16));
    let origins = _mm256_setr_m128i(_mm_set1_epi16(starts[0] as i16), _mm_set1_epi16(starts[1] as i16));
    let picks = _mm256_mullo_epi16(_mm256_sub_epi16(columns, origins), _mm256_set1_epi16(0x101));
    let (picks, across) = (_mm256_add_epi16(picks, _mm256_set1_epi16(0x100)), pair_weights(across));
    let pairs = |y: usize| {
        let row = picture.bytes().as_ptr().wrapping_add(y * picture.stride());
        // SAFETY: `upright_axis` keeps `y` below the height and both starts are at most `width - 16`, so
        // each load stays within one row of a view whose layout was checked.
        let bytes = unsafe { _mm256_loadu2_m128i(row.add(starts[1]).cast(), row.add(starts[0]).cast()) };
        _mm256_shuffle_epi8(bytes, picks)
    };
    for ((out, y), down) in out.as_chunks_mut::<16>().0.iter_mut().zip(ys).zip(downs) {
        let y = usize::from(y);
        store(out, blend(pairs(y), pairs(y + 1), across, _mm256_set1_epi16(down)));
    }
}

/// `patch::split` of the 16 positions along one axis of an upright patch: the pixels, and the fractions.
#[inline]
#[target_feature(enable = "avx2")]
fn upright_axis(centre: i32, half_step: i16, side: usize) -> (__m256i, __m256i) {
    let positions = |half_steps| {
        let offsets = _mm256_mullo_epi32(half_steps, _mm256_set1_epi32(half_step.into()));
        let positions = _mm256_add_epi32(_mm256_set1_epi32(centre), offsets);
        _mm256_min_epi32(
            _mm256_max_epi32(positions, _mm256_setzero_si256()),
            _mm256_set1_epi32(last_position(side)),
        )
    };
    // In the order that packing undoes.
    let first = positions(_mm256_setr_epi32(-15, -13, -11, -9, 1, 3, 5, 7));
    let second = positions(_mm256_setr_epi32(-7, -5, -3, -1, 9, 11, 13, 15));
    let pixel = |positions| _mm256_srli_epi32::<POSITION_BITS>(positions);
    let fraction = |positions| {
        let shifted = _mm256_srli_epi32::<{ POSITION_BITS - BLEND_BITS }>(positions);
        _mm256_and_si256(shifted, _mm256_set1_epi32((1 << BLEND_BITS) - 1))
    };
    (_mm256_packus_epi32(pixel(first), pixel(second)), _mm256_packus_epi32(fraction(first), fraction(second)))
}

/// Each fraction as two bytes: the weights of the left pixel and of the right.
#[inline]
#[target_feature(enable = "avx2")]
fn pair_weights(fractions: __m256i) -> __m256i {
    _mm256_add_epi16(_mm256_mullo_epi16(fractions, _mm256_set1_epi16(255)), _mm256_set1_epi16(64))
}

#[target_feature(enable = "avx2")]
fn sample_rotated(picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]) {
    assert!(picture.width() >= 2 && picture.height() >= 2);
    let [a, b] = placement.half_step;
    let axis = |centre: i32, per_step: [i16; 2], side: usize| {
        let (centre, per_step) = (_mm256_set1_epi32(centre), load(&[per_step; 8]));
        let last = _mm256_set1_epi32(last_position(side));
        move |half_steps| {
            let position = _mm256_add_epi32(centre, _mm256_madd_epi16(half_steps, per_step));
            _mm256_min_epi32(_mm256_max_epi32(position, _mm256_setzero_si256()), last)
        }
    };
    let x_of = axis(placement.centre[0], [a, -b], picture.width());
    let y_of = axis(placement.centre[1], [b, a], picture.height());
    let (pixels, stride) = (picture.bytes().as_ptr(), picture.stride());
    let offsets_of = |x, y| {
        let row = _mm256_mullo_epi32(_mm256_srli_epi32::<POSITION_BITS>(y), _mm256_set1_epi32(stride as i32));
        _mm256_add_epi32(row, _mm256_srli_epi32::<POSITION_BITS>(x))
    };
    let fractions = |even, odd| {
        let low_halves = _mm256_blend_epi16::<0xaa>(even, _mm256_slli_epi32::<16>(odd));
        let shifted = _mm256_srli_epi16::<{ POSITION_BITS - BLEND_BITS }>(low_halves);
        _mm256_and_si256(shifted, _mm256_set1_epi16((1 << BLEND_BITS) - 1))
    };
    // Plain loads beat the gather instructions, and separate passes let the stores land before they are read.
    let mut taps = [Taps::default(); RUNS_PER_PASS];
    let outs = out.as_chunks_mut::<16>().0.chunks_mut(RUNS_PER_PASS);
    for (runs, outs) in grid.runs.chunks(RUNS_PER_PASS).zip(outs) {
        let taps = &mut taps[..runs.len()];
        for (taps, [even, odd]) in taps.iter_mut().zip(runs) {
            let (even, odd) = (load(even), load(odd));
            let (x, y) = ([x_of(even), x_of(odd)], [y_of(even), y_of(odd)]);
            store(&mut taps.offsets[0], offsets_of(x[0], y[0]));
            store(&mut taps.offsets[1], offsets_of(x[1], y[1]));
            store(&mut taps.across, pair_weights(fractions(x[0], x[1])));
            store(&mut taps.down, _mm256_slli_epi16::<9>(fractions(y[0], y[1])));
        }
        for taps in taps.iter_mut() {
            for lane in 0..16 {
                // SAFETY: the clamps keep each offset at a pixel with one more to its right and one
                // below, in a view whose layout was checked and whose size fits an i32. The volatile
                // writes go through references; they only stop the compiler from packing lanes slowly.
                unsafe {
                    let pixel = pixels.add(taps.offsets[lane % 2][lane / 2] as usize);
                    (&raw mut taps.top[lane]).write_volatile(pixel.cast::<u16>().read_unaligned());
                    (&raw mut taps.bottom[lane])
                        .write_volatile(pixel.add(stride).cast::<u16>().read_unaligned());
                }
            }
        }
        for (taps, out) in taps.iter().zip(outs) {
            store(out, blend(load(&taps.top), load(&taps.bottom), load(&taps.across), load(&taps.down)));
        }
    }
}

const RUNS_PER_PASS: usize = 8;

/// What a run of 16 samples is blended from.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Taps {
    /// Of the even samples, then of the odd ones.
    offsets: [[u32; 8]; 2],
    top: [u16; 16],
    bottom: [u16; 16],
    across: [i16; 16],
    down: [i16; 16],
}
