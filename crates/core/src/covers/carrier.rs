//! Carrying a place that someone has pointed at through a video, by its look alone.

use crate::face::Face;
use crate::image_view::ImageView;
use crate::kernels::Backend;
use crate::pose::Pose;
use crate::scorer::Scorer;
use crate::tracker::follow::Follower;
use crate::tracks::settings::TrackSettings;
use crate::tracks::track::{Sighting, Track};

/// No detection will put it back on its target, so its look changes slowly and drifts less.
const LOOK_SECONDS: f32 = 0.6;

/// Follows one place, forwards or backwards.
#[derive(Debug)]
pub struct Carrier {
    scorer: Scorer,
    follower: Follower,
    settings: TrackSettings,
    track: Track,
}

impl Carrier {
    /// `pose` is the square of a face, or of whatever a head of that size would fill.
    pub fn new(frame: ImageView<'_>, pose: Pose) -> Self {
        let settings = TrackSettings { look_seconds: LOOK_SECONDS, ..TrackSettings::for_hiding() };
        let (mut scorer, follower) = (Scorer::new(Backend::best(), 1), Follower::new(&settings, 0));
        let mut frame = scorer.begin(frame);
        frame.expect_at_least(0.0);
        let look = follower.look_at(&mut frame, pose);
        let mut track = Track::new(&Sighting { face: Face::new(pose, 1.0), margin: 0.0, head: pose, look });
        track.is_confirmed = true;
        Self { scorer, follower, settings, track }
    }

    /// Where it is in a frame `seconds` from the last, unless it has left or has been out of sight for too long.
    pub fn step(&mut self, image: ImageView<'_>, seconds: f32) -> Option<Pose> {
        let Self { scorer, follower, settings, track } = self;
        let mut frame = scorer.begin(image);
        frame.expect_at_least(0.0);
        track.advance(seconds.max(1e-3));
        if let Some(found) = follower.find(&mut frame, track, false, settings) {
            track.follow(&found, settings, 0.0);
        }
        let pose = track.cover(settings)?.pose;
        pose.clipped_bounds(image.width(), image.height()).map(|_| pose)
    }
}
