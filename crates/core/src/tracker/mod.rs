//! Faces followed from frame to frame.

mod guided;
mod motion;
mod paper;
mod smoothing;
mod track;

use self::guided::GuidedTracker;
use self::paper::PaperTracker;
use crate::kernels::Backend;
use crate::model::Kind;
use crate::model::scorer::Scorer;
use crate::search::guided::{Ground, ROOM, log_odds};
use crate::search::published::Field;
use crate::search::space::Space;
use crate::{Error, Face, GrayView, Model, Pose, Settings};

/// Follows the faces in a video, giving each a lasting id.
///
/// ```
/// use faceswarm_core::{GrayView, Model, Settings, Tracker};
///
/// let mut tracker = Tracker::new(&Model::default(), &Settings::default())?;
/// # let frames = vec![vec![90; 640 * 480]; 3];
/// for (number, pixels) in frames.iter().enumerate() {
///     for face in tracker.track(GrayView::new(pixels, 640, 480, 640)?, number as f64 / 30.0) {
///         println!("face {:?} is tilted by {:.0} degrees", face.id, face.pose.roll);
///     }
/// }
/// # Ok::<(), faceswarm_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Tracker {
    model: Model,
    settings: Settings,
    scorer: Scorer,
    guided: GuidedTracker,
    paper: PaperTracker,
    faces: Vec<Face>,
}

impl Tracker {
    /// Fails if a setting is out of range.
    pub fn new(model: &Model, settings: &Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {
            model: model.clone(),
            settings: settings.clone(),
            scorer: Scorer::new(Backend::best(), settings.threads).tracing(),
            guided: GuidedTracker::new(settings.seed),
            paper: PaperTracker::new(settings.seed),
            faces: Vec::with_capacity(ROOM),
        })
    }

    /// The confirmed faces in view in `frame`, by id. `time` is in seconds from any fixed moment.
    pub fn track(&mut self, frame: GrayView<'_>, time: f64) -> &[Face] {
        let Self { model, settings, scorer, guided, paper, faces } = self;
        faces.clear();
        let mut scene = scorer.begin(frame);
        let Some(space) = Space::of_frame(frame, settings, model.max_roll()) else {
            guided.end_tracks();
            return faces;
        };
        scene.expect_at_least(space.size[0]);
        let threshold = settings.threshold.unwrap_or(model.threshold());
        match model.kind() {
            Kind::Guided(model) => {
                let ground = &mut Ground { scene, model, space, plan: &settings.plan };
                guided.track(ground, settings, log_odds(threshold), time);
                faces.extend(guided.faces());
                faces.sort_unstable_by_key(|face| face.id);
            }
            Kind::Paper(svm) => {
                faces.extend(paper.track(&mut Field { scene, svm, space }, settings, threshold, time))
            }
        }
        faces
    }

    /// Where faces may be that the last frame did not report: tracks hidden for the moment, and
    /// new ones awaiting confirmation. Cover these too when hiding faces.
    pub fn unreported(&self) -> impl Iterator<Item = Pose> + '_ {
        self.guided.unreported().chain(self.paper.hidden())
    }

    /// Every pose that the swarms looked at in the last frame.
    pub fn particles(&self) -> &[Pose] {
        self.scorer.trace()
    }

    /// How many classifier calls the last frame took.
    pub fn evaluations(&self) -> u64 {
        self.scorer.evaluations()
    }
}
