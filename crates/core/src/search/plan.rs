//! The guided search's settings, gathered so that the ablation can vary them.

use super::swarm::{Flight, Nearness};

/// How the guided swarm spends its budget. Not part of the library's interface.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub struct Plan {
    /// Between the smallest seeds at effort 1, in face sizes.
    pub spacing: f32,
    /// What each larger layer of seeds multiplies the spacing by. Large faces matter most and cost least.
    pub crowding: f32,
    /// How many times the scout looks, between the glance and the sieve.
    pub steps: usize,
    /// How readily a particle that is unsure which way is up sends a twin the other way.
    pub doubt: f32,
    /// Added to the model's bars for flying on: after the glance, the scout and the sieve.
    pub bars: [f32; 3],
    /// Seeds for each lead that the judge may turn down.
    pub seeds_per_lead: f32,
    /// The moves after the glance and the scout. The sieve's follow the hint alone.
    pub flight: Flight,
    /// Whether a steady track skips its swarm and goes straight to the judge.
    pub shortcut: bool,
    /// Particles in a track's swarm at effort 1.
    pub warm_particles: usize,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            spacing: 0.5,
            crowding: 0.85,
            steps: 1,
            doubt: 1.6,
            bars: [0.0; 3],
            seeds_per_lead: 150.0,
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
    /// How many leads from this many seeds the judge looks at.
    pub(crate) fn leads(&self, seeds: usize) -> usize {
        (seeds as f32 / self.seeds_per_lead).ceil() as usize
    }
}
