//! What the swarm is measured against: a scan of every pose of a grid, and the scalar kernels.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::detector::Detector;
use crate::face::Face;
use crate::flight::Watch;
use crate::image_view::ImageView;
use crate::kernels::Backend;
use crate::model::classifier::PatchClassifier;
use crate::model::{Kind, Model};
use crate::pose::Pose;
use crate::scorer::{FrameScorer, Scorer};
use crate::search::cascade::CascadeSearch;
use crate::search::context::SearchContext;
use crate::search::detection::Detection;
use crate::search::exhaustive::{Lattice, Steps};
use crate::search::published::{SCAN_STEPS, accept, better, fitness};
use crate::search::space::Space;
use crate::search::swarm::Best;
use crate::search::tuning::Tuning;
use crate::settings::Settings;

/// Poses scored in one call: enough for every thread to have a worthwhile share.
const BATCH: usize = 1 << 15;

/// As far apart as poses can be while a refiner still sees every face well. Finer steps would only flatter the swarm.
const CASCADE_STEPS: Steps = Steps { shift: 0.25, size_ratio: 1.3, degrees: 30.0 };
/// Candidates that the verifier may turn down: about what it does for a cold swarm.
const VERIFIER_BUDGET: usize = 4;

/// The name of the kernels that `model` runs on, such as `avx2`.
pub fn kernels_of(model: &Model) -> String {
    model.backend().to_string()
}

/// Whether it is a linear SVM, which the published swarm searches.
pub fn is_published(model: &Model) -> bool {
    matches!(model.kind(), Kind::Paper(_))
}

/// The same model, on the scalar reference kernels.
pub fn on_scalar_kernels(model: &Model) -> Model {
    model.packed_for(Backend::Scalar)
}

/// The exhaustive scan: the swarm's classifier, kernels, threads and acceptance, on every pose of a grid.
pub struct Scan<'a> {
    model: &'a Model,
    scorer: Scorer,
    threshold: f32,
    space: Space,
    lattice: Lattice,
    nanos_each: usize,
}

impl<'a> Scan<'a> {
    /// The grid's steps are those of the model's full scan, each times `coarseness`.
    pub fn new(model: &'a Model, settings: &Settings, space: Space, coarseness: f32) -> Self {
        let (steps, nanos_each) = match model.kind() {
            Kind::Cascade(cascade) => (CASCADE_STEPS, cascade.refiners[0].cost()),
            Kind::Paper(svm) => (SCAN_STEPS, svm.cost()),
        };
        Self {
            model,
            scorer: Scorer::new(model.backend(), settings.threads),
            threshold: settings.threshold.unwrap_or(model.threshold()),
            space,
            lattice: Lattice::new(space, steps).coarser(coarseness),
            nanos_each,
        }
    }

    /// The poses of the grid.
    pub fn windows(&self) -> u64 {
        self.lattice.count()
    }

    /// One frame's nominal time on one thread. Being no measurement, it picks the same frames everywhere.
    pub fn nominal_seconds(&self) -> f64 {
        self.windows() as f64 * self.nanos_each as f64 / 1e9
    }

    /// The faces, and the classifier calls that they took. `progress` is told each batch's number of windows.
    pub fn search(&mut self, picture: ImageView<'_>, progress: &dyn Fn(u64)) -> (Vec<Face>, u64) {
        let (mut frame, space) = (self.scorer.begin(picture), self.space);
        let faces = match self.model.kind() {
            Kind::Cascade(model) => {
                let (mut search, mut starts) = (CascadeSearch::default(), Vec::new());
                sweep(&mut frame, &model.refiners[0], self.lattice.poses(), progress, |pose, observation| {
                    starts.extend((observation.score >= 0.0).then(|| observation.hint.target(&pose)));
                });
                let (tuning, settings) =
                    (Tuning::default(), Settings { threshold: Some(self.threshold), ..Settings::default() });
                let context = &mut SearchContext::new(frame, model, space, &tuning, &settings);
                for starts in starts.chunks(BATCH) {
                    search.add_particles(context, starts.iter().copied());
                    search.refine(context, 0.0, &mut Pcg32::seed_from_u64(0));
                }
                search.verify(context, context.threshold, VERIFIER_BUDGET);
                search.finish();
                search.verified.detections.iter().map(Detection::face).collect()
            }
            Kind::Paper(svm) => {
                let mut best = Best { pose: Pose::default(), score: f32::NEG_INFINITY };
                sweep(&mut frame, svm, self.lattice.poses(), progress, |pose, margin| {
                    best = better(best, Best { pose, score: fitness(margin, &pose, &space) })
                });
                accept(best, self.threshold).into_iter().collect()
            }
        };
        (faces, self.scorer.evaluations())
    }
}

/// The best score that three searches of one picture reach within each of some budgets of places.
/// All score with the same classifier: the SVM, or the last refiner.
pub struct Ascents {
    /// The model's own cold search, whose proposal cells count as places. `None` until it has a score.
    pub swarm: Vec<Option<f32>>,
    /// The finest grid that fits the budget.
    pub grid: Vec<Option<f32>>,
    /// Poses drawn evenly.
    pub random: Vec<Option<f32>>,
}

impl Scan<'_> {
    /// `budgets` rise. Call it on a scan of coarseness 1.
    pub fn ascents(&mut self, picture: ImageView<'_>, settings: &Settings, budgets: &[u64]) -> Ascents {
        let mut detector = Detector::unchecked(self.model, settings);
        detector.watch_swarms(Watch::Needed);
        detector.detect_image(picture);
        let reached =
            |&budget: &u64| Some(detector.flight().ascent.iter().rfind(|(places, _)| *places <= budget)?.1);
        let (space, lattice, rng) = (self.space, self.lattice, &mut Pcg32::seed_from_u64(settings.seed));
        let mut grid = |&budget: &u64| {
            let mut lattices = (0..200).map(|step| lattice.coarser(libm::powf(1.03, step as f32)));
            self.best_of(picture, lattices.find(|lattice| lattice.count() <= budget)?.poses())
        };
        let grid = budgets.iter().map(&mut grid).collect();
        let (mut best, mut spent) = (None, 0);
        let random = |&budget: &u64| {
            let more = self
                .best_of(picture, (std::mem::replace(&mut spent, budget)..budget).map(|_| space.random(rng)));
            best = more.into_iter().chain(best).reduce(f32::max);
            best
        };
        Ascents {
            swarm: budgets.iter().map(reached).collect(),
            grid,
            random: budgets.iter().map(random).collect(),
        }
    }

    fn best_of(&mut self, picture: ImageView<'_>, poses: impl Iterator<Item = Pose>) -> Option<f32> {
        let (frame, space, mut best) = (&mut self.scorer.begin(picture), self.space, None);
        let mut note = |score: f32| best = Some(best.map_or(score, |best| score.max(best)));
        match self.model.kind() {
            Kind::Cascade(model) => {
                sweep(frame, model.last_refiner(), poses, &drop, |_, seen| note(seen.score))
            }
            Kind::Paper(svm) => {
                sweep(frame, svm, poses, &drop, |pose, margin| note(fitness(margin, &pose, &space)))
            }
        }
        best
    }
}

fn sweep<C: PatchClassifier>(
    frame: &mut FrameScorer<'_>,
    classifier: &C,
    places: impl Iterator<Item = Pose>,
    progress: &dyn Fn(u64),
    mut visit: impl FnMut(Pose, C::Output),
) {
    let (mut poses, mut outputs) = (Vec::with_capacity(BATCH), Vec::new());
    let mut score = |poses: &mut Vec<Pose>| {
        frame.score(classifier, poses, &mut outputs);
        progress(poses.len() as u64);
        poses.drain(..).zip(&outputs).for_each(|(pose, &output)| visit(pose, output));
    };
    places.for_each(|pose| {
        poses.push(pose);
        if poses.len() == BATCH {
            score(&mut poses);
        }
    });
    score(&mut poses);
}
