//! The published detector's histogram equalisation.

use super::vector::Vector;
use crate::kernels::patch::{COUNT_BITS, weighted_histogram};

pub fn equalised_dot<V: Vector>(patch: &[i16], weights: &[i16]) -> i32 {
    let places = |lanes: [u8; 4]| V::load(&lanes.map(|lane| [0, 1, 2, 3].map(|byte| 4 * lane + byte)));
    // Lane 4 is past the last, and so reads as zero.
    let [by_one, by_two, last] = [[4, 0, 1, 2], [4, 4, 0, 1], [3; 4]].map(places);
    let (mut darker, mut dots) = (V::splat32(0), V::splat32(0));
    for bins in weighted_histogram(patch, weights).as_chunks::<4>().0 {
        let bins = V::load(bins);
        let counts = bins.and(V::splat32((1 << COUNT_BITS) - 1));
        let pairs = counts.add32(counts.pick8(by_one));
        let running = pairs.add32(pairs.pick8(by_two));
        let ranks = darker.add32(running).add32(darker.add32(running.pick8(by_one)));
        dots = dots.add32(ranks.mul32(bins.shr32(COUNT_BITS)));
        darker = darker.add32(running.pick8(last));
    }
    dots.total32()
}
