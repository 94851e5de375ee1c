//! Between YCbCr and red, green and blue.

use super::vector::Vector;
use crate::kernels::colour::{ColourMatrix, LumaWeights};
use crate::kernels::scalar;

pub fn colour<V: Vector>(matrix: ColourMatrix, [luma, cb, cr]: [&[u8]; 3], out: &mut [u32]) {
    let times = |values: V, weight: i16| values.mul16(V::splat16(weight));
    let less = |values: V, offset: i16| values.sub16(V::splat16(offset));
    let (runs, rest) = out.as_chunks_mut::<16>();
    let done = 16 * runs.len();
    let sources = luma.as_chunks::<16>().0.iter().zip(cb.as_chunks().0).zip(cr.as_chunks().0);
    for (out, ((luma, cb), cr)) in runs.iter_mut().zip(sources) {
        let [luma, cb, cr] = [luma, cb, cr].map(|bytes| V::load(bytes).widen8());
        let [first, second] = [0, 1].map(|half| {
            let y = times(less(luma[half], matrix.black), matrix.gain).add16(V::splat16(32));
            let (cb, cr) = (less(cb[half], 128), less(cr[half], 128));
            let green = times(cb, matrix.green_cb).add16(times(cr, matrix.green_cr));
            [times(cr, matrix.red_cr), green, times(cb, matrix.blue_cb)]
                .map(|offset| y.saturating_add16(offset).shr16(6))
        });
        let [red, green, blue] = [0, 1, 2].map(|channel| first[channel].narrow16(second[channel]));
        for ((low, high), out) in blue.zip8(green).into_iter().zip(red.widen8()).zip(out.chunks_exact_mut(8))
        {
            let [first, second] = low.zip16(high);
            first.store(out);
            second.store(&mut out[4..]);
        }
    }
    scalar::colour(matrix, [&luma[done..], &cb[done..], &cr[done..]], rest);
}

pub fn luma<V: Vector, const N: usize>(weights: LumaWeights, pixels: &[[u8; N]], out: &mut [u8]) {
    let ((runs, last_pixels), (outs, rest)) = (pixels.as_chunks(), out.as_chunks_mut::<16>());
    for (run, out) in runs.iter().zip(outs) {
        let [first, second] = V::weigh8(run, weights.0);
        first.rounded_narrow16::<7>(second).store(out);
    }
    scalar::luma(weights, last_pixels, rest);
}
