//! Faces followed from frame to frame.

mod cascade;
mod cut;
mod motion;
mod paper;
mod smoothing;
mod sweep;
mod track;

use self::cascade::CascadeTracker;
use self::paper::PaperTracker;
use crate::error::Error;
use crate::face::Face;
use crate::gray_view::GrayView;
use crate::image_view::ImageView;
use crate::model::{Kind, Model};
use crate::pose::Pose;
use crate::scorer::Scorer;
use crate::search::context::SearchContext;
use crate::search::detection::RESERVED_FACES;
use crate::search::published::SvmContext;
use crate::search::space::Space;
use crate::search::tuning::Tuning;
use crate::settings::Settings;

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
    pub(crate) tuning: Tuning,
    scorer: Scorer,
    cascade: CascadeTracker,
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
            tuning: Tuning::default(),
            scorer: Scorer::new(model.backend(), settings.threads).tracing(),
            cascade: CascadeTracker::new(settings.seed),
            paper: PaperTracker::new(settings.seed),
            faces: Vec::with_capacity(RESERVED_FACES),
        })
    }

    /// Forgets every face, as before a new video or after a seek. It then gives just what a new tracker would, so
    /// ids start again at 1: drop whatever you keep by id.
    pub fn reset(&mut self) {
        let fresh = Self::new(&self.model, &self.settings).expect("the settings were checked before");
        *self = Self { tuning: std::mem::take(&mut self.tuning), ..fresh };
    }

    /// The confirmed faces in view in a grey `frame`, by id. `time` is in seconds from any fixed moment.
    pub fn track(&mut self, frame: GrayView<'_>, time: f64) -> &[Face] {
        self.track_image(frame.into(), time)
    }

    /// The same for a frame in any layout. Colour finds more of the hard faces.
    pub fn track_image(&mut self, image: ImageView<'_>, time: f64) -> &[Face] {
        let Self { model, settings, tuning, scorer, cascade, paper, faces } = self;
        faces.clear();
        let mut frame = scorer.begin(image);
        let Some(space) = Space::of_frame([image.width(), image.height()], settings, model) else {
            cascade.end_shot();
            return faces;
        };
        frame.expect_at_least(space.size[0]);
        match model.kind() {
            Kind::Cascade(model) => {
                let context = &mut SearchContext::new(frame, model, space, tuning, settings);
                cascade.track(context, settings.smoothing, time);
                faces.extend(cascade.faces());
                faces.sort_unstable_by_key(|face| face.id);
            }
            Kind::Paper(svm) => {
                let threshold = settings.threshold.unwrap_or(svm.threshold);
                faces.extend(paper.track(&mut SvmContext { frame, svm, space }, settings, threshold, time))
            }
        }
        faces
    }

    /// Where faces may be that the last frame did not report: tracks hidden for the moment, and
    /// new ones awaiting confirmation. Cover these too when hiding faces.
    pub fn unreported(&self) -> impl Iterator<Item = Pose> + '_ {
        self.cascade.unreported().chain(self.paper.hidden())
    }

    /// The faces that were detected in the last frame, but are not yet confirmed. They have no id. A face that
    /// shows for only a frame or two is never more than this.
    pub fn unconfirmed(&self) -> impl Iterator<Item = Face> + '_ {
        self.cascade.unconfirmed()
    }

    /// Whether the last frame began a shot: it was the first, changed size, or came after a hard cut.
    /// The `paper` model does not look for cuts, and always says no.
    pub fn is_new_shot(&self) -> bool {
        self.cascade.is_new_shot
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
