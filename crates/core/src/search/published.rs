//! The published search (Marami and Tefas): one global best, a stopping rule, and restarts.

use rand::Rng;

use super::exhaustive::{Lattice, Steps};
use super::space::Space;
use super::swarm::{Best, Swarm, Tolerance, UpdateRule};
use crate::face::Face;
use crate::model::svm::{SIDE, SPAN, Svm, score_of};
use crate::observation::Observation;
use crate::pose::Pose;
use crate::scorer::FrameScorer;

/// One patch pixel, in face sizes.
const PIXEL: f32 = SPAN / SIDE as f32;
/// The grid that the paper compares its swarm with.
pub(crate) const SCAN_STEPS: Steps = Steps { shift: PIXEL, size_ratio: 1.1, degrees: 10.0 };
const RULE: UpdateRule = UpdateRule {
    inertia: 0.6,
    cognitive: 1.49,
    social: 1.49,
    guidance: 0.0,
    step_limit: [5.0 * PIXEL, 5.0 * PIXEL, 0.1, 10.0],
    niche: None,
};

/// The size of a swarm and when it stops.
struct Round {
    particles: usize,
    /// The paper's K: the iterations that always run.
    iterations: usize,
    /// The paper's R: after K, stop once the best has stood still for R + 1 iterations.
    patience: usize,
}

/// For the same budget, many small swarms find more faces than a few large ones.
const COLD: Round = Round { particles: 12, iterations: 10, patience: 2 };
const WARM: Round = Round { particles: 16, iterations: 6, patience: 1 };
/// Ends a round on a ridge along which the best never stands still.
const MAX_ITERATIONS: usize = 40;
/// A best that moves less than this stands still.
const STILL: Tolerance = Tolerance { distance: PIXEL / 2.0, ratio: 1.025, degrees: 2.5 };
/// Few phantoms of the validation set score this much.
const SURE_MARGIN: f32 = 1.5;
/// The margin lost by a window that hangs its whole side over the picture's edge.
const OVERHANG_COST: f32 = 10.0;
/// A cold search restarts until it has scored this share of the exhaustive scan's windows.
const BUDGET_SHARE: f32 = 0.003;
/// A small picture has few windows, but its face is no easier to land on.
const MIN_BUDGET: f32 = 30_000.0;
/// Bounds the time spent on a huge picture searched for tiny faces.
const MAX_BUDGET: f32 = 1e6;
/// Hundreds of rounds would bury the picture, so past these only those that raise the best are recorded.
const RECORDED_ROUNDS: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct PublishedSearch {
    swarm: Swarm,
    margins: Vec<f32>,
    observations: Vec<Observation>,
    /// PatchClassifier calls since the last cold search began.
    spent: usize,
}

/// What every round on one frame shares.
pub(crate) struct SvmContext<'a> {
    pub frame: FrameScorer<'a>,
    pub svm: &'a Svm,
    pub space: Space,
}

/// Whether a margin is high enough that looking further is unlikely to beat it.
pub(crate) fn is_sure(margin: f32) -> bool {
    margin >= SURE_MARGIN
}

/// What the swarm climbs. Past the picture's edge the last pixels repeat, and their streaks draw
/// phantoms, so a window pays for the share of it that lies outside.
pub(crate) fn fitness(margin: f32, pose: &Pose, space: &Space) -> f32 {
    let room =
        (pose.cx - space.x[0]).min(space.x[1] - pose.cx).min(pose.cy - space.y[0]).min(space.y[1] - pose.cy);
    margin - OVERHANG_COST * (0.5 - room / (SPAN * pose.size)).max(0.0)
}

/// The face to report for a best, if it passes `threshold`.
pub(crate) fn accept(best: Best, threshold: f32) -> Option<Face> {
    let score = score_of(best.score);
    (score >= threshold).then_some(Face::new(best.pose, score))
}

impl PublishedSearch {
    /// Scatters the swarm again and again, until it is sure of a face or has spent its budget.
    pub fn cold(
        &mut self,
        context: &mut SvmContext<'_>,
        effort: f32,
        threshold: f32,
        rng: &mut impl Rng,
    ) -> Best {
        let windows = Lattice::new(context.space, SCAN_STEPS).count() as f32;
        let budget = (windows * BUDGET_SHARE).clamp(MIN_BUDGET, MAX_BUDGET) * effort;
        self.spent = 0;
        let mut best = self.scattered(context, rng);
        while (self.spent as f32) < budget && !(is_sure(best.score) && score_of(best.score) >= threshold) {
            let next = self.scattered(context, rng);
            if next.score <= best.score && context.frame.flight().swarms() > RECORDED_ROUNDS {
                context.frame.flight().drop_last_swarm();
            }
            best = better(best, next);
        }
        best
    }

    /// One round from random poses.
    pub fn scattered(&mut self, context: &mut SvmContext<'_>, rng: &mut impl Rng) -> Best {
        self.swarm.scatter((0..COLD.particles).map(|_| context.space.random(rng)));
        context.frame.flight().begin_swarm(None);
        self.settle(context, &COLD, rng)
    }

    /// One round of a small swarm that starts on and around `last`.
    pub fn warm(&mut self, context: &mut SvmContext<'_>, last: Pose, rng: &mut impl Rng) -> Best {
        self.swarm.scatter((0..WARM.particles).map(|index| {
            // The first sits on the last best, and the others ever further from it.
            let reach = index as f32 / WARM.particles as f32;
            let mut shake = |most: f32| most * reach * rng.random_range(-1.0..1.0);
            context.space.confine(Pose {
                cx: last.cx + shake(5.0 * PIXEL * last.size),
                cy: last.cy + shake(5.0 * PIXEL * last.size),
                size: last.size * libm::expf(shake(0.1)),
                roll: last.roll + shake(10.0),
            })
        }));
        context.frame.flight().begin_swarm(Some(last));
        self.settle(context, &WARM, rng)
    }

    fn settle(&mut self, context: &mut SvmContext<'_>, round: &Round, rng: &mut impl Rng) -> Best {
        let (mut best, mut still_for) = (self.look(context), 0);
        for iteration in 1..=MAX_ITERATIONS {
            self.swarm.fly(&RULE, &context.space, rng);
            let next = self.look(context);
            let stood_still = iteration > round.iterations && STILL.matches(&best.pose, &next.pose);
            (best, still_for) = (next, if stood_still { still_for + 1 } else { 0 });
            if still_for > round.patience {
                break;
            }
        }
        best
    }

    /// Scores every particle where it is, and returns the global best.
    fn look(&mut self, context: &mut SvmContext<'_>) -> Best {
        let poses = self.swarm.poses();
        context.frame.score(context.svm, poses, &mut self.margins);
        self.spent = self.spent.saturating_add(self.margins.len());
        self.observations.clear();
        self.observations.extend(self.margins.iter().zip(poses).map(|(&margin, pose)| Observation {
            score: fitness(margin, pose, &context.space),
            ..Observation::default()
        }));
        self.swarm.observe(&self.observations);
        let evaluations = context.frame.evaluations();
        self.swarm.record(context.frame.flight(), Some(evaluations));
        self.swarm.best().expect("a round has particles")
    }
}

pub(crate) fn better(first: Best, second: Best) -> Best {
    if second.score > first.score { second } else { first }
}
