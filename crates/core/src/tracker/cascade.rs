//! Tracking with the default model: follow each known face, sweep a share of the frame for
//! newcomers, then match what was found to the tracks.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::cut::CutDetector;
use super::motion::Motion;
use super::sweep::{Sweep, is_on_body, is_within_face};
use super::track::{CLEAR_MARGIN, TRACK_PRIOR, Track};
use crate::face::Face;
use crate::pose::Pose;
use crate::scorer::Cells;
use crate::search::cascade::{CascadeSearch, RECTANGLES_AT_ONCE};
use crate::search::context::SearchContext;
use crate::search::detection::{Detection, RESERVED_FACES};
use crate::search::grid::cells_near;
use crate::search::space::Space;

/// Assumed between frames whose times do not advance.
const USUAL_DT: f32 = 1.0 / 30.0;
/// How much lower the refiners' thresholds are near a track.
const LENIENCY: f32 = 1.5;
/// A newcomer or a faint face within this many sizes of a surer face is taken for its chin, neck or hair, unless it is sure itself.
const NEIGHBOURHOOD: f32 = 1.0;
const SURE_MARGIN: f32 = 3.5;
/// A faint face is not believed within this many sizes of the frame's edge.
const EDGE: f32 = 0.2;

/// How a frame follows on the last.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Continuity {
    /// It is the first, or the first of its size.
    Start,
    Cut,
    Continuous,
}

#[derive(Debug)]
pub(super) struct CascadeTracker {
    tracks: Vec<Track>,
    last_id: u64,
    last_time: f64,
    space: Option<Space>,
    /// Whether the last frame was the first of a shot.
    pub is_new_shot: bool,
    motion: Motion,
    cuts: CutDetector,
    sweep: Sweep,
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
            is_new_shot: false,
            motion: Motion::default(),
            cuts: CutDetector::default(),
            sweep: Sweep::default(),
            search: CascadeSearch::default(),
            rng: Pcg32::seed_from_u64(seed),
            matches: Vec::with_capacity(RESERVED_FACES),
            claimed: Vec::with_capacity(RESERVED_FACES),
        }
    }

    /// The stages for a frame, in order.
    pub fn track(&mut self, context: &mut SearchContext<'_>, smoothing: f32, time: f64) {
        let continuity = self.advance(context, time);
        self.is_new_shot = continuity != Continuity::Continuous;
        self.search.verified.detections.clear();
        self.follow_tracks(context);
        self.look_for_newcomers(context, continuity);
        self.associate(context, smoothing);
        self.start_tracks(context.threshold, continuity);
    }

    /// Moves the clock on, and ends the tracks that are over.
    fn advance(&mut self, context: &SearchContext<'_>, time: f64) -> Continuity {
        let dt =
            Some((time - self.last_time) as f32).filter(|dt| *dt >= 1e-4).map_or(USUAL_DT, |dt| dt.min(1e3));
        self.last_time = time;
        let is_start = self.space.replace(context.space) != Some(context.space);
        if is_start {
            // A thorough search must not let the smallest face slip between the places that are watched.
            let widest_pitch = if context.is_thorough { context.space.size[0] / 3.0 } else { f32::MAX };
            self.motion.restart(context.frame.image(), widest_pitch as usize);
            self.cuts.restart();
        }
        self.motion.update(context.frame.backend(), context.frame.image());
        if self.cuts.is_cut(self.motion.levels()) || is_start {
            self.tracks.clear();
            self.sweep.restart(context, &mut self.rng);
            return if is_start { Continuity::Start } else { Continuity::Cut };
        }
        self.tracks.iter_mut().for_each(|track| track.advance(dt));
        self.tracks.retain(|track| !track.is_over(&context.space));
        self.sweep.advance(context, dt, &mut self.rng);
        Continuity::Continuous
    }

    /// For a frame that is too small to search. The next that is not begins a shot.
    pub fn end_shot(&mut self) {
        self.tracks.clear();
        self.is_new_shot = self.space.take().is_some();
    }

    pub fn faces(&self) -> impl Iterator<Item = Face> + '_ {
        self.tracks.iter().filter(|track| track.id.is_some()).filter_map(Track::face)
    }

    pub fn unconfirmed(&self) -> impl Iterator<Item = Face> + '_ {
        self.tracks.iter().filter(|track| track.id.is_none()).filter_map(Track::face)
    }

    pub fn unreported(&self) -> impl Iterator<Item = Pose> + '_ {
        self.tracks.iter().filter(|track| !track.in_view || track.id.is_none()).map(Track::likely_pose)
    }

    /// The verifier looks where each track is expected. Only if it is in doubt does a warm swarm fly.
    fn follow_tracks(&mut self, context: &mut SearchContext<'_>) {
        let (threshold, lowered) = (context.threshold, context.threshold - TRACK_PRIOR);
        // Faces in view go first, so that a hidden face's swarm does not settle for its neighbour.
        for in_view in [true, false] {
            for track in self.tracks.iter().filter(|track| track.in_view == in_view) {
                let pose = if in_view { track.expected() } else { track.likely_pose() };
                let reuse = |log_odds| track.reuse_opinion(log_odds, threshold);
                let found = self.search.verified.verify_reusing(context, pose, lowered, reuse);
                if in_view && found.is_some_and(|log_odds| log_odds >= threshold) {
                    continue;
                }
                if context.tuning.proposes_nearby && (found.is_none() || !in_view) {
                    let nearby = cells_near(context, &pose, track.search_radius());
                    self.search.propose(context, &[nearby], &mut self.rng);
                }
                let particles = (context.tuning.warm_particles as f32 * context.effort) as usize;
                self.search.add_particles(context, track.scatter(particles, Pcg32::from_rng(&mut self.rng)));
                self.search.refine(context, LENIENCY, &mut self.rng);
                self.search.verify(context, lowered, 1 + usize::from(!in_view));
            }
        }
    }

    fn look_for_newcomers(&mut self, context: &mut SearchContext<'_>, continuity: Continuity) {
        let (known, is_thorough) = (&self.search.verified.detections, context.is_thorough);
        let due = self.sweep.take_due(&self.motion, |cell| {
            let is_explained = if is_thorough { is_within_face } else { is_on_body };
            known.iter().any(|face| face.log_odds > 0.0 && is_explained(&face.pose, cell))
        });
        for rectangles in due.chunks(RECTANGLES_AT_ONCE) {
            self.search.propose(context, rectangles, &mut self.rng);
            self.search.refine(context, 0.0, &mut self.rng);
        }
        let cells = due.iter().map(Cells::len).sum();
        if continuity == Continuity::Continuous {
            // A thorough search gives each look-alike a chance in every frame.
            let threshold = if is_thorough { context.clear_threshold() } else { context.threshold };
            return self.search.verify(context, threshold, context.verifier_budget(cells, 1));
        }
        // The first frame of a shot is searched like a still, since its faces are reported at once.
        self.search.verify(context, context.threshold, context.verifier_budget(cells, 2));
        self.search.finish(context);
    }

    /// Pairs detections with tracks, best fit first.
    fn associate(&mut self, &SearchContext { threshold, space, .. }: &SearchContext<'_>, smoothing: f32) {
        let detections = &self.search.verified.detections;
        // A face that passes behind another, or out of the frame, must not leave its track on hair or on the edge.
        let is_credible = |detection: &Detection| {
            let Pose { cx, cy, size, .. } = detection.pose;
            let from_edge = (cx - space.x[0]).min(space.x[1] - cx).min(cy - space.y[0]).min(space.y[1] - cy);
            detection.log_odds >= threshold
                || (from_edge > EDGE * size && !is_beside(detection, detections, threshold + SURE_MARGIN))
        };
        self.matches.clear();
        for (t, track) in self.tracks.iter_mut().enumerate() {
            let fits = detections
                .iter()
                .enumerate()
                .filter_map(|(f, detection)| Some((track.association_cost(detection, threshold)?, t, f)))
                .filter(|&(_, _, f)| is_credible(&detections[f]));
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
    }

    /// Detections that no track claimed start new ones, which later frames must confirm unless a shot begins.
    fn start_tracks(&mut self, threshold: f32, continuity: Continuity) {
        let detections = &self.search.verified.detections;
        for (detection, _) in detections.iter().zip(&self.claimed).filter(|&(_, claimed)| !claimed) {
            let margin = detection.log_odds - threshold;
            if margin < 0.0 || (margin < SURE_MARGIN && is_beside(detection, detections, detection.log_odds))
            {
                continue;
            }
            let mut track = Track::new(detection, threshold);
            if continuity == Continuity::Start || (continuity == Continuity::Cut && margin >= CLEAR_MARGIN) {
                self.last_id += 1;
                track.id = Some(self.last_id);
            }
            self.tracks.push(track);
        }
    }
}

/// Whether it is in the neighbourhood of one of `others` that has more than these `log_odds`.
fn is_beside(detection: &Detection, others: &[Detection], log_odds: f32) -> bool {
    others.iter().any(|other| {
        other.log_odds > log_odds && other.pose.distance(&detection.pose) < NEIGHBOURHOOD * other.pose.size
    })
}
