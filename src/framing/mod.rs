//! `follow`'s camera operator. See docs/follow.md.
//!
//! ```text
//! faces ──subject──▶ group ──operator──▶ region ──cropper──▶ frame
//! ```

mod composition;
mod dead_zone;
mod easing;
mod operator;
mod subject;
#[cfg(test)]
mod tests;

use anyhow::Result;
use faceswarm_pictures::pixels::{Cropper, Region};
use faceswarm_sinks::Processed;
use faceswarm_sources::Frame;
pub(crate) use operator::Manner;
use operator::Operator;
use subject::Subject;
pub(crate) use subject::Who;

pub(crate) struct Framer {
    who: Who,
    manner: Manner,
    /// A camera's source has none: what looks like one is a hand over the lens, or the light going on.
    source_has_cuts: bool,
    shot: Option<Shot>,
    cropper: Cropper,
    cropped: Frame,
}

struct Shot {
    picture: [f64; 2],
    subject: Subject,
    operator: Operator,
    last_time: f64,
}

impl Framer {
    pub fn new(who: Who, manner: Manner, source_has_cuts: bool) -> Self {
        Self {
            who,
            manner,
            source_has_cuts,
            shot: None,
            cropper: Cropper::default(),
            cropped: Frame::default(),
        }
    }

    /// Call it for every frame. Gives the region to show.
    pub fn aim(&mut self, processed: Processed<'_>, is_new_shot: bool) -> Region {
        let (frame, faces) = (processed.frame, processed.faces_and_persons());
        let picture = [frame.width() as f64, frame.height() as f64];
        let is_cut = is_new_shot && self.source_has_cuts;
        let shot = match self.shot.take().filter(|shot| shot.picture == picture && !is_cut) {
            Some(mut shot) => {
                let seconds = frame.seconds_watched_since(std::mem::replace(&mut shot.last_time, frame.time));
                shot.operator.advance(shot.subject.update(seconds, faces), seconds);
                shot
            }
            None => {
                let mut subject =
                    Subject::new(self.who, picture, Operator::widest(self.manner.output, picture));
                let operator = Operator::new(self.manner, picture, subject.update(0.0, faces));
                Shot { picture, subject, operator, last_time: frame.time }
            }
        };
        self.shot.insert(shot).operator.region()
    }

    /// That region as a frame of its own, with nothing to draw on it.
    pub fn crop(&mut self, frame: &Frame, region: Region) -> Result<Processed<'_>> {
        self.cropped.copy_times_from(frame);
        self.cropper.crop(&frame.picture, region, self.manner.output, &mut self.cropped.picture)?;
        Ok(Processed::bare(&self.cropped))
    }
}
