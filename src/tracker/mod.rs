//! Faces followed from frame to frame.

use crate::{Error, Face, GrayView, Model, Pose, Settings};

/// Follows the faces in a video, giving each a lasting id.
#[derive(Debug)]
pub struct Tracker {}

impl Tracker {
    /// Fails if a setting is out of range.
    pub fn new(_model: &Model, settings: &Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {})
    }

    /// The confirmed faces in view in `frame`, by id. `time` is in seconds from any fixed moment.
    pub fn track(&mut self, _frame: GrayView<'_>, _time: f64) -> &[Face] {
        &[]
    }

    /// Where faces may be that the last frame did not report: tracks hidden for the moment, and
    /// new ones awaiting confirmation. Cover these too when hiding faces.
    pub fn unreported(&self) -> impl Iterator<Item = Pose> + '_ {
        std::iter::empty()
    }

    /// Every pose that the swarms looked at in the last frame.
    pub fn particles(&self) -> &[Pose] {
        &[]
    }

    /// How many classifier calls the last frame took.
    pub fn evaluations(&self) -> u64 {
        0
    }
}
