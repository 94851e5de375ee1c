//! Faces in one picture, searched from cold.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::kernels::Backend;
use crate::model::Kind;
use crate::model::scorer::Scorer;
use crate::search::guided::{Ground, GuidedSearch, ROOM, log_odds};
use crate::search::published::{Field, PublishedSearch, accept};
use crate::search::seeds::Seeds;
use crate::search::space::Space;
use crate::{Error, Face, GrayView, Model, Settings};

/// Seeds this many times the smallest face are few, and a still gives a hard face just one chance.
const LARGE: f32 = 4.0;

/// Finds the faces in still pictures. It keeps its buffers, so reuse one for many pictures.
#[derive(Debug)]
pub struct Detector {
    model: Model,
    settings: Settings,
    scorer: Scorer,
    seeds: Seeds,
    guided: GuidedSearch,
    published: PublishedSearch,
    faces: Vec<Face>,
}

impl Detector {
    /// Fails if a setting is out of range.
    pub fn new(model: &Model, settings: &Settings) -> Result<Self, Error> {
        Self::with_backend(model, settings, Backend::best())
    }

    /// The same with given kernels, for the benchmark.
    #[doc(hidden)]
    pub fn with_backend(model: &Model, settings: &Settings, backend: Backend) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {
            model: model.clone(),
            settings: settings.clone(),
            scorer: Scorer::new(backend, settings.threads),
            seeds: Seeds::default(),
            guided: GuidedSearch::default(),
            published: PublishedSearch::default(),
            faces: Vec::with_capacity(ROOM),
        })
    }

    /// The faces in `picture`, surest first. Earlier pictures have no effect on the result.
    pub fn detect(&mut self, picture: GrayView<'_>) -> &[Face] {
        let Self { model, settings, scorer, seeds, guided, published, faces } = self;
        faces.clear();
        let mut scene = scorer.begin(picture);
        scene.expect_everywhere();
        let Some(space) = Space::of_picture(picture, settings, model.max_roll()) else { return faces };
        let threshold = settings.threshold.unwrap_or(model.threshold());
        let mut rng = Pcg32::seed_from_u64(settings.seed);
        match model.kind() {
            Kind::Guided(model) => {
                let ground = &mut Ground { scene, model, space, plan: &settings.plan };
                seeds.spread(&space, &settings.plan, settings.effort, &mut rng);
                guided.clear();
                guided.sweep(ground, seeds.poses(0..seeds.len()), LARGE * space.size[0], &mut rng);
                guided.settle(ground, log_odds(threshold), settings.plan.leads(seeds.len()) + 2);
                guided.finish(ground, settings.effort);
                faces.extend(guided.findings.iter().map(|finding| finding.face(None)));
            }
            Kind::Paper(svm) => {
                let best =
                    published.cold(&mut Field { scene, svm, space }, settings.effort, threshold, &mut rng);
                faces.extend(accept(best, threshold));
            }
        }
        faces
    }

    /// How many classifier calls the last picture took.
    pub fn evaluations(&self) -> u64 {
        self.scorer.evaluations()
    }
}
