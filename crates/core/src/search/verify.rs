//! Turns candidates into detections: the verifier looks again from its own correction until that is small.

use super::context::SearchContext;
use super::detection::{Detection, overlaps};
use super::polish::polish;
use super::swarm::{Best, Tolerance};
use crate::face::RESERVED_FACES;
use crate::pose::Pose;

/// One verification serves for all the candidates this near.
const SAME_CANDIDATE: Tolerance = Tolerance { distance: 0.25, ratio: 1.4, degrees: 40.0 };
/// The verifier's pose is as good as it gets once its correction is this small.
const CONVERGED: Tolerance = Tolerance { distance: 0.08, ratio: 1.12, degrees: 10.0 };
const MAX_ROUNDS: usize = 3;
/// How far below the threshold a candidate may be and still be verified again from the corrected pose.
const RETRY_MARGIN: f32 = 6.0;
/// The most that polishing is likely to move log odds.
const POLISH_MARGIN: f32 = 1.5;
/// How far below the threshold a face may be and count as a near miss.
const NEAR_MISS: f32 = 1.4;

/// The distinct faces found since it was cleared. Its buffers are reused.
#[derive(Debug)]
pub(crate) struct Verified {
    pub detections: Vec<Detection>,
    /// Of a thorough search. They need not be distinct.
    pub near_misses: Vec<Detection>,
    /// The candidates that the verifier has turned down in this call.
    rejected: Vec<Pose>,
}

impl Default for Verified {
    fn default() -> Self {
        Self {
            detections: Vec::with_capacity(RESERVED_FACES),
            near_misses: Vec::new(),
            rejected: Vec::with_capacity(4 * RESERVED_FACES),
        }
    }
}

impl Verified {
    pub fn clear(&mut self) {
        self.detections.clear();
        self.near_misses.clear();
    }

    /// Whether `pose` is on a face that has been found, and that is more likely than not. To a thorough search
    /// a much larger one is not, since what was found may be only a part of it.
    pub fn covers(&self, pose: &Pose, is_thorough: bool) -> bool {
        let is_within = |found: &Pose| {
            overlaps(found, pose) && (!is_thorough || pose.size < SAME_CANDIDATE.ratio * found.size)
        };
        self.detections.iter().any(|found| is_within(&found.pose) && found.log_odds > 0.0)
    }

    /// Verifies the distinct `candidates`, best first, and keeps the faces whose log odds reach `threshold`.
    /// It stops once `budget` have been turned down, and one more for each face, so clutter cannot run up the cost.
    pub fn verify_all(
        &mut self,
        context: &mut SearchContext<'_>,
        candidates: &mut Vec<Best>,
        threshold: f32,
        mut budget: usize,
    ) {
        candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        self.rejected.clear();
        // A near miss may have been turned down only for its pose.
        let same = if context.is_thorough { CONVERGED } else { SAME_CANDIDATE };
        for Best { pose, .. } in candidates.drain(..) {
            if self.rejected.len() >= budget {
                break;
            }
            if self.covers(&pose, context.is_thorough)
                || self.rejected.iter().any(|tried| same.matches(tried, &pose))
            {
                continue;
            }
            let before = self.detections.len();
            self.verify(context, pose, threshold, false);
            if self.detections.len() > before && self.covers(&pose, context.is_thorough) {
                budget = budget.saturating_add(1);
            } else {
                self.rejected.push(pose);
            }
        }
    }

    /// Verifies one pose, and keeps the face there if its log odds reach `threshold`. One that `is_tracked` is not
    /// polished, since its next frame does that.
    pub fn verify(
        &mut self,
        context: &mut SearchContext<'_>,
        mut pose: Pose,
        threshold: f32,
        is_tracked: bool,
    ) {
        let mut round = 1;
        let mut detection = loop {
            let detection = Detection::new(&pose, &context.frame.score_one(&context.model.verifier(), pose));
            if round == MAX_ROUNDS || CONVERGED.matches(&pose, &detection.pose) {
                break detection;
            }
            if detection.log_odds < threshold - RETRY_MARGIN / round as f32 {
                return;
            }
            (pose, round) = (detection.pose, round + 1);
        };
        if !context.space.admits(&detection.pose) {
            return;
        }
        let prior = context.model.prior(detection.pose.roll);
        let margin = detection.log_odds + prior - threshold;
        // Below the usual effort a clear face goes without, since that would be a fifth of the work.
        if !is_tracked && margin > -POLISH_MARGIN && (context.effort >= 1.0 || margin < 2.0 * POLISH_MARGIN) {
            polish(&mut detection, context);
        }
        detection.log_odds += prior;
        if context.is_thorough && (context.threshold - NEAR_MISS..threshold).contains(&detection.log_odds) {
            self.near_misses.push(detection);
        }
        if detection.log_odds >= threshold {
            self.merge(detection);
        }
    }

    /// Adds `new` unless a surer detection is the same face, and drops those that it outdoes.
    fn merge(&mut self, new: Detection) {
        if !self.detections.iter().any(|old| old.is_same_face(&new) && old.log_odds >= new.log_odds) {
            self.detections.retain(|old| !old.is_same_face(&new));
            self.detections.push(new);
        }
    }
}
