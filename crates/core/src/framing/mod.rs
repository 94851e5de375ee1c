//! A camera operator: the crop that follows faces. See docs/follow.md.
//!
//! ```text
//! faces ──subject──▶ group ──operator──▶ crop
//! ```

mod composition;
mod dead_zone;
mod easing;
mod operator;
mod settings;
mod subject;
#[cfg(test)]
mod tests;

pub use self::composition::Crop;
use self::operator::Operator;
pub use self::settings::{FramingSettings, Who};
use self::subject::{Choice, Subject};
use crate::clock::Clock;
use crate::error::Error;
use crate::face::Face;

/// Steers a steady crop that follows a tracker's faces, as a camera operator would.
#[derive(Debug)]
pub struct Framer {
    settings: FramingSettings,
    choice: Choice,
    clock: Clock,
    shot: Option<Shot>,
}

#[derive(Debug)]
struct Shot {
    picture: [f64; 2],
    subject: Subject,
    operator: Operator,
}

impl Framer {
    /// Fails if a setting is out of range.
    pub fn new(settings: &FramingSettings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self { settings: *settings, choice: Choice::default(), clock: Clock::default(), shot: None })
    }

    /// The part to show of the next frame, whose width and height are `extent`. It jumps if that `is_new_shot`.
    pub fn aim(&mut self, faces: &[Face], extent: [usize; 2], time: f64, is_new_shot: bool) -> Crop {
        let Self { settings, choice, clock, .. } = self;
        let (picture, seconds) = (extent.map(|side| side.max(1) as f64), clock.step_to(time));
        let shot = match self.shot.take().filter(|shot| shot.picture == picture && !is_new_shot) {
            Some(mut shot) => {
                shot.operator.advance(shot.subject.update(faces, time, seconds, choice), seconds);
                shot
            }
            None => {
                let mut subject = Subject::new(settings.who, picture, settings.widest(picture));
                let operator = Operator::new(*settings, picture, subject.update(faces, time, 0.0, choice));
                Shot { picture, subject, operator }
            }
        };
        self.shot.insert(shot).operator.crop()
    }

    /// For [`Who::Chosen`]: the track to show from now on, and then any other track of its person.
    pub fn choose(&mut self, track: Option<u64>) {
        if self.choice.track != track {
            (self.choice.track, self.choice.person) = (track, None);
        }
    }

    /// Call it before the first frame after the source has stalled. No time passes in a gap.
    pub fn note_gap(&mut self) {
        self.clock.note_gap();
    }

    /// The track of the main face that it shows.
    pub fn shown(&self) -> Option<u64> {
        self.shot.as_ref()?.subject.main_track
    }
}
