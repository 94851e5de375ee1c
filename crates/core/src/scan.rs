//! The exhaustive scan: the swarm's classifier, kernels, threads and acceptance, on every pose of a grid.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::kernels::Backend;
use crate::model::Kind;
use crate::model::classifier::Classifier;
use crate::model::scorer::{Scene, Scorer};
use crate::search::exhaustive::Lattice;
use crate::search::guided::{Ground, GuidedSearch, log_odds};
use crate::search::plan::Plan;
use crate::search::published::{accept, better, fitness};
use crate::search::space::Space;
use crate::search::swarm::{Best, Sighting};
use crate::{Face, GrayView, Model, Pose, Settings};

/// Poses scored in one call: enough for every thread to have a worthwhile share.
const BATCH: usize = 1 << 15;

pub struct Scan<'a> {
    model: &'a Model,
    scorer: Scorer,
    threshold: f32,
    space: Space,
    lattice: Lattice,
    nanos_each: usize,
}

impl<'a> Scan<'a> {
    pub fn new(model: &'a Model, settings: &Settings, space: Space, coarseness: f32) -> Self {
        let (window, nanos_each) = match model.kind() {
            Kind::Guided(guided) => (guided.scout.window(), guided.scout.cost()),
            Kind::Paper(svm) => (svm.window(), svm.cost()),
        };
        Self {
            model,
            scorer: Scorer::new(Backend::best(), settings.threads),
            threshold: settings.threshold.unwrap_or(model.threshold()),
            space,
            lattice: Lattice::new(space, window, coarseness),
            nanos_each,
        }
    }

    pub fn windows(&self) -> u64 {
        self.lattice.count()
    }

    /// One frame's nominal time on one thread. Being no measurement, it picks the same frames everywhere.
    pub fn nominal_seconds(&self) -> f64 {
        self.windows() as f64 * self.nanos_each as f64 / 1e9
    }

    /// The faces, and the classifier calls that they took. `progress` is told each batch's number of windows.
    pub fn search(&mut self, frame: GrayView<'_>, progress: &dyn Fn(u64)) -> (Vec<Face>, u64) {
        let mut scene = self.scorer.begin(frame);
        let faces = match self.model.kind() {
            Kind::Guided(model) => {
                let (mut search, mut starts) = (GuidedSearch::default(), Vec::new());
                sweep(&mut scene, &model.scout, self.lattice, progress, |pose, Sighting { score, hint }| {
                    starts.extend((score >= 0.0).then(|| hint.target(&pose)));
                });
                let plan = &Plan { steps: 0, ..Plan::default() };
                let ground = &mut Ground { scene, model, space: self.space, plan };
                for flock in starts.chunks(BATCH) {
                    search.probe(ground, flock.iter().copied(), 0.0, &mut Pcg32::seed_from_u64(0));
                }
                search.settle(ground, log_odds(self.threshold), usize::MAX);
                search.findings.iter().map(|finding| finding.face(None)).collect()
            }
            Kind::Paper(svm) => {
                let mut best = Best { pose: Pose::default(), score: f32::NEG_INFINITY };
                sweep(&mut scene, svm, self.lattice, progress, |pose, margin| {
                    best = better(best, Best { pose, score: fitness(margin, &pose, &self.space) })
                });
                accept(best, self.threshold).into_iter().collect()
            }
        };
        (faces, self.scorer.evaluations())
    }
}

fn sweep<C: Classifier>(
    scene: &mut Scene<'_>,
    classifier: &C,
    lattice: Lattice,
    progress: &dyn Fn(u64),
    mut visit: impl FnMut(Pose, C::Verdict),
) {
    let (mut poses, mut verdicts) = (Vec::with_capacity(BATCH), Vec::new());
    let mut score = |poses: &mut Vec<Pose>| {
        scene.score(classifier, poses, &mut verdicts);
        progress(poses.len() as u64);
        poses.drain(..).zip(&verdicts).for_each(|(pose, &verdict)| visit(pose, verdict));
    };
    lattice.poses().for_each(|pose| {
        poses.push(pose);
        if poses.len() == BATCH {
            score(&mut poses);
        }
    });
    score(&mut poses);
}
