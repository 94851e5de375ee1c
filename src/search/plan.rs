//! The guided search's settings, gathered so that the ablation can vary them.

use super::swarm::{Flight, Nearness};

/// How the guided swarm spends its budget. Not part of the library's interface.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub struct Plan {
    /// Between seeds at effort 1, in face sizes.
    pub spacing: f32,
    /// How many times the scout looks, after the glance.
    pub steps: usize,
    /// Added to the model's bars for flying on: after the glance, and after the scout.
    pub bars: [f32; 2],
    /// How much the scout's bar rises with each step.
    pub rise: f32,
    /// Every move but the last, which follows the hint alone.
    pub flight: Flight,
    /// Whether a steady track skips its swarm and goes straight to the judge.
    pub shortcut: bool,
    /// Particles in a track's swarm at effort 1.
    pub warm_particles: usize,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            spacing: 0.45,
            steps: 2,
            bars: [0.0; 2],
            rise: 1.5,
            flight: Flight {
                social: 0.2,
                niche: Some(Nearness { distance: 0.3, ratio: 1.4, degrees: 60.0 }),
                ..Flight::ALONG_HINT
            },
            shortcut: true,
            warm_particles: 10,
        }
    }
}

impl Plan {
    /// The scout's score that earns a ruling from the judge.
    #[cfg(feature = "cli")]
    pub(crate) fn last_bar(&self) -> f32 {
        self.bars[1] + self.rise * (self.steps - 1) as f32
    }
}
