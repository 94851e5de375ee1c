//! Tracking with the default model: follow each known face, scout a share of the frame for
//! newcomers, then match what was found to the tracks.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::motion::Motion;
use super::track::{FAMILIARITY, Track};
use crate::search::guided::{Ground, GuidedSearch, ROOM};
use crate::search::seeds::Seeds;
use crate::search::space::Space;
use crate::{Face, Pose, Settings};

/// Scouting covers the whole frame within this many frames, and within this many seconds.
const SWEEP_FRAMES: f32 = 6.0;
const SWEEP_SECONDS: f32 = 0.3;
/// Where nothing has changed for two sweeps, only a share of the seeds fly, to catch what those missed.
const STIRRED_FRAMES: u16 = 12;
const STILL_SHARE: f32 = 0.15;
/// Assumed between frames whose times do not advance.
const USUAL_DT: f32 = 1.0 / 30.0;
/// How much lower the scouts' bars are near a track.
const LENIENCY: f32 = 2.5;

#[derive(Debug)]
pub(super) struct GuidedTracker {
    tracks: Vec<Track>,
    last_id: u64,
    last_time: f64,
    /// The space that `seeds` were spread over, and how many of them this sweep has flown.
    space: Option<Space>,
    seeds: Seeds,
    swept: usize,
    motion: Motion,
    search: GuidedSearch,
    rng: Pcg32,
    /// Misfit, track and finding of each possible match.
    matches: Vec<(f32, usize, usize)>,
    claimed: Vec<bool>,
}

impl GuidedTracker {
    pub fn new(seed: u64) -> Self {
        Self {
            tracks: Vec::with_capacity(ROOM),
            last_id: 0,
            last_time: f64::NAN,
            space: None,
            seeds: Seeds::default(),
            swept: 0,
            motion: Motion::default(),
            search: GuidedSearch::default(),
            rng: Pcg32::seed_from_u64(seed),
            matches: Vec::with_capacity(ROOM),
            claimed: Vec::with_capacity(ROOM),
        }
    }

    /// `bar` is the log odds of the threshold.
    pub fn track(&mut self, ground: &mut Ground<'_>, settings: &Settings, bar: f32, time: f64) {
        let dt =
            Some((time - self.last_time) as f32).filter(|dt| *dt >= 1e-4).map_or(USUAL_DT, |dt| dt.min(1e3));
        self.last_time = time;
        let is_new_scene = self.space.replace(ground.space) != Some(ground.space);
        if is_new_scene {
            self.end_tracks();
            self.swept = usize::MAX;
            self.motion.restart(ground.scene.frame());
        }
        self.motion.update(ground.scene.frame());
        self.tracks.iter_mut().for_each(|track| track.advance(dt));
        self.tracks.retain(|track| !track.is_over(&ground.space));
        self.search.clear();
        self.follow(ground, settings.effort, bar);
        let share = if is_new_scene { 1.0 } else { (dt / SWEEP_SECONDS).clamp(1.0 / SWEEP_FRAMES, 1.0) };
        self.scout(ground, settings.effort, bar, share);
        self.assign(bar, settings.smoothing);
    }

    pub fn end_tracks(&mut self) {
        self.tracks.clear();
    }

    pub fn faces(&self) -> impl Iterator<Item = Face> + '_ {
        self.tracks.iter().filter_map(Track::face)
    }

    pub fn unreported(&self) -> impl Iterator<Item = Pose> + '_ {
        self.tracks.iter().filter(|track| !track.in_view || track.id.is_none()).map(Track::whereabouts)
    }

    fn follow(&mut self, ground: &mut Ground<'_>, effort: f32, bar: f32) {
        // Faces in view go first, so that a hidden face's swarm does not settle for its neighbour.
        for in_view in [true, false] {
            for track in self.tracks.iter().filter(|track| track.in_view == in_view) {
                if ground.plan.shortcut {
                    let found = self.search.examine(
                        ground,
                        if in_view { track.expected() } else { track.whereabouts() },
                        bar - FAMILIARITY,
                    );
                    if in_view && found.is_some_and(|log_odds| log_odds >= bar) {
                        continue;
                    }
                }
                let particles = ground.plan.warm_particles as f32 * effort * if in_view { 1.0 } else { 2.0 };
                let starts = track.scatter(particles as usize, Pcg32::from_rng(&mut self.rng));
                self.search.probe(ground, starts, LENIENCY, &mut self.rng);
                self.search.settle(ground, bar - FAMILIARITY, 1 + usize::from(!in_view));
            }
        }
    }

    fn scout(&mut self, ground: &mut Ground<'_>, effort: f32, bar: f32, share: f32) {
        if self.swept >= self.seeds.len() {
            self.seeds.spread(&ground.space, ground.plan, effort, &mut self.rng);
            self.swept = 0;
        }
        let first = self.swept;
        self.swept = self.seeds.len().min(first + (share * self.seeds.len() as f32).ceil() as usize);
        let mut lottery = Pcg32::from_rng(&mut self.rng);
        let is_due = |seed: &Pose| {
            self.motion.has_stirred(seed, STIRRED_FRAMES) || lottery.random::<f32>() < STILL_SHARE
        };
        self.search.sweep(
            ground,
            self.seeds.poses(first..self.swept).filter(is_due),
            f32::INFINITY,
            &mut self.rng,
        );
        self.search.settle(ground, bar, ground.plan.leads(self.swept - first));
    }

    /// Pairs findings with tracks, best fit first. Sure findings left over start new tracks.
    fn assign(&mut self, bar: f32, smoothing: f32) {
        let findings = &self.search.findings;
        self.matches.clear();
        for (t, track) in self.tracks.iter_mut().enumerate() {
            let fits = findings
                .iter()
                .enumerate()
                .filter_map(|(f, finding)| Some((track.misfit(finding, bar)?, t, f)));
            self.matches.extend(fits);
            track.in_view = false;
        }
        self.matches.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.claimed.clear();
        self.claimed.resize(findings.len(), false);
        for &(_, t, f) in &self.matches {
            let track = &mut self.tracks[t];
            if !track.in_view && !self.claimed[f] {
                (track.in_view, self.claimed[f]) = (true, true);
                track.see(&findings[f], bar, smoothing);
                if track.id.is_none() && track.is_proven() {
                    self.last_id += 1;
                    track.id = Some(self.last_id);
                }
            }
        }
        let strangers = findings
            .iter()
            .zip(&self.claimed)
            .filter(|&(finding, claimed)| !claimed && finding.log_odds >= bar);
        self.tracks.extend(strangers.map(|(finding, _)| Track::new(finding, bar)));
    }
}
