//! The published detector's search of a frame, for one face: its swarm starts at the last global best.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::face::Face;
use crate::pose::Pose;
use crate::search::published::{PublishedSearch, SvmContext, accept, better, is_sure};
use crate::search::swarm::Best;

/// A warm swarm would stay on a phantom for ever, so on each frame scattered ones challenge it:
/// one while it is sure, and this many while it is not.
const CHALLENGES_IN_DOUBT: usize = 4;
/// The margin by which a challenger must win, which keeps the box from hopping between equals.
const SWITCH_MARGIN: f32 = 0.4;

#[derive(Debug)]
pub(super) struct PaperLocator {
    search: PublishedSearch,
    rng: Pcg32,
}

impl PaperLocator {
    pub fn new(seed: u64) -> Self {
        Self { search: PublishedSearch::default(), rng: Pcg32::seed_from_u64(seed) }
    }

    pub fn search(
        &mut self,
        context: &mut SvmContext<'_>,
        last: Option<Pose>,
        effort: f32,
        threshold: f32,
    ) -> Option<Face> {
        let warm = last.map(|last| self.search.warm(context, last, &mut self.rng));
        let best = match warm.filter(|&best| accept(best, threshold).is_some()) {
            Some(held) => self.challenge(context, held),
            None => self.search.cold(context, effort, threshold, &mut self.rng),
        };
        accept(best, threshold)
    }

    fn challenge(&mut self, context: &mut SvmContext<'_>, held: Best) -> Best {
        let rounds = if is_sure(held.score) { 1 } else { CHALLENGES_IN_DOUBT };
        let rival = (0..rounds).map(|_| self.search.scattered(context, &mut self.rng)).fold(held, better);
        if rival.score > held.score + SWITCH_MARGIN { rival } else { held }
    }
}
