//! Following one face with the published detector: each frame's swarm starts at the last global best.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::smoothing::Smoother;
use crate::search::published::{PublishedSearch, SvmContext, accept, better, is_sure};
use crate::search::swarm::{Best, Tolerance};
use crate::{Face, Pose, Settings};

/// How long a lost face keeps its id, in seconds.
const MEMORY: f64 = 1.0;
/// A best this near the last one is the same face.
const SAME_FACE: Tolerance = Tolerance { distance: 0.75, ratio: 2.0, degrees: 180.0 };
/// A warm swarm would stay on a phantom for ever, so on each frame scattered ones challenge it:
/// one while it is sure, and this many while it is not.
const CHALLENGES_IN_DOUBT: usize = 4;
/// The margin by which a challenger must win, which keeps the box from hopping between equals.
const SWITCH_MARGIN: f32 = 0.4;

#[derive(Debug)]
pub(super) struct PaperTracker {
    search: PublishedSearch,
    rng: Pcg32,
    track: Option<Track>,
    last_id: u64,
}

#[derive(Debug, Clone, Copy)]
struct Track {
    /// As found, before smoothing.
    pose: Pose,
    smoother: Smoother,
    seen_at: f64,
    in_view: bool,
}

impl PaperTracker {
    pub fn new(seed: u64) -> Self {
        Self { search: PublishedSearch::default(), rng: Pcg32::seed_from_u64(seed), track: None, last_id: 0 }
    }

    pub fn track(
        &mut self,
        context: &mut SvmContext<'_>,
        settings: &Settings,
        threshold: f32,
        time: f64,
    ) -> Option<Face> {
        self.track = self.track.filter(|track| track.in_view || (time - track.seen_at).abs() <= MEMORY);
        let warm = self.track.map(|track| self.search.warm(context, track.pose, &mut self.rng));
        let best = match warm.filter(|&best| accept(best, threshold).is_some()) {
            Some(held) => self.challenge(context, held),
            None => self.search.cold(context, settings.effort, threshold, &mut self.rng),
        };
        let Some(face) = accept(best, threshold) else {
            self.track.iter_mut().for_each(|track| track.in_view = false);
            return None;
        };
        let (mut smoother, seen_at) =
            match self.track.filter(|track| SAME_FACE.matches(&track.pose, &face.pose)) {
                Some(track) => (track.smoother, track.seen_at),
                None => {
                    self.last_id += 1;
                    (Smoother::new(face.pose), time)
                }
            };
        let pose = smoother.update(face.pose, (time - seen_at) as f32, settings.smoothing);
        self.track = Some(Track { pose: face.pose, smoother, seen_at: time, in_view: true });
        Some(Face { pose, id: Some(self.last_id), ..face })
    }

    fn challenge(&mut self, context: &mut SvmContext<'_>, held: Best) -> Best {
        let rounds = if is_sure(held.score) { 1 } else { CHALLENGES_IN_DOUBT };
        let rival = (0..rounds).map(|_| self.search.scattered(context, &mut self.rng)).fold(held, better);
        if rival.score > held.score + SWITCH_MARGIN { rival } else { held }
    }

    /// Where the face was, if it is lost for the moment.
    pub fn hidden(&self) -> Option<Pose> {
        self.track.filter(|track| !track.in_view).map(|track| track.pose)
    }
}
