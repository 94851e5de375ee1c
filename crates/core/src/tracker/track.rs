//! One face over time: where it is expected, and whether it is confirmed, hidden or gone.

use rand::Rng;

use super::smoothing::Smoother;
use crate::model::guided::Look;
use crate::pose::wrap_degrees;
use crate::search::guided::Finding;
use crate::search::space::Space;
use crate::search::swarm::Nearness;
use crate::{Face, Pose};

/// Log odds that a face gains from being where a track expects one.
pub(super) const FAMILIARITY: f32 = 4.0;
/// Seconds for which a hidden face keeps its id.
const PATIENCE: f32 = 1.6;
/// Familiarity alone holds a track only on credit, lest it stay on a wall after its face has gone.
/// These are the seconds of credit that a second of clear sightings earns, and the most that it can have.
const EARNINGS: f32 = 2.0;
const MOST_CREDIT: f32 = 4.0;
/// How like the face's usual look, or its latest, a faint sighting must be.
const LEAST_LIKENESS: f32 = 0.5;
/// How far faint sightings may lead a track from its anchor. Step by step they would walk it onto a hat.
const TETHER: Nearness = Nearness { distance: 1.5, ratio: 1.25, degrees: 30.0 };
/// Video gives a look-alike many chances to pass, so a newcomer must beat the bar by this much on average.
const CAUTION: f32 = 1.5;
/// What a newcomer's sightings must add up to beyond that, and the most that one may add.
const PROOF: f32 = 3.0;
const PROOF_PER_FRAME: f32 = 2.0;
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
    sightings: u32,
    /// Seconds since it was seen.
    unseen: f32,
    credit: f32,
    pub in_view: bool,
    proof: f32,
    look: Look,
    smoother: Smoother,
    shown: Finding,
}

impl Track {
    /// `bar` is the log odds that a stranger must reach.
    pub fn new(finding: &Finding, bar: f32) -> Self {
        Self {
            id: None,
            last: finding.pose,
            anchor: finding.pose,
            velocity: [0.0; 3],
            sightings: 1,
            unseen: 0.0,
            credit: 0.0,
            in_view: true,
            proof: proof_from(finding, bar).max(0.0),
            look: finding.look,
            smoother: Smoother::new(finding.pose),
            shown: *finding,
        }
    }

    pub fn advance(&mut self, dt: f32) {
        self.unseen += dt;
        self.credit = (self.credit - dt).max(0.0);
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
    pub fn whereabouts(&self) -> Pose {
        if self.in_view { self.last } else { self.coasted((0.2 / self.unseen).min(1.0)) }
    }

    /// How far from its path the face may have strayed, in sizes.
    fn leeway(&self) -> f32 {
        0.55 + 2.0 * self.unseen.min(0.75)
    }

    /// Starting places for a warm swarm: the expected and last poses, then others along the path between.
    pub fn scatter(&self, count: usize, mut rng: impl Rng) -> impl Iterator<Item = Pose> {
        let strays = (2..count).map(move |_| {
            let pose = self.coasted(rng.random::<f32>().sqrt());
            let reach = 0.7 * self.leeway() * pose.size * rng.random_range(0.3..1.0);
            let mut off = |by: f32| by * rng.random_range(-1.0..1.0);
            Pose {
                cx: pose.cx + off(reach),
                cy: pose.cy + off(reach),
                size: pose.size * off(0.2).exp(),
                roll: pose.roll + off(20.0),
            }
        });
        [self.expected(), self.last].into_iter().chain(strays)
    }

    /// How badly `finding` fits this track, unless it cannot be this face at all.
    pub fn misfit(&self, finding: &Finding, bar: f32) -> Option<f32> {
        let pose = &finding.pose;
        let off = |share: f32| self.coasted(share).distance(pose) / self.last.size;
        let strayed = [0.0, 0.25, 0.5, 0.75, 1.0].map(off).into_iter().fold(f32::MAX, f32::min);
        let growth = (pose.size / self.last.size).ln().abs();
        let turn = wrap_degrees(pose.roll - self.expected().roll).abs();
        let margin = finding.log_odds - bar;
        let possible = if margin >= CAUTION || (margin >= 0.0 && self.id.is_none()) {
            strayed < self.leeway() && growth < 0.6
        } else {
            // A faint face is believed only just where a confirmed one should be, and if it looks the part.
            let likeness = self.look.likeness(&finding.look).max(self.shown.look.likeness(&finding.look));
            let has_standing = self.id.is_some() && (margin >= 0.0 || self.credit > 0.0);
            has_standing && strayed < 0.35 && TETHER.holds(&self.anchor, pose) && likeness > LEAST_LIKENESS
        };
        let strangeness = 1.0 - self.look.likeness(&finding.look);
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

    pub fn see(&mut self, finding: &Finding, bar: f32, smoothing: f32) {
        let (pose, dt) = (finding.pose, self.unseen);
        let moved =
            [pose.cx - self.last.cx, pose.cy - self.last.cy, wrap_degrees(pose.roll - self.last.roll)];
        let sure = finding.log_odds >= bar;
        // A faint face's pose is noisy, and would send the next prediction astray.
        let response = if self.sightings == 1 {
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
            self.shown.landmarks.as_flattened_mut().iter_mut().zip(finding.landmarks.as_flattened())
        {
            *shown = self.smoother.follow(*shown, seen);
        }
        (self.shown.log_odds, self.shown.look) = (finding.log_odds + FAMILIARITY, finding.look);
        if finding.log_odds >= bar + CAUTION {
            self.credit = (self.credit + (1.0 + EARNINGS) * dt.min(0.2)).min(MOST_CREDIT);
            self.anchor = pose;
            self.look.move_towards(&finding.look, 0.1);
        }
        self.proof = (self.proof + proof_from(finding, bar)).clamp(0.0, PROOF);
        (self.last, self.unseen, self.sightings) = (pose, 0.0, self.sightings.saturating_add(1));
    }

    pub fn is_proven(&self) -> bool {
        self.proof >= PROOF
    }

    pub fn is_over(&self, space: &Space) -> bool {
        let (expected, near) = (self.expected(), self.whereabouts());
        let outside = |pose: &Pose| pose.distance(&space.confine(*pose)) / pose.size;
        let has_left = outside(&near) > 0.0 && outside(&expected) > 1.0;
        !self.in_view && (self.id.is_none() || self.unseen > PATIENCE || has_left)
    }

    pub fn face(&self) -> Option<Face> {
        (self.in_view && self.id.is_some()).then(|| self.shown.face(self.id))
    }
}

fn proof_from(finding: &Finding, bar: f32) -> f32 {
    (finding.log_odds - bar - CAUTION).min(PROOF_PER_FRAME)
}
