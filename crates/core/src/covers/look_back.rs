//! Following a face back through the frames from before it was found.

use super::cover::enclosing;
use crate::face::Face;
use crate::image_view::ImageView;
use crate::kernels::Backend;
use crate::scorer::Scorer;
use crate::tracker::follow::Follower;
use crate::tracks::settings::TrackSettings;
use crate::tracks::track::{Sighting, Track, head_of};

const MOST_FRAMES: usize = 120;
const MOST_PIXELS: usize = 1 << 28;

/// Adds covers to the frames that a caller has held back. It needs only their faces, so it serves a log's too.
#[derive(Debug)]
pub struct LookBack {
    scorer: Scorer,
    settings: TrackSettings,
}

impl Default for LookBack {
    fn default() -> Self {
        Self { scorer: Scorer::new(Backend::best(), 1), settings: TrackSettings::for_hiding() }
    }
}

impl LookBack {
    /// The most frames like this one that need be held.
    pub fn most_frames(frame: ImageView<'_>) -> usize {
        (MOST_PIXELS / (frame.width() * frame.height()).max(1)).clamp(1, MOST_FRAMES)
    }

    /// Follows the detected `faces` of `frame` back as far as where each was last detected. The `earlier` frames
    /// come newest first, each with its time and the places that are hidden in it.
    pub fn follow<'a>(
        &mut self,
        (frame, mut time): (ImageView<'_>, f64),
        faces: &[Face],
        earlier: impl Iterator<Item = (ImageView<'a>, f64, &'a mut Vec<Face>)>,
    ) {
        let (Self { scorer, settings }, mut earlier) = (self, earlier.peekable());
        let Some((_, _, last)) = earlier.peek() else { return };
        let is_detected = |id, places: &[Face]| places.iter().any(|place| place.id == id && !place.followed);
        let (mut follower, mut frame) = (Follower::new(settings, 0), scorer.begin(frame));
        frame.expect_at_least(0.0);
        let start = |&face: &Face| {
            let head = head_of(&face, settings);
            let mut track =
                Track::new(&Sighting { face, margin: 0.0, head, look: follower.look_at(&mut frame, head) });
            track.id = face.id;
            track
        };
        let is_new = |face: &&Face| !face.followed && face.pose.is_a_place() && !is_detected(face.id, last);
        let mut tracks: Vec<_> = faces.iter().filter(is_new).map(start).collect();
        for (image, earlier_time, places) in earlier {
            tracks.retain(|track| !is_detected(track.id, places));
            if tracks.is_empty() {
                break;
            }
            let (mut frame, dt) =
                (scorer.begin(image), std::mem::replace(&mut time, earlier_time) - earlier_time);
            frame.expect_at_least(0.0);
            tracks.retain_mut(|track| {
                track.advance(dt.max(1e-3) as f32);
                if let Some(found) = follower.find(&mut frame, track, false, settings) {
                    track.follow(&found, settings, 0.0);
                }
                let is_inside =
                    |face: &Face| face.pose.clipped_bounds(image.width(), image.height()).is_some();
                track.cover(settings).filter(is_inside).map(|face| add(face, places)).is_some()
            });
        }
    }
}

fn add(new: Face, places: &mut Vec<Face>) {
    // Followed from both ends of a gap, it is at one of the two places or between them.
    if let Some(own) = places.iter_mut().find(|place| place.id == new.id && new.id.is_some()) {
        own.pose = enclosing(own.pose, new.pose);
    } else if !places.iter().any(|place| !place.followed && place.pose.separation(&new.pose) < 0.25) {
        places.push(new);
    }
}
