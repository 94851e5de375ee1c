//! Following one face with the published detector: each frame's swarm starts at the last global best.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::search::published::{Field, PublishedSearch, accept, better, is_sure};
use crate::search::swarm::Nearness;
use crate::{Face, Pose, Settings};

/// How long a lost face keeps its id, in seconds.
const MEMORY: f64 = 1.0;
/// A best this near the last one is the same face.
const SAME_FACE: Nearness = Nearness { distance: 0.75, ratio: 2.0, degrees: 180.0 };
/// A warm swarm would stay on a phantom for ever, so a scattered one challenges it: on every frame
/// while it is in doubt, and on one frame in this many when it is sure.
const CHALLENGE_PERIOD: u64 = 8;

#[derive(Debug)]
pub(super) struct PaperTracker {
    search: PublishedSearch,
    rng: Pcg32,
    frames: u64,
    track: Option<Track>,
    last_id: u64,
}

#[derive(Debug, Clone, Copy)]
struct Track {
    pose: Pose,
    seen_at: f64,
    in_view: bool,
}

impl PaperTracker {
    pub fn new(seed: u64) -> Self {
        Self {
            search: PublishedSearch::default(),
            rng: Pcg32::seed_from_u64(seed),
            frames: 0,
            track: None,
            last_id: 0,
        }
    }

    pub fn track(
        &mut self,
        field: &mut Field<'_>,
        settings: &Settings,
        threshold: f32,
        time: f64,
    ) -> Option<Face> {
        self.frames += 1;
        self.track = self.track.filter(|track| track.in_view || (time - track.seen_at).abs() <= MEMORY);
        let Self { search, rng, .. } = self;
        let warm = self.track.map(|track| search.warm(field, track.pose, rng));
        let best = match warm.filter(|&best| accept(best, threshold).is_some()) {
            Some(held) if is_sure(held.score) && !self.frames.is_multiple_of(CHALLENGE_PERIOD) => held,
            Some(held) => better(held, search.scattered(field, rng)),
            None => search.cold(field, settings.effort, threshold, rng),
        };
        let Some(face) = accept(best, threshold) else {
            self.track.iter_mut().for_each(|track| track.in_view = false);
            return None;
        };
        if !self.track.is_some_and(|track| SAME_FACE.holds(&track.pose, &face.pose)) {
            self.last_id += 1;
        }
        self.track = Some(Track { pose: face.pose, seen_at: time, in_view: true });
        Some(Face { id: Some(self.last_id), ..face })
    }

    /// Where the face was, if it is lost for the moment.
    pub fn hidden(&self) -> Option<Pose> {
        self.track.filter(|track| !track.in_view).map(|track| track.pose)
    }
}
