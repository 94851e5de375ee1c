//! What to hide: the tracks of a search that errs towards finding more, whether or not they are confirmed.

mod carrier;
mod cover;
mod faint;
mod look_back;
mod paint;

pub use self::carrier::Carrier;
pub use self::cover::{Cover, hides};
pub use self::faint::{Faint, add_detected, in_frame, in_picture};
pub use self::look_back::LookBack;
pub use self::paint::{CoverStyle, Plane, Sample, hide, span};
use crate::error::Error;
use crate::face::Face;
use crate::flight::{Flight, Watch};
use crate::image_view::ImageView;
use crate::model::Model;
use crate::pose::Pose;
use crate::settings::Settings;
use crate::tracker::Tracker;
use crate::tracks::Tracks;
use crate::tracks::settings::TrackSettings;

/// Far below a model's own, since a patch of wall hidden costs less than a face shown.
const TRACKER_THRESHOLD: f32 = 0.25;
/// Between the searches of a whole frame. They are closer at first, when all of a shot's faces are new.
const SEARCH_SECONDS: [f64; 2] = [0.25, 1.0];

/// Finds every place to hide in a video: small, faint and brief faces too, and heads that have turned away.
///
/// It costs about as much as a [`Detector`](crate::Detector) on each frame that moves. A face that is missed still shows.
///
/// ```
/// use faceswarm_core::{CoverStyle, Covers, ImageView, Model, Settings, hide};
///
/// let mut covers = Covers::new(&Model::default(), &Settings::default())?;
/// # let (mut pixels, time) = (vec![90; 64 * 48 * 3], 0.0);
/// let places = covers.find(ImageView::rgb(&pixels, 64, 48, 64 * 3)?, time);
/// hide(&mut pixels, [64, 48, 3], 64 * 3, places, CoverStyle::Blur)?;
/// # Ok::<(), faceswarm_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Covers {
    model: Model,
    asked: Settings,
    tracker: Tracker,
    frames: u64,
    shot_start: f64,
    /// The time and the frame by which the next full search is due.
    due: (f64, u64),
    places: Vec<Face>,
    reported: usize,
    near_misses: Vec<Face>,
    evaluations: u64,
}

impl Covers {
    /// Whatever `settings` leave open errs towards finding more. Fails if one is out of range.
    pub fn new(model: &Model, settings: &Settings) -> Result<Self, Error> {
        settings.check()?;
        let threshold = settings.threshold.or(Some(TRACKER_THRESHOLD));
        // A smoothed pose lags behind a face that jumps, and a cover must not.
        let tracking = Settings { threshold, smoothing: 0.0, thorough: true, ..settings.clone() };
        Ok(Self {
            model: model.clone(),
            asked: settings.clone(),
            tracker: Tracker::tuned(model, &tracking, TrackSettings::for_hiding()),
            frames: 0,
            shot_start: 0.0,
            due: (0.0, 0),
            places: Vec::new(),
            reported: 0,
            near_misses: Vec::new(),
            evaluations: 0,
        })
    }

    /// The places to hide in the next frame, each with its track's id. `time` is in seconds from any fixed moment.
    pub fn find(&mut self, frame: ImageView<'_>, time: f64) -> &[Face] {
        let Self { model, asked, tracker, frames, shot_start, due, places, near_misses, evaluations, .. } =
            self;
        (*near_misses, *evaluations) = Default::default();
        let search_in_full = |is_new_shot: bool, tracks: &Tracks| {
            if is_new_shot {
                *shot_start = time;
            } else if time < due.0 && *frames < due.1 {
                return Vec::new();
            }
            // No further apart than a face can be followed back.
            let wait = (time - *shot_start).clamp(SEARCH_SECONDS[0], SEARCH_SECONDS[1]);
            *due = (time + wait, *frames + LookBack::most_frames(frame) as u64);
            let tracked =
                tracks.all.iter().filter(|_| !is_new_shot).map(|track| track.face(&tracks.settings));
            let found = in_frame(model, asked, frame, *frames, &Vec::from_iter(tracked));
            (*near_misses, *evaluations) = (found.near_misses, found.evaluations);
            found.faces
        };
        tracker.track_with(frame, time, search_in_full).clone_into(places);
        (self.frames, self.reported) = (self.frames + 1, places.len());
        let Tracks { all, settings, .. } = &tracker.tracks;
        places.extend(
            all.iter().filter(|track| !track.is_reported()).filter_map(|track| track.cover(settings)),
        );
        *evaluations += tracker.evaluations();
        places
    }

    /// The places to hide in a still picture, which has no bearing on the video.
    pub fn find_in_picture(&mut self, picture: ImageView<'_>) -> &[Face] {
        Faint { faces: self.places, near_misses: self.near_misses, evaluations: self.evaluations } =
            in_picture(&self.model, &self.asked, picture);
        self.evaluations += add_detected(&self.model, &self.asked, picture, &mut self.places);
        self.reported = 0;
        &self.places
    }

    /// So many of the last frame's places, which come first, are those that a [`Tracker`] would report.
    #[doc(hidden)]
    pub fn reported(&self) -> usize {
        self.reported
    }

    /// The places of the last frame that were nearly hidden.
    #[doc(hidden)]
    pub fn near_misses(&self) -> &[Face] {
        &self.near_misses
    }

    /// Whether the last frame began a shot.
    pub fn is_new_shot(&self) -> bool {
        self.tracker.is_new_shot()
    }

    /// Every pose that the swarms looked at in the last frame.
    pub fn particles(&self) -> &[Pose] {
        self.tracker.particles()
    }

    /// Sets how much [`Self::flight`] records from now on.
    #[doc(hidden)]
    pub fn watch_swarms(&mut self, watch: Watch) {
        self.tracker.watch_swarms(watch);
    }

    /// What the swarms did in the last frame.
    #[doc(hidden)]
    pub fn flight(&self) -> &Flight {
        self.tracker.flight()
    }

    /// How many places the last frame or picture had scored.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gray_view::GrayView;

    #[test]
    fn full_searches_are_no_further_apart_than_a_face_can_be_followed_back() {
        let mut covers = Covers::new(&Model::default(), &Settings::default()).unwrap();
        let frame = GrayView::new(&[0; 64 * 48], 64, 48, 64).unwrap().into();
        let is_searched = |&number: &u32| {
            covers.find(frame, f64::from(number) / 1e4);
            covers.evaluations() > covers.tracker.evaluations()
        };
        assert_eq!(Vec::from_iter((0..300).filter(is_searched)), [0, 120, 240]);
    }
}
