//! The default search's settings, gathered so that the ablation can vary them.

use super::space::Space;
use super::swarm::{Tolerance, UpdateRule};

/// How the search spends its budget.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Tuning {
    /// The size of the first layer's cells over the smallest face, at effort 1.
    pub first_layer: f32,
    /// Each layer's size over the last's.
    pub layer_ratio: f32,
    /// How much lower the bars before the verifier are for each doubling of size. Large faces matter most and cost least.
    pub leniency_per_octave: f32,
    /// The most times that the last refiner looks at a particle.
    pub steps: usize,
    /// How particles move, but for their first and last steps, which follow the hint alone.
    pub rule: UpdateRule,
    /// Cells for each candidate that the verifier may turn down.
    pub cells_per_rejection: f32,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            first_layer: 1.2,
            layer_ratio: 1.8,
            leniency_per_octave: 0.75,
            steps: 4,
            rule: UpdateRule {
                social: 0.2,
                niche: Some(Tolerance { distance: 0.5, ratio: 1.5, degrees: 60.0 }),
                ..UpdateRule::ALONG_HINT
            },
            cells_per_rejection: 200.0,
        }
    }
}

impl Tuning {
    /// For a cell or particle of this size.
    pub fn leniency(&self, size: f32, space: &Space) -> f32 {
        self.leniency_per_octave * ((size / space.size[0]) as u32).clamp(1, 8).ilog2() as f32
    }
}
