//! The default search's steps: propose particles, refine them as a swarm, and verify where they land.

use std::ops::Range;

use rand::Rng;

use super::context::SearchContext;
use super::detection::{Detection, RESERVED_FACES, overlaps};
use super::polish::{keep_distinct, polish};
use super::swarm::{Best, Swarm, Tolerance, UpdateRule};
use crate::model::stage::Stage;
use crate::model::verifier::{Verification, Verifier};
use crate::observation::Observation;
use crate::pose::Pose;

/// Seeds flown together. It bounds memory, however large the picture or the effort.
pub(crate) const MAX_PARTICLES: usize = 8192;
/// How much lower the proposal threshold is for large seeds.
const LARGE_LENIENCY: f32 = 1.0;
/// Particles this near would see the same, so only the better flies on.
const DUPLICATE: Tolerance = Tolerance { distance: 0.1, ratio: 1.15, degrees: 20.0 };
/// One verification serves for all the candidates this near.
const SAME_CANDIDATE: Tolerance = Tolerance { distance: 0.25, ratio: 1.4, degrees: 40.0 };
/// The verifier's pose is as good as it gets once its correction is this small.
const CONVERGED: Tolerance = Tolerance { distance: 0.06, ratio: 1.08, degrees: 8.0 };
/// The last refiner looks again at a particle that it has moved further than this.
const SHORT_STEP: Tolerance = Tolerance { distance: 0.15, ratio: 1.2, degrees: 25.0 };
const MAX_REFINEMENTS: usize = 3;
/// Candidates verified together. Few, so that a good one's second chance comes before a poor one's first.
const BATCH: usize = 3;
const MAX_VERIFICATIONS: usize = 3;
/// How far below the threshold a candidate may be and still be verified again from the corrected pose.
const RETRY_MARGIN: f32 = 3.0;
/// A score this near the threshold is averaged with the mirror image's, which halves the false alarms.
const CLOSE_CALL: Range<f32> = -1.0..3.0;

/// Its buffers are reused, so a warm search does not allocate.
#[derive(Debug)]
pub(crate) struct CascadeSearch {
    swarm: Swarm,
    observations: Vec<Observation>,
    /// Where particles landed, awaiting the verifier.
    candidates: Vec<Best>,
    batch: Vec<Pose>,
    verifications: Vec<Verification>,
    mirrored: Vec<Verification>,
    /// The distinct faces found since it was cleared.
    pub detections: Vec<Detection>,
}

impl Default for CascadeSearch {
    fn default() -> Self {
        Self {
            swarm: Swarm::default(),
            observations: Vec::new(),
            candidates: Vec::with_capacity(16 * RESERVED_FACES),
            batch: Vec::with_capacity(BATCH),
            verifications: Vec::with_capacity(BATCH),
            mirrored: Vec::with_capacity(1),
            detections: Vec::with_capacity(RESERVED_FACES),
        }
    }
}

impl CascadeSearch {
    /// Makes particles of the promising `seeds` that are not on a known face. It favours those of size `large` or more.
    pub fn propose(
        &mut self,
        context: &mut SearchContext<'_>,
        seeds: impl Iterator<Item = Pose>,
        large: f32,
        rng: &mut impl Rng,
    ) {
        let SearchContext { model, tuning, space, .. } = *context;
        self.swarm
            .scatter(seeds.filter(|seed| !self.detections.iter().any(|found| overlaps(&found.pose, seed))));
        self.observe(context, &model.proposal);
        self.swarm.cull(|seed| if seed.size < large { 0.0 } else { -LARGE_LENIENCY });
        self.swarm.split_unsure(tuning.doubt);
        // Seeds are all upright and unmoved, so none has yet been anywhere worth following.
        self.swarm.fly(&UpdateRule { social: 0.0, niche: None, ..tuning.rule }, &space, rng);
    }

    /// Makes particles of poses that are near a face already.
    pub fn start_at(&mut self, context: &SearchContext<'_>, starts: impl IntoIterator<Item = Pose>) {
        self.swarm.scatter(starts.into_iter().map(|pose| context.space.confine(pose)));
    }

    /// Flies the particles until they land as candidates, or fall more than `leniency` below a refiner's threshold.
    pub fn refine(&mut self, context: &mut SearchContext<'_>, leniency: f32, rng: &mut impl Rng) {
        let SearchContext { model, tuning, space, .. } = *context;
        let (last, earlier) = model.refiners.split_last().expect("a cascade has a refiner");
        // One network's scores are not on another's scale.
        self.swarm.forget();
        for refiner in earlier {
            self.swarm.thin(&DUPLICATE);
            self.observe(context, refiner);
            self.swarm.cull(|_| -leniency);
            self.swarm.fly(&tuning.rule, &space, rng);
        }
        for step in 1..=MAX_REFINEMENTS {
            self.swarm.thin(&DUPLICATE);
            self.observe(context, last);
            self.swarm.cull(|_| -leniency);
            // A hint's target has not been scored yet, but is a better guess than any place that has.
            self.swarm.fly(&UpdateRule::ALONG_HINT, &space, rng);
            self.swarm.land((step < MAX_REFINEMENTS).then_some(&SHORT_STEP), &mut self.candidates);
        }
    }

    fn observe(&mut self, context: &mut SearchContext<'_>, stage: &Stage) {
        context.frame.score(stage, self.swarm.poses(), &mut self.observations);
        self.swarm.observe(&self.observations);
    }

    /// Verifies the distinct candidates, best first, keeping faces whose log odds reach `threshold`.
    /// It stops after `budget` of them, and two more for each face found, so clutter cannot run up the cost.
    pub fn verify(&mut self, context: &mut SearchContext<'_>, threshold: f32, mut budget: usize) {
        self.candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        // Candidates that may be one face wait their turn, since finding it answers them all.
        while budget > 0 && !self.candidates.is_empty() {
            self.batch.clear();
            self.candidates.retain(|Best { pose, .. }| {
                let is_known =
                    self.detections.iter().any(|found| found.log_odds > 0.0 && overlaps(&found.pose, pose));
                if is_known || self.batch.iter().any(|listed| SAME_CANDIDATE.matches(listed, pose)) {
                    return false;
                }
                let waits = budget == 0
                    || self.batch.len() == BATCH
                    || self.batch.iter().any(|listed| overlaps(listed, pose));
                if !waits {
                    self.batch.push(*pose);
                    budget -= 1;
                }
                waits
            });
            let before = self.detections.len();
            self.verify_batch(context, threshold);
            budget = budget.saturating_add(2 * self.detections.len().saturating_sub(before));
        }
        self.candidates.clear();
    }

    /// Verifies one pose, and returns the log odds of the face that it keeps, if any.
    pub fn verify_at(&mut self, context: &mut SearchContext<'_>, pose: Pose, threshold: f32) -> Option<f32> {
        self.batch.clear();
        self.batch.push(pose);
        self.verify_batch(context, threshold)
    }

    /// Makes the detections final: exact, distinct and surest first. A tracker has its next frame for that.
    /// Below the usual effort the polish is left out, since it would be a tenth of the work or more.
    pub fn finish(&mut self, context: &mut SearchContext<'_>) {
        if context.effort >= 1.0 {
            self.detections
                .iter_mut()
                .for_each(|detection| polish(detection, context, &mut self.verifications));
        }
        keep_distinct(&mut self.detections);
    }

    fn verify_batch(&mut self, context: &mut SearchContext<'_>, threshold: f32) -> Option<f32> {
        let (verifier, mut best) = (context.model.verifier(), None);
        for round in 1..=MAX_VERIFICATIONS {
            context.frame.score(&verifier, &self.batch, &mut self.verifications);
            let mut verifications = self.verifications.iter();
            self.batch.retain_mut(|pose| {
                let Some(verification) = verifications.next() else { return false };
                let mut detection = Detection::new(pose, verification);
                if !CONVERGED.matches(pose, &detection.pose) && round < MAX_VERIFICATIONS {
                    *pose = detection.pose;
                    return detection.log_odds >= threshold - RETRY_MARGIN / round as f32;
                }
                if !context.space.admits(&detection.pose) {
                    return false;
                }
                if CLOSE_CALL.contains(&(detection.log_odds - threshold)) {
                    context.frame.score(
                        &Verifier { mirrored: true, ..verifier },
                        &[detection.pose],
                        &mut self.mirrored,
                    );
                    detection.log_odds = detection.log_odds.midpoint(self.mirrored[0].observation.score);
                }
                if detection.log_odds >= threshold {
                    best = Some(detection.log_odds.max(best.unwrap_or(f32::MIN)));
                    merge(&mut self.detections, detection);
                }
                false
            });
        }
        best
    }
}

/// Adds `new` unless a surer detection is the same face, and drops those that it outdoes.
fn merge(detections: &mut Vec<Detection>, new: Detection) {
    if !detections.iter().any(|old| old.is_same_face(&new) && old.log_odds >= new.log_odds) {
        detections.retain(|old| !old.is_same_face(&new));
        detections.push(new);
    }
}
