//! A linear SVM by dual coordinate descent (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

/// Training stops once no example's projected gradient is further than this from 0.
const TOLERANCE: f32 = 0.05;
const MAX_PASSES: usize = 2000;

/// One labelled point.
#[derive(Debug, Clone, Copy)]
pub(super) struct Example<'a> {
    pub features: &'a [f32],
    pub is_face: bool,
}

/// The plane `weights · features + bias = 0`, with faces on its positive side.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Plane {
    pub weights: Vec<f32>,
    pub bias: f32,
}

impl Plane {
    pub fn margin(&self, features: &[f32]) -> f32 {
        dot(&self.weights, features) + self.bias
    }

    /// The share of `examples` that lie on the wrong side.
    pub fn error(&self, examples: &[Example<'_>]) -> f64 {
        let wrong =
            examples.iter().filter(|example| (self.margin(example.features) > 0.0) != example.is_face);
        wrong.count() as f64 / examples.len() as f64
    }
}

/// Minimises `|w|²/2 + cost · Σ hinge loss`. The bias is the weight of one more feature that is always 1.
pub(super) fn fit(examples: &[Example<'_>], cost: f32) -> Plane {
    let mut plane = Plane { weights: vec![0.0; examples[0].features.len()], bias: 0.0 };
    let curvatures: Vec<f32> =
        examples.iter().map(|example| dot(example.features, example.features) + 1.0).collect();
    let mut multipliers = vec![0.0f32; examples.len()];
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut active: Vec<usize> = (0..examples.len()).collect();
    let mut last_violation = f32::INFINITY;
    for _ in 0..MAX_PASSES {
        let saw_all = active.len() == examples.len();
        let mut violation = 0.0f32;
        active.shuffle(&mut random);
        active.retain(|&index| {
            let Example { features, is_face } = examples[index];
            let sign = if is_face { 1.0 } else { -1.0 };
            let gradient = sign * plane.margin(features) - 1.0;
            let old = multipliers[index];
            if (old == 0.0 && gradient >= 0.0) || (old == cost && gradient <= 0.0) {
                // An example pressed hard against its bound is unlikely to leave it, so it sits out.
                return gradient.abs() <= last_violation;
            }
            violation = violation.max(gradient.abs());
            multipliers[index] = (old - gradient / curvatures[index]).clamp(0.0, cost);
            let step = sign * (multipliers[index] - old);
            plane.weights.iter_mut().zip(features).for_each(|(weight, feature)| *weight += step * feature);
            plane.bias += step;
            true
        });
        last_violation = violation;
        if violation <= TOLERANCE {
            if saw_all {
                break;
            }
            active = (0..examples.len()).collect();
            last_violation = f32::INFINITY;
        }
    }
    plane
}

/// Sums in independent lanes, which lets the compiler vectorise it.
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<16>(), right.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..16 {
            lanes[lane] += left[lane] * right[lane];
        }
    }
    lanes.iter().sum::<f32>() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    const POINTS: [([f32; 2], bool); 4] =
        [([3.0, 0.0], true), ([9.0, 4.0], true), ([1.0, 0.0], false), ([-5.0, 2.0], false)];

    fn examples() -> Vec<Example<'static>> {
        POINTS.iter().map(|(features, is_face)| Example { features, is_face: *is_face }).collect()
    }

    #[test]
    fn a_high_cost_finds_the_widest_margin() {
        // The nearest points are at x = 1 and x = 3, so the plane is x − 2 = 0.
        let plane = fit(&examples(), 100.0);
        assert!((plane.weights[0] - 1.0).abs() < 0.1 && plane.weights[1].abs() < 0.1, "{plane:?}");
        assert!((plane.bias + 2.0).abs() < 0.2, "{plane:?}");
        assert_eq!(plane.error(&examples()), 0.0);
    }

    #[test]
    fn a_tiny_cost_gives_the_difference_of_the_classes() {
        let plane = fit(&examples(), 1e-4);
        assert!(
            (plane.weights[0] - 16e-4).abs() < 1e-7 && (plane.weights[1] - 2e-4).abs() < 1e-7,
            "{plane:?}"
        );
    }
}
