//! Turns candidates into distinct detections, and spares the verifier those that would tell nothing new.

use super::context::SearchContext;
use super::detection::{Detection, overlaps};
use super::examine::{CONVERGED, Examiner};
use super::swarm::{Best, Tolerance};
use crate::face::RESERVED_FACES;
use crate::pose::Pose;

/// One verification serves for all the candidates this near.
const SAME_CANDIDATE: Tolerance = Tolerance { distance: 0.25, ratio: 1.4, degrees: 40.0 };
/// The most candidates that are verified side by side.
const WAVE: usize = 128;
/// How far below the threshold a face may be and count as a near miss.
const NEAR_MISS: f32 = 1.4;

/// The distinct faces found since it was cleared.
#[derive(Debug)]
pub(crate) struct Verified {
    pub detections: Vec<Detection>,
    /// Of a thorough search. They need not be distinct.
    pub near_misses: Vec<Detection>,
}

impl Default for Verified {
    fn default() -> Self {
        Self { detections: Vec::with_capacity(RESERVED_FACES), near_misses: Vec::new() }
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

    /// Keeps the face if its log odds reach `threshold`.
    pub fn add(&mut self, context: &SearchContext<'_>, detection: Detection, threshold: f32) {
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

/// Decides which candidates the verifier looks at. Its buffers are reused.
#[derive(Debug)]
pub(super) struct Vetting {
    pub examiner: Examiner,
    /// The candidates that the verifier has turned down in this call.
    rejected: Vec<Pose>,
    /// Those that it is given together.
    wave: Vec<Pose>,
    /// Those that wait to see what becomes of a better one.
    waiting: Vec<Best>,
}

impl Default for Vetting {
    fn default() -> Self {
        Self {
            examiner: Examiner::default(),
            rejected: Vec::with_capacity(4 * RESERVED_FACES),
            wave: Vec::with_capacity(WAVE),
            waiting: Vec::new(),
        }
    }
}

impl Vetting {
    /// Verifies the distinct `candidates`, best first, and keeps the faces whose log odds reach `threshold`.
    /// It stops once `budget` have been turned down, and one more for each face, so clutter cannot run up the cost.
    pub fn verify_all(
        &mut self,
        context: &mut SearchContext<'_>,
        (candidates, verified): (&mut Vec<Best>, &mut Verified),
        threshold: f32,
        mut budget: usize,
    ) {
        candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        candidates.reverse();
        self.rejected.clear();
        while !candidates.is_empty() && self.rejected.len() < budget {
            self.take_wave(candidates, verified, context.is_thorough);
            let found = self.examiner.examine(context, self.wave.iter().copied(), threshold, false);
            for (pose, found) in self.wave.iter().zip(found) {
                let before = verified.detections.len();
                found.iter().for_each(|&detection| verified.add(context, detection, threshold));
                if verified.detections.len() > before && verified.covers(pose, context.is_thorough) {
                    budget = budget.saturating_add(1);
                } else {
                    self.rejected.push(*pose);
                }
            }
        }
        candidates.clear();
    }

    /// The best candidates that are still in question, and that overlap no better one. A budget is spent
    /// strictly best first, so only a thorough search takes more than one.
    fn take_wave(&mut self, candidates: &mut Vec<Best>, verified: &Verified, is_thorough: bool) {
        // A near miss may have been turned down only for its pose.
        let (same, width) = if is_thorough { (CONVERGED, WAVE) } else { (SAME_CANDIDATE, 1) };
        self.wave.clear();
        while self.wave.len() < width
            && let Some(candidate @ Best { pose, .. }) = candidates.pop()
        {
            let mut better = self.wave.iter().chain(self.waiting.iter().map(|waiting| &waiting.pose));
            if better.any(|better| overlaps(better, &pose)) {
                self.waiting.push(candidate);
            } else if !verified.covers(&pose, is_thorough)
                && !self.rejected.iter().any(|tried| same.matches(tried, &pose))
            {
                self.wave.push(pose);
            }
        }
        candidates.extend(self.waiting.drain(..).rev());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waves(is_thorough: bool) -> Vec<Vec<f32>> {
        // The best is last. The three on the left are a chain of overlaps.
        let at = |cx| Best { pose: Pose { cx, cy: 0.0, size: 100.0, roll: 0.0 }, score: 0.0 };
        let (mut candidates, mut vetting) =
            (Vec::from([900.0, 60.0, 30.0, 500.0, 0.0].map(at)), Vetting::default());
        let next = || {
            vetting.take_wave(&mut candidates, &Verified::default(), is_thorough);
            (!vetting.wave.is_empty()).then(|| vetting.wave.iter().map(|pose| pose.cx).collect())
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn candidates_go_together_only_in_a_thorough_search_and_never_ahead_of_a_better_neighbour() {
        assert_eq!(waves(true), [vec![0.0, 500.0, 900.0], vec![30.0], vec![60.0]]);
        assert_eq!(waves(false), [[0.0], [500.0], [30.0], [60.0], [900.0]]);
    }
}
