//! Tracking with the default model: follow each known face, sweep a share of the frame for
//! newcomers, then match what was found to the tracks.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::motion::Motion;
use super::track::{TRACK_PRIOR, Track};
use crate::face::Face;
use crate::pose::Pose;
use crate::search::cascade::{CascadeSearch, MAX_PARTICLES};
use crate::search::context::SearchContext;
use crate::search::detection::RESERVED_FACES;
use crate::search::seeds::Seeds;
use crate::search::space::Space;

/// A sweep for newcomers covers the whole frame within this many frames, and within this many seconds.
const SWEEP_FRAMES: f32 = 6.0;
const SWEEP_SECONDS: f32 = 0.3;
/// Where nothing has changed for two sweeps, only a share of the seeds fly, to catch what those missed.
const CHANGED_FRAMES: u16 = 12;
const STILL_SHARE: f32 = 0.15;
/// Assumed between frames whose times do not advance.
const USUAL_DT: f32 = 1.0 / 30.0;
/// How much lower the refiners' thresholds are near a track.
const LENIENCY: f32 = 2.5;

#[derive(Debug)]
pub(super) struct CascadeTracker {
    tracks: Vec<Track>,
    last_id: u64,
    last_time: f64,
    /// The space that `seeds` were spread over, and how many of them this sweep has flown.
    space: Option<Space>,
    seeds: Seeds,
    swept: usize,
    motion: Motion,
    search: CascadeSearch,
    rng: Pcg32,
    /// Cost, track and detection of each possible match.
    matches: Vec<(f32, usize, usize)>,
    claimed: Vec<bool>,
}

impl CascadeTracker {
    pub fn new(seed: u64) -> Self {
        Self {
            tracks: Vec::with_capacity(RESERVED_FACES),
            last_id: 0,
            last_time: f64::NAN,
            space: None,
            seeds: Seeds::default(),
            swept: 0,
            motion: Motion::default(),
            search: CascadeSearch::default(),
            rng: Pcg32::seed_from_u64(seed),
            matches: Vec::with_capacity(RESERVED_FACES),
            claimed: Vec::with_capacity(RESERVED_FACES),
        }
    }

    /// The stages for a frame, in order.
    pub fn track(&mut self, context: &mut SearchContext<'_>, smoothing: f32, time: f64) {
        let sweep_share = self.advance(context, time);
        self.search.detections.clear();
        self.follow_tracks(context);
        self.look_for_newcomers(context, sweep_share);
        self.associate(context.threshold, smoothing);
    }

    /// Moves the clock on and ends the tracks that are over. Returns the share of a sweep that is due.
    fn advance(&mut self, context: &SearchContext<'_>, time: f64) -> f32 {
        let dt =
            Some((time - self.last_time) as f32).filter(|dt| *dt >= 1e-4).map_or(USUAL_DT, |dt| dt.min(1e3));
        self.last_time = time;
        let is_new_scene = self.space.replace(context.space) != Some(context.space);
        if is_new_scene {
            self.end_tracks();
            self.swept = usize::MAX;
            self.motion.restart(context.frame.image());
        }
        self.motion.update(context.frame.backend(), context.frame.image());
        self.tracks.iter_mut().for_each(|track| track.advance(dt));
        self.tracks.retain(|track| !track.is_over(&context.space));
        if is_new_scene { 1.0 } else { (dt / SWEEP_SECONDS).clamp(1.0 / SWEEP_FRAMES, 1.0) }
    }

    pub fn end_tracks(&mut self) {
        self.tracks.clear();
    }

    pub fn faces(&self) -> impl Iterator<Item = Face> + '_ {
        self.tracks.iter().filter_map(Track::face)
    }

    pub fn unreported(&self) -> impl Iterator<Item = Pose> + '_ {
        self.tracks.iter().filter(|track| !track.in_view || track.id.is_none()).map(Track::likely_pose)
    }

    fn follow_tracks(&mut self, context: &mut SearchContext<'_>) {
        let lowered = context.threshold - TRACK_PRIOR;
        // Faces in view go first, so that a hidden face's swarm does not settle for its neighbour.
        for in_view in [true, false] {
            for track in self.tracks.iter().filter(|track| track.in_view == in_view) {
                if context.tuning.shortcut {
                    let pose = if in_view { track.expected() } else { track.likely_pose() };
                    let found = self.search.verify_at(context, pose, lowered);
                    if in_view && found.is_some_and(|log_odds| log_odds >= context.threshold) {
                        continue;
                    }
                }
                let particles =
                    context.tuning.warm_particles as f32 * context.effort * if in_view { 1.0 } else { 2.0 };
                self.search
                    .start_at(context, track.scatter(particles as usize, Pcg32::from_rng(&mut self.rng)));
                self.search.refine(context, LENIENCY, &mut self.rng);
                self.search.verify(context, lowered, 1 + usize::from(!in_view));
            }
        }
    }

    fn look_for_newcomers(&mut self, context: &mut SearchContext<'_>, share: f32) {
        if self.swept >= self.seeds.len() {
            self.seeds.spread(&context.space, context.tuning, context.effort, &mut self.rng);
            self.swept = 0;
        }
        let first = self.swept;
        self.swept = self.seeds.len().min(first + (share * self.seeds.len() as f32).ceil() as usize);
        let mut lottery = Pcg32::from_rng(&mut self.rng);
        let is_due = |seed: &Pose| {
            self.motion.has_changed(seed, CHANGED_FRAMES) || lottery.random::<f32>() < STILL_SHARE
        };
        let mut due = self.seeds.poses(first..self.swept).filter(is_due).peekable();
        while due.peek().is_some() {
            self.search.propose(context, due.by_ref().take(MAX_PARTICLES), f32::INFINITY, &mut self.rng);
            self.search.refine(context, 0.0, &mut self.rng);
        }
        self.search.verify(context, context.threshold, context.tuning.verifier_budget(self.swept - first));
    }

    /// Pairs detections with tracks, best fit first. Sure detections left over start new tracks.
    fn associate(&mut self, threshold: f32, smoothing: f32) {
        let detections = &self.search.detections;
        self.matches.clear();
        for (t, track) in self.tracks.iter_mut().enumerate() {
            let fits = detections
                .iter()
                .enumerate()
                .filter_map(|(f, detection)| Some((track.association_cost(detection, threshold)?, t, f)));
            self.matches.extend(fits);
            track.in_view = false;
        }
        self.matches.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.claimed.clear();
        self.claimed.resize(detections.len(), false);
        for &(_, t, f) in &self.matches {
            let track = &mut self.tracks[t];
            if !track.in_view && !self.claimed[f] {
                (track.in_view, self.claimed[f]) = (true, true);
                track.see(&detections[f], threshold, smoothing);
                if track.id.is_none() && track.is_confirmed() {
                    self.last_id += 1;
                    track.id = Some(self.last_id);
                }
            }
        }
        let strangers = detections
            .iter()
            .zip(&self.claimed)
            .filter(|&(detection, claimed)| !claimed && detection.log_odds >= threshold);
        self.tracks.extend(strangers.map(|(detection, _)| Track::new(detection, threshold)));
    }
}
