//! Reading pixels: halving rows, and sampling patches.

use super::vector::Vector;
use crate::gray_view::GrayView;
use crate::kernels::patch::{BLEND_BITS, Grid, POSITION_BITS, Placement, SAMPLE_BITS, last_position};
use crate::kernels::portable;

pub fn halve<V: Vector>(top: &[u8], bottom: &[u8], out: &mut [u8]) {
    let Some(last) = out.len().checked_sub(16) else { return portable::halve(top, bottom, out) };
    let sums = |top: &[u8], bottom: &[u8]| V::load(top).add_pairs8().add16(V::load(bottom).add_pairs8());
    let step = |top: &[u8], bottom: &[u8], out: &mut [u8]| {
        sums(top, bottom).rounded_narrow16::<2>(sums(&top[16..], &bottom[16..])).store(out);
    };
    let runs = top.as_chunks::<32>().0.iter().zip(bottom.as_chunks::<32>().0);
    for ((top, bottom), out) in runs.zip(out.as_chunks_mut::<16>().0) {
        step(top, bottom, out);
    }
    if !last.is_multiple_of(16) {
        step(&top[2 * last..], &bottom[2 * last..], &mut out[last..]);
    }
}

pub fn sample<V: Vector>(picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]) {
    if placement.is_upright_tile(grid, picture.width()) {
        sample_upright::<V>(picture, placement, out);
    } else if grid.side() >= 8 {
        sample_rotated::<V>(picture, placement, grid.ticks(), out);
    } else {
        portable::sample(picture, placement, grid, out);
    }
}

/// One coordinate of 8 samples in a row.
#[derive(Clone, Copy)]
struct Axis<V> {
    positions: [V; 2],
    last: V,
}

impl<V: Vector> Axis<V> {
    #[inline(always)]
    fn new(first: i32, step: i32, side: usize) -> Self {
        Self::at(first, [0, 1, 2, 3, 4, 5, 6, 7], step, side)
    }

    #[inline(always)]
    fn at(origin: i32, steps: [i32; 8], step: i32, side: usize) -> Self {
        let positions = [&steps[..4], &steps[4..]]
            .map(|steps| V::load(steps).mul32(V::splat32(step)).add32(V::splat32(origin)));
        Self { positions, last: V::splat32(last_position(side)) }
    }

    #[inline(always)]
    fn moved(self, by: i32) -> Self {
        Self { positions: self.positions.map(|positions| positions.add32(V::splat32(by))), ..self }
    }

    /// `patch::split`: the pixels in 32 bits, and the fractions in 16.
    #[inline(always)]
    fn split(self) -> ([V; 2], V) {
        let [first, second] = self.positions.map(|positions| positions.clamp32(V::splat32(0), self.last));
        let fractions =
            first.truncate32(second).shr16(POSITION_BITS - BLEND_BITS).and(V::splat16((1 << BLEND_BITS) - 1));
        ([first.shr32(POSITION_BITS), second.shr32(POSITION_BITS)], fractions)
    }
}

/// The first half of `patch::blend`, on 8 pairs of pixels.
#[inline(always)]
fn blend_across<V: Vector>(pairs: V, across: V) -> V {
    let [left, right] = pairs.split16();
    left.mul16(V::splat16(1 << BLEND_BITS).sub16(across)).add16(right.mul16(across))
}

#[inline(always)]
fn blend<V: Vector>([top, bottom]: [V; 2], across: V, down: V) -> V {
    let (top, bottom) = (blend_across(top, across), blend_across(bottom, across));
    top.add16(bottom.sub16(top).rounded_product16(down.shl16(9))).shr16(BLEND_BITS - SAMPLE_BITS as i32)
}

/// Every row of an upright patch has the same columns, so a byte shuffle replaces the single loads.
fn sample_upright<V: Vector>(picture: GrayView<'_>, placement: Placement, out: &mut [i16]) {
    let ([x, y], step) = (placement.position([-15, -15]), 2 * i32::from(placement.half_step[0]));
    let half = |first: i32| {
        let ([first, second], across) = Axis::<V>::new(x + first * step, step, picture.width()).split();
        let start = (first.lanes32()[0] as usize).min(picture.width() - 16);
        let columns = first.truncate32(second).sub16(V::splat16(start as i16));
        (start, columns.mul16(V::splat16(0x101)).add16(V::splat16(0x100)), across)
    };
    let halves = [half(0), half(8)];
    let (mut rows, mut downs) = ([0i32; 16], [0i16; 16]);
    for first in [0, 8] {
        let (pixels, fractions) = Axis::<V>::new(y + first as i32 * step, step, picture.height()).split();
        pixels[0].store(&mut rows[first..]);
        pixels[1].store(&mut rows[first + 4..]);
        fractions.store(&mut downs[first..]);
    }
    for ((out, y), down) in out.as_chunks_mut::<16>().0.iter_mut().zip(rows).zip(downs) {
        let row = picture.bytes().as_ptr().wrapping_add((y as usize).wrapping_mul(picture.stride()));
        for (out, (start, picks, across)) in out.chunks_exact_mut(8).zip(halves) {
            // SAFETY: `split` keeps `y` above the last row and `start` is at most `width - 16`, so each
            // load stays within one row of a view whose layout was checked.
            let [top, bottom]: [&[u8; 16]; 2] =
                unsafe { [&*row.add(start).cast(), &*row.add(picture.stride()).add(start).cast()] };
            let pairs = [V::load(top).pick8(picks), V::load(bottom).pick8(picks)];
            blend(pairs, across, V::splat16(down)).store(out);
        }
    }
}

/// Works down strips of 8 columns, of which the last may overlap the one before.
fn sample_rotated<V: Vector>(picture: GrayView<'_>, placement: Placement, ticks: &[i16], out: &mut [i16]) {
    assert!(picture.width() >= 2 && picture.height() >= 2);
    let ([a, b], side) = (placement.half_step.map(i32::from), ticks.len());
    let (top, stride) = (picture.bytes().as_ptr(), V::splat32(picture.stride() as i32));
    let bottom = top.wrapping_add(picture.stride());
    for left in (0..side).step_by(8).map(|left| left.min(side - 8)) {
        let rights = std::array::from_fn(|column| i32::from(ticks[left + column]));
        let x = Axis::<V>::at(placement.centre[0], rights, a, picture.width());
        let y = Axis::<V>::at(placement.centre[1], rights, b, picture.height());
        for (row, tick) in out.chunks_exact_mut(side).zip(ticks.iter().map(|&tick| i32::from(tick))) {
            let ((columns, across), (rows, down)) = (x.moved(-b * tick).split(), y.moved(a * tick).split());
            let offsets = [0, 1].map(|half| rows[half].mul32(stride).add32(columns[half]).lanes32());
            let mut pairs = [[0u16; 8]; 2];
            for (lane, &offset) in offsets.as_flattened().iter().enumerate() {
                for (pairs, row) in pairs.iter_mut().zip([top, bottom]) {
                    // SAFETY: the clamps keep each offset at a pixel with one more to its right and one
                    // below, in a view whose layout was checked and whose size fits an i32.
                    pairs[lane] = unsafe { row.add(offset as u32 as usize).cast::<u16>().read_unaligned() };
                }
            }
            blend([V::load(&pairs[0]), V::load(&pairs[1])], across, down).store(&mut row[left..]);
        }
    }
}
