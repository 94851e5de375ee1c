//! Faces in one picture, searched from cold.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::error::Error;
use crate::face::{Face, RESERVED_FACES};
use crate::flight::{Flight, Watch};
use crate::gray_view::GrayView;
use crate::image_view::ImageView;
use crate::model::{Kind, Model};
use crate::scorer::Scorer;
use crate::search::cascade::{CascadeSearch, RECTANGLES_AT_ONCE};
use crate::search::context::SearchContext;
use crate::search::detection::Detection;
use crate::search::grid::ProposalGrid;
use crate::search::published::{PublishedSearch, SvmContext, accept};
use crate::search::space::Space;
use crate::search::tuning::Tuning;
use crate::settings::Settings;

/// Finds the faces in still pictures. It keeps its buffers, so reuse one for many pictures.
#[derive(Debug)]
pub struct Detector {
    model: Model,
    settings: Settings,
    pub(crate) tuning: Tuning,
    scorer: Scorer,
    grid: ProposalGrid,
    cascade: CascadeSearch,
    published: PublishedSearch,
    faces: Vec<Face>,
}

impl Detector {
    /// Fails if a setting is out of range.
    pub fn new(model: &Model, settings: &Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self::unchecked(model, settings))
    }

    pub(crate) fn unchecked(model: &Model, settings: &Settings) -> Self {
        Self {
            model: model.clone(),
            settings: settings.clone(),
            tuning: Tuning::default(),
            scorer: Scorer::new(model.backend(), settings.threads),
            grid: ProposalGrid::default(),
            cascade: CascadeSearch::default(),
            published: PublishedSearch::default(),
            faces: Vec::with_capacity(RESERVED_FACES),
        }
    }

    /// The faces in a grey `picture`, surest first. Earlier pictures have no effect on the result.
    pub fn detect(&mut self, picture: GrayView<'_>) -> &[Face] {
        self.detect_image(picture.into())
    }

    /// The same for a picture in any layout. Colour finds more of the hard faces.
    pub fn detect_image(&mut self, picture: ImageView<'_>) -> &[Face] {
        let Self { model, settings, tuning, scorer, grid, cascade, published, faces } = self;
        faces.clear();
        let mut frame = scorer.begin(picture);
        frame.expect_everywhere();
        let Some(space) = Space::of_picture([picture.width(), picture.height()], settings, model) else {
            return faces;
        };
        let rng = &mut Pcg32::seed_from_u64(settings.seed);
        match model.kind() {
            Kind::Cascade(model) => {
                let context = &mut SearchContext::new(frame, model, space, tuning, settings);
                search_picture(cascade, grid, context, rng);
                faces.extend(cascade.verified.detections.iter().map(Detection::face));
            }
            Kind::Paper(svm) => {
                let threshold = settings.threshold.unwrap_or(svm.threshold);
                let best =
                    published.cold(&mut SvmContext { frame, svm, space }, settings.effort, threshold, rng);
                faces.extend(accept(best, threshold));
            }
        }
        faces
    }

    pub(crate) fn near_misses(&self) -> impl Iterator<Item = Face> {
        self.cascade.verified.near_misses.iter().map(Detection::face)
    }

    /// How many classifier calls the last picture took.
    pub fn evaluations(&self) -> u64 {
        self.scorer.evaluations()
    }

    /// Sets how much [`Self::flight`] records from now on.
    #[doc(hidden)]
    pub fn watch_swarms(&mut self, watch: Watch) {
        self.scorer.flight.watch = watch;
    }

    /// What the swarms did in the last picture.
    #[doc(hidden)]
    pub fn flight(&self) -> &Flight {
        &self.scorer.flight
    }
}

/// The stages for a picture, in order.
fn search_picture(
    search: &mut CascadeSearch,
    grid: &mut ProposalGrid,
    context: &mut SearchContext<'_>,
    rng: &mut Pcg32,
) {
    search.verified.clear();
    grid.spread(context, rng);
    for rectangles in grid.rectangles.chunks(RECTANGLES_AT_ONCE) {
        search.propose(context, rectangles, rng);
        search.refine(context, 0.0, rng);
    }
    search.verify(context, context.threshold, context.picture_budget(grid.cell_count()));
    search.finish();
}
