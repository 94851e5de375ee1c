//! One face over time: where it is expected, and whether it is confirmed, hidden or gone.

use rand::Rng;

use super::smoothing::Smoother;
use crate::face::Face;
use crate::model::thumbnail::Thumbnail;
use crate::pose::{Pose, wrap_degrees};
use crate::search::detection::Detection;
use crate::search::space::Space;
use crate::search::swarm::Tolerance;

/// Log odds that a face gains from being where a track expects one.
pub(super) const TRACK_PRIOR: f32 = 7.0;
/// Seconds for which a hidden face keeps its id.
const MAX_HIDDEN_SECONDS: f32 = 1.6;
/// The prior alone holds a track only for a period of grace, lest it stay on a wall after its face has gone.
/// These are the seconds of grace that a second of clear observations earns, and the most that it can have.
const GRACE_RATE: f32 = 2.0;
const MAX_GRACE_SECONDS: f32 = 4.0;
/// How like the face's usual thumbnail, or its latest, a faint observation must be.
const MIN_CORRELATION: f32 = 0.5;
/// How far faint observations may lead a track from its anchor. Step by step they would walk it onto a hat.
const MAX_DRIFT: Tolerance = Tolerance { distance: 1.5, ratio: 1.25, degrees: 30.0 };
/// Video gives a look-alike many chances to pass, so a newcomer must beat the threshold by this much on average.
pub(super) const CLEAR_MARGIN: f32 = 1.5;
/// What a newcomer's observations must add up to beyond that, and the most that one may add.
const CONFIRMING_EVIDENCE: f32 = 3.0;
const MAX_EVIDENCE_PER_FRAME: f32 = 2.0;
/// Seconds for which a second opinion stands. It costs as much as the rest of a frame, and changes slowly.
const OPINION_SECONDS: f32 = 0.4;
/// The share of each surprise that goes into the velocity.
const RESPONSE: f32 = 0.5;

#[derive(Debug, Clone, Copy)]
pub(super) struct Track {
    /// `None` until it is confirmed.
    pub id: Option<u64>,
    /// As last seen, unsmoothed.
    last: Pose,
    /// As last seen clearly.
    anchor: Pose,
    /// Per second: x, y and degrees.
    velocity: [f32; 3],
    observations: u32,
    /// Seconds since it was seen.
    unseen: f32,
    grace: f32,
    pub in_view: bool,
    evidence: f32,
    /// What the last second opinion added to the verifier's log odds, and the seconds since.
    adjustment: f32,
    adjustment_age: f32,
    thumbnail: Thumbnail,
    smoother: Smoother,
    shown: Detection,
}

impl Track {
    /// `threshold` is the log odds that a stranger must reach.
    pub fn new(detection: &Detection, threshold: f32) -> Self {
        Self {
            id: None,
            last: detection.pose,
            anchor: detection.pose,
            velocity: [0.0; 3],
            observations: 1,
            unseen: 0.0,
            grace: 0.0,
            in_view: true,
            evidence: evidence_from(detection, threshold).max(0.0),
            adjustment: 0.0,
            adjustment_age: f32::INFINITY,
            thumbnail: detection.thumbnail,
            smoother: Smoother::new(detection.pose),
            shown: *detection,
        }
    }

    pub fn advance(&mut self, dt: f32) {
        self.unseen += dt;
        self.adjustment_age += dt;
        self.grace = (self.grace - dt).max(0.0);
    }

    /// Where it would be had it kept its speed for a `share` of the time since it was seen.
    fn coasted(&self, share: f32) -> Pose {
        let ([vx, vy, spin], time) = (self.velocity, share * self.unseen);
        let roll = wrap_degrees(self.last.roll + spin * time.min(0.2));
        Pose { cx: self.last.cx + vx * time, cy: self.last.cy + vy * time, size: self.last.size, roll }
    }

    pub fn expected(&self) -> Pose {
        self.coasted(1.0)
    }

    /// Where a hidden face most likely is: few keep their speed for long.
    pub fn likely_pose(&self) -> Pose {
        if self.in_view { self.last } else { self.coasted((0.2 / self.unseen).min(1.0)) }
    }

    /// How far from its path the face may have strayed, in sizes.
    pub fn search_radius(&self) -> f32 {
        0.55 + 2.0 * self.unseen.min(0.75)
    }

    /// Starting places for a warm swarm: the expected and last poses, then others along the path between.
    pub fn scatter(&self, count: usize, mut rng: impl Rng) -> impl Iterator<Item = Pose> {
        let strays = (2..count).map(move |_| {
            let pose = self.coasted(rng.random::<f32>().sqrt());
            let reach = 0.7 * self.search_radius() * pose.size * rng.random_range(0.3..1.0);
            let mut off = |by: f32| by * rng.random_range(-1.0..1.0);
            Pose {
                cx: pose.cx + off(reach),
                cy: pose.cy + off(reach),
                size: pose.size * libm::expf(off(0.2)),
                roll: pose.roll + off(20.0),
            }
        });
        [self.expected(), self.last].into_iter().chain(strays)
    }

    /// The verifier's `log_odds` as its last second opinion would adjust them, if it is a clear face with and without.
    pub fn reuse_opinion(&self, log_odds: f32, threshold: f32) -> Option<f32> {
        let adjusted = log_odds + self.adjustment;
        let stands = self.id.is_some() && self.in_view && self.adjustment_age < OPINION_SECONDS;
        (stands && log_odds >= threshold && adjusted >= threshold + CLEAR_MARGIN).then_some(adjusted)
    }

    /// How badly `detection` fits this track, unless it cannot be this face at all.
    pub fn association_cost(&self, detection: &Detection, threshold: f32) -> Option<f32> {
        let pose = &detection.pose;
        // Most pairs in a crowd are far apart, and this settles them cheaply.
        let reach = (self.velocity[0].abs() + self.velocity[1].abs()) * self.unseen
            + self.search_radius() * self.last.size;
        if (pose.cx - self.last.cx).abs().max((pose.cy - self.last.cy).abs()) > reach {
            return None;
        }
        let off = |share: f32| self.coasted(share).distance(pose) / self.last.size;
        let strayed = [0.0, 0.25, 0.5, 0.75, 1.0].map(off).into_iter().fold(f32::MAX, f32::min);
        let growth = libm::logf(pose.size / self.last.size).abs();
        let turn = wrap_degrees(pose.roll - self.expected().roll).abs();
        let margin = detection.log_odds - threshold;
        let possible = if margin >= CLEAR_MARGIN || (margin >= 0.0 && self.id.is_none()) {
            strayed < self.search_radius() && growth < 0.6
        } else {
            // A faint face is believed only just where a confirmed one should be, and if it looks the part.
            let likeness = self
                .thumbnail
                .correlation(&detection.thumbnail)
                .max(self.shown.thumbnail.correlation(&detection.thumbnail));
            let has_standing = self.id.is_some() && (margin >= 0.0 || self.grace > 0.0);
            has_standing
                && strayed < 0.35
                && MAX_DRIFT.matches(&self.anchor, pose)
                && likeness > MIN_CORRELATION
        };
        let strangeness = 1.0 - self.thumbnail.correlation(&detection.thumbnail);
        let standing = if self.id.is_none() {
            1.0
        } else if self.in_view {
            0.0
        } else {
            0.2
        };
        possible
            .then_some(0.5 * (strayed + off(1.0).min(1.0)) + growth + turn / 180.0 + strangeness + standing)
    }

    pub fn see(&mut self, detection: &Detection, threshold: f32, smoothing: f32) {
        let (pose, dt) = (detection.pose, self.unseen);
        let moved =
            [pose.cx - self.last.cx, pose.cy - self.last.cy, wrap_degrees(pose.roll - self.last.roll)];
        let sure = detection.log_odds >= threshold;
        // A faint face's pose is noisy, and would send the next prediction astray.
        let response = if self.observations == 1 {
            1.0
        } else if sure {
            RESPONSE
        } else {
            0.3 * RESPONSE
        };
        for (velocity, moved) in self.velocity.iter_mut().zip(moved) {
            *velocity += response * (moved / dt - *velocity);
        }
        self.shown.pose = self.smoother.update(pose, dt, smoothing);
        for (shown, &seen) in
            self.shown.landmarks.as_flattened_mut().iter_mut().zip(detection.landmarks.as_flattened())
        {
            *shown = self.smoother.follow(*shown, seen);
        }
        let directions = self.shown.direction.zip(detection.direction);
        self.shown.direction = directions
            .map(|(shown, seen)| [0, 1].map(|angle| self.smoother.follow(shown[angle], seen[angle])));
        (self.shown.log_odds, self.shown.thumbnail) = (detection.log_odds, detection.thumbnail);
        if let Some(adjustment) = detection.adjustment {
            (self.adjustment, self.adjustment_age) = (adjustment, 0.0);
        }
        if detection.log_odds >= threshold + CLEAR_MARGIN {
            self.grace = (self.grace + (1.0 + GRACE_RATE) * dt.min(0.2)).min(MAX_GRACE_SECONDS);
            self.anchor = pose;
            self.thumbnail.move_towards(&detection.thumbnail, 0.1);
        }
        self.evidence = (self.evidence + evidence_from(detection, threshold)).clamp(0.0, CONFIRMING_EVIDENCE);
        (self.last, self.unseen, self.observations) = (pose, 0.0, self.observations.saturating_add(1));
    }

    pub fn is_confirmed(&self) -> bool {
        self.evidence >= CONFIRMING_EVIDENCE
    }

    pub fn is_over(&self, space: &Space) -> bool {
        let (expected, near) = (self.expected(), self.likely_pose());
        let outside = |pose: &Pose| pose.distance(&space.confine(*pose)) / pose.size;
        let has_left = outside(&near) > 0.0 && outside(&expected) > 1.0;
        !self.in_view && (self.id.is_none() || self.unseen > MAX_HIDDEN_SECONDS || has_left)
    }

    /// If it is in view.
    pub fn face(&self) -> Option<Face> {
        self.in_view.then(|| self.shown.face(self.id))
    }
}

fn evidence_from(detection: &Detection, threshold: f32) -> f32 {
    (detection.log_odds - threshold - CLEAR_MARGIN).min(MAX_EVIDENCE_PER_FRAME)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_opinion_stands_briefly_and_only_for_a_confirmed_face_that_is_still_clear() {
        let detection = Detection {
            pose: Pose { cx: 50.0, cy: 50.0, size: 40.0, roll: 0.0 },
            log_odds: 4.0,
            adjustment: Some(1.0),
            landmarks: Default::default(),
            direction: None,
            thumbnail: Thumbnail::default(),
        };
        let mut track = Track::new(&detection, 1.0);
        track.advance(0.1);
        track.see(&detection, 1.0, 1.0);
        assert_eq!(track.reuse_opinion(3.0, 1.0), None);
        track.id = Some(1);
        assert_eq!(
            [3.0, 1.5, 1.0].map(|log_odds| track.reuse_opinion(log_odds, 1.0)),
            [Some(4.0), Some(2.5), None]
        );
        track.advance(OPINION_SECONDS);
        track.see(&Detection { adjustment: None, ..detection }, 1.0, 1.0);
        assert_eq!(track.reuse_opinion(3.0, 1.0), None);
    }
}
