//! The default search's settings, gathered so that the ablation can vary them.

use super::swarm::{Tolerance, UpdateRule};

/// How the swarm spends its budget.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Tuning {
    /// Between the smallest seeds at effort 1, in face sizes.
    pub spacing: f32,
    /// What each larger layer of seeds multiplies the spacing by. Large faces matter most and cost least.
    pub crowding: f32,
    /// How readily a particle that is unsure which way is up sends a twin the other way.
    pub doubt: f32,
    /// Seeds for each candidate that the verifier may turn down.
    pub seeds_per_candidate: f32,
    /// How particles move, but for the last refiner's steps, which follow the hint alone.
    pub rule: UpdateRule,
    /// Whether a steady track skips its swarm and goes straight to the verifier.
    pub shortcut: bool,
    /// Particles in a track's swarm at effort 1.
    pub warm_particles: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            spacing: 0.5,
            crowding: 0.85,
            doubt: 1.6,
            seeds_per_candidate: 150.0,
            rule: UpdateRule {
                social: 0.2,
                niche: Some(Tolerance { distance: 0.3, ratio: 1.4, degrees: 60.0 }),
                ..UpdateRule::ALONG_HINT
            },
            shortcut: true,
            warm_particles: 10,
        }
    }
}

impl Tuning {
    /// How many candidates from this many seeds the verifier looks at.
    pub(crate) fn verifier_budget(&self, seeds: usize) -> usize {
        (seeds as f32 / self.seeds_per_candidate).ceil() as usize
    }
}
