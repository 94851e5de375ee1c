//! Turns candidates into detections: the verifier looks again from its own correction until that is small.

use std::ops::Range;

use super::context::SearchContext;
use super::detection::{Detection, overlaps};
use super::swarm::{Best, Tolerance};
use crate::face::RESERVED_FACES;
use crate::model::verifier::Verifier;
use crate::pose::{Pose, wrap_degrees};
use crate::scorer::is_grey;

/// One verification serves for all the candidates this near.
const SAME_CANDIDATE: Tolerance = Tolerance { distance: 0.25, ratio: 1.4, degrees: 40.0 };
/// The verifier's pose is as good as it gets once its correction is this small.
const CONVERGED: Tolerance = Tolerance { distance: 0.08, ratio: 1.12, degrees: 10.0 };
const MAX_ROUNDS: usize = 3;
/// How far below the threshold a candidate may be and still be verified again from the corrected pose.
const RETRY_MARGIN: f32 = 3.0;
/// The refiner's margin from which a candidate that is turned down is tried upside down too.
const PROMISING: f32 = 3.5;
/// Log odds in this range are weighed again, with the mirror image and the surroundings.
const CLOSE_CALL: Range<f32> = -3.5..4.0;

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
    /// A thorough search goes on, but from there keeps only clear faces.
    pub fn verify_all(
        &mut self,
        context: &mut SearchContext<'_>,
        candidates: &mut Vec<Best>,
        mut threshold: f32,
        mut budget: usize,
    ) {
        candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        self.rejected.clear();
        // A near miss may have been turned down only for its pose.
        let same = if context.is_thorough { CONVERGED } else { SAME_CANDIDATE };
        for Best { pose, score } in candidates.drain(..) {
            if self.rejected.len() >= budget {
                if !context.is_thorough {
                    break;
                }
                threshold = context.clear_threshold();
            }
            if self.covers(&pose, context.is_thorough)
                || self.rejected.iter().any(|tried| same.matches(tried, &pose))
            {
                continue;
            }
            let before = self.detections.len();
            if self.verify(context, pose, threshold, false).is_none() && score >= PROMISING {
                // A beard passes for hair. The second try must be the surer, since it doubles clutter's chances.
                self.verify(
                    context,
                    Pose { roll: wrap_degrees(pose.roll + 180.0), ..pose },
                    threshold + 2.0,
                    false,
                );
            }
            if self.detections.len() > before && self.covers(&pose, context.is_thorough) {
                budget = budget.saturating_add(1);
            } else {
                self.rejected.push(pose);
            }
        }
    }

    /// Verifies one pose, and returns the log odds of the face there, if they reach `threshold`.
    /// A face that `is_expected` there needs no second opinion once the verifier is sure of it.
    pub fn verify(
        &mut self,
        context: &mut SearchContext<'_>,
        mut pose: Pose,
        threshold: f32,
        is_expected: bool,
    ) -> Option<f32> {
        let mut round = 1;
        let mut detection = loop {
            let detection = Detection::new(&pose, &context.frame.score_one(&context.model.verifier(), pose));
            if round == MAX_ROUNDS || CONVERGED.matches(&pose, &detection.pose) {
                break detection;
            }
            if detection.log_odds < threshold - RETRY_MARGIN / round as f32 {
                return None;
            }
            (pose, round) = (detection.pose, round + 1);
        };
        if !context.space.admits(&detection.pose) {
            return None;
        }
        if CLOSE_CALL.contains(&detection.log_odds)
            && !(is_expected && detection.log_odds >= context.clear_threshold())
        {
            detection.log_odds = second_opinion(context, &detection);
        }
        detection.log_odds += context.model.prior(detection.pose.roll);
        if context.is_thorough && (context.threshold - NEAR_MISS..threshold).contains(&detection.log_odds) {
            self.near_misses.push(detection);
        }
        (detection.log_odds >= threshold).then(|| self.merge(detection))?;
        Some(detection.log_odds)
    }

    /// Adds `new` unless a surer detection is the same face, and drops those that it outdoes.
    fn merge(&mut self, new: Detection) {
        if !self.detections.iter().any(|old| old.is_same_face(&new) && old.log_odds >= new.log_odds) {
            self.detections.retain(|old| !old.is_same_face(&new));
            self.detections.push(new);
        }
    }
}

/// The mirror image's errors are partly its own, and the last refiner sees more of the surroundings.
fn second_opinion(SearchContext { frame, model, .. }: &mut SearchContext<'_>, detection: &Detection) -> f32 {
    let mirrored = frame.score_one(&Verifier { mirrored: true, ..model.verifier() }, detection.pose);
    let log_odds = detection.log_odds.midpoint(mirrored.observation.score);
    let Some(weights) = model.context else { return log_odds };
    let refiner_score = frame.score_one(model.last_refiner(), detection.pose).score;
    weights.weigh(log_odds, refiner_score, detection.pose.roll, is_grey(&frame.image()))
}
