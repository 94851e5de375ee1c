//! Faces followed from frame to frame: what is read from the pixels, for the tracks to make sense of.

pub(crate) mod follow;
mod locate;
mod motion;
mod paper;
mod shots;
mod sweep;

use self::follow::{Follower, SAME_LOOK};
use self::locate::Locator;
use self::motion::Motion;
use self::paper::PaperLocator;
use self::shots::Shots;
use crate::error::Error;
use crate::face::{Face, RESERVED_FACES};
use crate::flight::{Flight, Watch};
use crate::gray_view::GrayView;
use crate::image_view::ImageView;
use crate::model::{Kind, Model};
use crate::pose::Pose;
use crate::scorer::Scorer;
use crate::search::context::SearchContext;
use crate::search::published::SvmContext;
use crate::search::space::Space;
use crate::search::tuning::Tuning;
use crate::settings::Settings;
use crate::tracks::settings::TrackSettings;
use crate::tracks::track::{Sighting, head_of};
use crate::tracks::{Continuity, Tracks};

/// Assumed between frames whose times do not advance.
const USUAL_DT: f32 = 1.0 / 30.0;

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
    space: Option<Space>,
    last_time: f64,
    is_new_shot: bool,
    motion: Motion,
    shots: Shots,
    locator: Locator,
    paper: PaperLocator,
    pub(crate) follower: Follower,
    pub(crate) tracks: Tracks,
    pub(crate) sightings: Vec<Sighting>,
    faces: Vec<Face>,
}

impl Tracker {
    /// Fails if a setting is out of range.
    pub fn new(model: &Model, settings: &Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self::tuned(model, settings, TrackSettings::default()))
    }

    pub(crate) fn tuned(model: &Model, settings: &Settings, mut tuning: TrackSettings) -> Self {
        if matches!(model.kind(), Kind::Paper(_)) {
            // As published, it reports a face at once.
            tuning.confirming_evidence = 0.0;
        }
        Self {
            model: model.clone(),
            settings: settings.clone(),
            scorer: Scorer::new(model.backend(), settings.threads).tracing(),
            space: None,
            last_time: f64::NAN,
            is_new_shot: false,
            motion: Motion::default(),
            shots: Shots::default(),
            locator: Locator::new(settings.seed),
            paper: PaperLocator::new(settings.seed),
            follower: Follower::new(&tuning, settings.seed),
            tracks: Tracks::new(tuning, settings.smoothing),
            sightings: Vec::with_capacity(RESERVED_FACES),
            faces: Vec::with_capacity(RESERVED_FACES),
        }
    }

    /// Forgets every face, as before a new video or after a seek. It then gives just what a new tracker would, so
    /// ids start again at 1: drop whatever you keep by id.
    pub fn reset(&mut self) {
        let watch = self.scorer.flight.watch;
        *self = Self::tuned(&self.model, &self.settings, self.tracks.settings.clone());
        self.watch_swarms(watch);
    }

    /// The confirmed faces in view in a grey `frame`, by id. `time` is in seconds from any fixed moment.
    pub fn track(&mut self, frame: GrayView<'_>, time: f64) -> &[Face] {
        self.track_image(frame.into(), time)
    }

    /// The same for a frame in any layout. Colour finds more of the hard faces.
    pub fn track_image(&mut self, image: ImageView<'_>, time: f64) -> &[Face] {
        self.track_with(image, time, |_, _| Vec::new())
    }

    /// The tracks also take in the faces that `closer_search` gives. It is told whether a shot begins.
    pub(crate) fn track_with(
        &mut self,
        image: ImageView<'_>,
        time: f64,
        closer_search: impl FnOnce(bool, &Tracks) -> Vec<Face>,
    ) -> &[Face] {
        let elapsed = (time - std::mem::replace(&mut self.last_time, time)) as f32;
        let dt = if elapsed >= 1e-4 { elapsed.min(1e3) } else { USUAL_DT };
        let continuity = self.watch(image, dt);
        let Self { model, settings, scorer, motion, follower, tracks, sightings, faces, .. } = self;
        let mut frame = scorer.begin(image);
        faces.clear();
        let Some(space) = self.space else { return faces };
        frame.expect_at_least(space.size[0]);

        tracks.advance(dt, [image.width(), image.height()]);
        if settings.thorough || matches!(model.kind(), Kind::Cascade(_)) {
            for track in &mut tracks.all {
                track.look_match = follower.find(&mut frame, track, track.misses == 1, &tracks.settings);
            }
        }
        if continuity != Continuity::Continuous {
            tracks.cut(|track| {
                settings.thorough && track.look_match.is_some_and(|it| it.correlation >= SAME_LOOK)
            });
        }

        sightings.clear();
        let tuning = Tuning::default();
        let sighting = |(face, margin)| Sighting {
            face,
            margin,
            head: head_of(&face, &tracks.settings),
            look: Default::default(),
        };
        let mut frame = match model.kind() {
            Kind::Cascade(model) => {
                let mut context = SearchContext::new(frame, model, space, &tuning, settings);
                sightings
                    .extend(self.locator.search(&mut context, tracks, motion, continuity, dt).map(sighting));
                context.frame
            }
            Kind::Paper(svm) => {
                let mut context = SvmContext { frame, svm, space };
                let last = tracks.all.iter().min_by_key(|track| track.misses).map(|track| track.path.last);
                let threshold = settings.threshold.unwrap_or(svm.threshold);
                sightings.extend(
                    self.paper
                        .search(&mut context, last, settings.effort, threshold)
                        .map(|face| sighting((face, 0.0))),
                );
                context.frame
            }
        };
        sightings.iter_mut().for_each(|sighting| sighting.look = follower.look_at(&mut frame, sighting.head));
        // The verifier's answer for a blank patch is arbitrary.
        sightings.retain(|sighting| !sighting.look.is_flat());

        let still_frames = (tracks.settings.still_seconds / dt) as u16;
        tracks.associate(sightings, continuity, |pose| !motion.has_changed(pose, 0.5, still_frames));
        for face in closer_search(self.is_new_shot, tracks) {
            let head = head_of(&face, &tracks.settings);
            tracks.adopt(&Sighting { face, margin: 0.0, head, look: follower.look_at(&mut frame, head) });
        }
        faces.extend(tracks.faces(true));
        faces.sort_unstable_by_key(|face| face.id);
        faces
    }

    /// Notes what has changed since the last frame, and whether this one begins a shot.
    fn watch(&mut self, image: ImageView<'_>, dt: f32) -> Continuity {
        let space = Space::of_frame([image.width(), image.height()], &self.settings, &self.model);
        let is_start = std::mem::replace(&mut self.space, space) != space;
        if is_start {
            self.tracks.cut(|_| false);
        }
        let is_cut = space.is_some_and(|space| {
            if is_start {
                // A thorough search must not let the smallest face slip between the places that are watched.
                let widest_pitch = if self.settings.thorough { space.size[0] / 3.0 } else { f32::MAX };
                self.motion.restart(image, widest_pitch as usize);
                self.shots.restart();
            }
            self.motion.update(self.model.backend(), image);
            self.shots.is_cut(&self.motion, dt)
        });
        self.is_new_shot = is_start || is_cut;
        match (is_start, is_cut) {
            (true, _) => Continuity::Start,
            (_, true) => Continuity::Cut,
            _ => Continuity::Continuous,
        }
    }

    /// Where faces may be that the last frame did not report: tracks hidden for the moment, and new ones
    /// awaiting confirmation. To hide faces, use [`Covers`](crate::Covers).
    pub fn unreported(&self) -> impl Iterator<Item = Pose> + '_ {
        self.tracks.faces(false).map(|face| face.pose)
    }

    /// Whether the last frame began a shot: it was the first, changed size, or came after a cut, dissolve or wipe.
    pub fn is_new_shot(&self) -> bool {
        self.is_new_shot
    }

    /// Every pose that the swarms looked at in the last frame.
    pub fn particles(&self) -> &[Pose] {
        self.scorer.trace()
    }

    /// Sets how much [`Self::flight`] records from now on.
    #[doc(hidden)]
    pub fn watch_swarms(&mut self, watch: Watch) {
        self.scorer.flight.watch = watch;
    }

    /// What the swarms did in the last frame.
    #[doc(hidden)]
    pub fn flight(&self) -> &Flight {
        &self.scorer.flight
    }

    /// How many places the last frame had scored, by a classifier or by a head's look.
    pub fn evaluations(&self) -> u64 {
        self.scorer.evaluations()
    }
}
