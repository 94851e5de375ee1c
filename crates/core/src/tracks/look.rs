//! A head's look: a small colour patch of it and its surroundings, which is compared by normalised correlation.

use std::sync::LazyLock;

use crate::kernels::SAMPLE_BITS;
use crate::vector::dot;

/// Samples of luma along a side, which is this many face sizes long. There is a pair of chroma for each 2×2 of them.
pub(crate) const SIDE: usize = 16;
pub(crate) const SPAN: f32 = 2.3;
pub(super) const AREA: usize = SIDE * SIDE;
/// Steps of brightness, of warmth and of tint.
const STEPS: [i32; 3] = [12, 7, 3];
pub(super) const COLOURS: usize = (STEPS[0] * STEPS[1] * STEPS[2]) as usize;
/// The contrast of a sensor's noise, in grey levels. A patch with no more than that resembles nothing.
const NOISE: f32 = 2.0;
const UNIT: f32 = (1 << SAMPLE_BITS) as f32;

/// Where sample number `at` lies from the middle of the head, whose outline with its hair is a circle of radius 1.
pub(super) fn on_head(at: usize) -> [f32; 2] {
    let [x, y] = [at % SIDE, at / SIDE].map(|cell| SPAN * ((cell as f32 + 0.5) / SIDE as f32 - 0.5));
    [x / 0.68, (y + 0.17) / 0.8]
}

/// For each sample. They fall to nothing just outside the head.
static WEIGHTS: LazyLock<[f32; AREA]> =
    LazyLock::new(|| std::array::from_fn(on_head).map(|[x, y]| (1.0 - 0.6 * (x * x + y * y)).max(0.0)));

#[derive(Debug, Clone, Copy)]
pub(crate) struct Look {
    /// The luma less its mean, and then the chroma. Their length is 1 at most.
    values: [f32; AREA + AREA / 2],
    /// Which of the [`COLOURS`] each sample has.
    pub(super) colours: [u8; AREA],
}

impl Default for Look {
    fn default() -> Self {
        Self { values: [0.0; _], colours: [0; _] }
    }
}

impl Look {
    /// From a patch's samples. Chroma counts for `colour_weight` times as much as luma.
    pub fn new(luma: &[i16], chroma: &[[i16; 2]], colour_weight: f32) -> Self {
        let (weights, mut look) = (&*WEIGHTS, Self::default());
        let (tones, tints) = look.values.split_at_mut(AREA);
        tones.iter_mut().zip(luma).for_each(|(tone, &sample)| *tone = sample.into());
        for (colour, tone) in look.colours.iter_mut().zip(&*tones) {
            *colour = ((tone / (256.0 * UNIT)).sqrt() * STEPS[0] as f32) as u8;
        }
        let total = dot(weights, &[1.0; AREA]);
        let mean = dot(tones, weights) / total;
        for (block, (tint, pair)) in tints.as_chunks_mut().0.iter_mut().zip(chroma).enumerate() {
            let first = 2 * (block / (SIDE / 2) * SIDE + block % (SIDE / 2));
            let [cb, cr] = pair.map(f32::from);
            *tint = [cb, cr]
                .map(|sample| colour_weight * weights[first].midpoint(weights[first + SIDE + 1]) * sample);
            // Over the luma, so that the strength of the light plays no part.
            let scale = 1.0 / (tones[first] + 16.0 * UNIT);
            let warmth = ((9.0 * scale * (cr - cb) + 2.5) as i32).clamp(0, STEPS[1] - 1);
            let green = ((6.0 * scale * (cr + cb) + 1.5) as i32).clamp(0, STEPS[2] - 1);
            for at in [first, first + 1, first + SIDE, first + SIDE + 1] {
                look.colours[at] += (STEPS[0] * (warmth + STEPS[1] * green)) as u8;
            }
        }
        tones.iter_mut().zip(weights).for_each(|(tone, weight)| *tone = weight * (*tone - mean));
        look.normalise(total * (NOISE * UNIT) * (NOISE * UNIT));
        look
    }

    /// Near 1 for the same picture, in any light.
    pub fn correlation(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values)
    }

    /// Whether it has less contrast than a sensor's noise.
    pub fn is_flat(&self) -> bool {
        self.correlation(self) < 0.1
    }

    pub fn move_towards(&mut self, other: &Self, share: f32) {
        self.values.iter_mut().zip(&other.values).for_each(|(own, other)| *own += share * (other - *own));
        self.normalise(1e-6);
    }

    fn normalise(&mut self, floor: f32) {
        let factor = 1.0 / (self.correlation(self) + floor).sqrt();
        self.values.iter_mut().for_each(|value| *value *= factor);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_is_the_same_in_any_light_and_a_flat_patch_resembles_nothing() {
        let look =
            |level: fn(i16) -> i16| Look::new(&Vec::from_iter((0..256).map(level)), &[[0; 2]; 64], 1.0);
        let (bright, dim) = (look(|at| 100 + 60 * (at % 16)), look(|at| 20 + 20 * (at % 16)));
        let (other, flat) = (look(|at| 60 * (at / 16)), look(|at| 500 + at % 16 / 8));
        let [same, different, nothing] = [dim, other, flat].map(|look| look.correlation(&bright));
        assert!(same > 0.95 && different.abs() < 0.01 && nothing < 0.1, "{same} {different} {nothing}");
    }
}
