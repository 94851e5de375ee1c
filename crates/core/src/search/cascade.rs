//! The default search's steps: propose particles, refine them as a swarm, and verify where they land.

use rand::Rng;

use super::context::SearchContext;
use super::polish::keep_distinct;
use super::swarm::{Best, Swarm, Tolerance, UpdateRule};
use super::verify::{Verified, Vetting};
use crate::face::RESERVED_FACES;
use crate::model::stage::Stage;
use crate::observation::Observation;
use crate::pose::Pose;
use crate::scorer::Cells;

/// Rectangles of cells whose particles fly together. It bounds memory, however large the picture or the effort.
pub(crate) const RECTANGLES_AT_ONCE: usize = 32;
/// Particles this near would see much the same, so only the better flies on.
const DUPLICATE: Tolerance = Tolerance { distance: 0.2, ratio: 1.3, degrees: 35.0 };
/// The last refiner looks again at a particle that it has moved further than this.
const SHORT_STEP: Tolerance = Tolerance { distance: 0.2, ratio: 1.3, degrees: 30.0 };

/// Its buffers are reused, so a warm search does not allocate.
#[derive(Debug)]
pub(crate) struct CascadeSearch {
    swarm: Swarm,
    observations: Vec<Observation>,
    /// Where particles landed, awaiting the verifier.
    candidates: Vec<Best>,
    vetting: Vetting,
    pub verified: Verified,
}

impl Default for CascadeSearch {
    fn default() -> Self {
        Self {
            swarm: Swarm::with_capacity(16 * RESERVED_FACES),
            observations: Vec::with_capacity(64 * RESERVED_FACES),
            candidates: Vec::with_capacity(16 * RESERVED_FACES),
            vetting: Vetting::default(),
            verified: Verified::default(),
        }
    }
}

impl CascadeSearch {
    /// Makes particles of the cells that pass, and moves them along their hints. Those that lead to a known face are left out.
    pub fn propose(&mut self, context: &mut SearchContext<'_>, rectangles: &[Cells], rng: &mut impl Rng) {
        let SearchContext { model, tuning, space, .. } = *context;
        let least_score = |size: f32| -tuning.leniency(size, &space);
        context.frame.scan(&model.proposal, rectangles, least_score, &mut self.observations);
        let cells = rectangles.iter().flat_map(Cells::poses).zip(self.observations.iter().copied());
        self.swarm.scatter_observed(cells.filter(|(cell, Observation { score, hint })| {
            *score >= least_score(cell.size) && !self.verified.covers(&hint.target(cell), context.is_thorough)
        }));
        context.frame.flight().begin_swarm(None);
        // Cells are all upright and unmoved, so none has yet been anywhere worth following.
        self.swarm.fly(&UpdateRule { guidance: tuning.rule.guidance, ..UpdateRule::ALONG_HINT }, &space, rng);
        self.swarm.thin(&DUPLICATE);
    }

    /// Adds particles at poses that are near a face already.
    pub fn add_particles(&mut self, context: &SearchContext<'_>, starts: impl IntoIterator<Item = Pose>) {
        self.swarm.extend(starts.into_iter().map(|pose| context.space.confine(pose)));
    }

    /// Flies the particles until they land as candidates, or fall more than `leniency` below a refiner's threshold.
    pub fn refine(&mut self, context: &mut SearchContext<'_>, leniency: f32, rng: &mut impl Rng) {
        let SearchContext { model, tuning, .. } = *context;
        self.swarm.forget();
        for refiner in &model.refiners[..model.refiners.len() - 1] {
            self.step(context, refiner, &tuning.rule, leniency, rng);
            self.swarm.thin(&DUPLICATE);
            // One network's scores are not on another's scale.
            self.swarm.forget();
        }
        for _ in 1..tuning.steps {
            self.step(context, model.last_refiner(), &tuning.rule, leniency, rng);
            self.swarm.thin(&DUPLICATE);
            self.swarm.land(Some(&SHORT_STEP), &mut self.candidates);
        }
        // A hint's target has not been scored yet, but is a better guess than any place that has.
        self.step(context, model.last_refiner(), &UpdateRule::ALONG_HINT, leniency, rng);
        self.swarm.land(None, &mut self.candidates);
    }

    fn step(
        &mut self,
        context: &mut SearchContext<'_>,
        refiner: &Stage,
        rule: &UpdateRule,
        leniency: f32,
        rng: &mut impl Rng,
    ) {
        context.frame.score(refiner, self.swarm.poses(), &mut self.observations);
        self.swarm.observe(&self.observations);
        let evaluations =
            std::ptr::eq(refiner, context.model.last_refiner()).then(|| context.frame.evaluations());
        self.swarm.record(context.frame.flight(), evaluations);
        self.swarm.cull(|size| -leniency - context.tuning.leniency(size, &context.space));
        self.swarm.fly(rule, &context.space, rng);
    }

    /// See [`Vetting::verify_all`].
    pub fn verify(&mut self, context: &mut SearchContext<'_>, threshold: f32, budget: usize) {
        self.vetting.verify_all(context, (&mut self.candidates, &mut self.verified), threshold, budget);
    }

    /// Verifies each of `poses`, unpolished if they `are_tracked`, and keeps the faces whose log odds reach `threshold`.
    pub fn verify_at(
        &mut self,
        context: &mut SearchContext<'_>,
        poses: impl IntoIterator<Item = Pose>,
        threshold: f32,
        are_tracked: bool,
    ) {
        for &detection in
            self.vetting.examiner.examine(context, poses, threshold, are_tracked).iter().flatten()
        {
            self.verified.add(context, detection, threshold);
        }
    }

    /// Makes the detections final: distinct, and surest first. A tracker has its next frame for that.
    pub fn finish(&mut self) {
        keep_distinct(&mut self.verified.detections);
    }
}
