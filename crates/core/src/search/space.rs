//! The poses that a search may visit.

use rand::Rng;

use crate::pose::wrap_degrees;
use crate::{GrayView, Pose, Settings};

/// A face whose square is this many times the shorter side still shows both eyes and the mouth.
const FULL_FRAME: f32 = 1.2;

#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct Space {
    /// The least and greatest `cx`.
    pub x: [f32; 2],
    pub y: [f32; 2],
    pub size: [f32; 2],
    /// Degrees either way; at 180 the axis wraps.
    pub max_roll: f32,
}

impl Space {
    /// The space for a still picture, unless it is too small to hold any face asked for.
    pub fn of_picture(picture: GrayView<'_>, settings: &Settings, model_max_roll: f32) -> Option<Self> {
        Self::new(picture, settings, model_max_roll, |shorter| (shorter / 50.0).max(24.0))
    }

    /// The same for a frame of video.
    pub fn of_frame(frame: GrayView<'_>, settings: &Settings, model_max_roll: f32) -> Option<Self> {
        Self::new(frame, settings, model_max_roll, |shorter| (shorter / 10.0).max(8.0))
    }

    fn new(
        picture: GrayView<'_>,
        settings: &Settings,
        max_roll: f32,
        min_face: fn(f32) -> f32,
    ) -> Option<Self> {
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let largest = settings.max_face.unwrap_or(f32::MAX).min(FULL_FRAME * width.min(height));
        let smallest = settings
            .min_face
            .unwrap_or(min_face(width.min(height)).min(settings.max_face.unwrap_or(f32::MAX)));
        (smallest <= largest).then_some(Self {
            x: [0.0, width - 1.0],
            y: [0.0, height - 1.0],
            size: [smallest, largest],
            max_roll: settings.max_roll.unwrap_or(max_roll),
        })
    }

    /// The nearest pose inside.
    pub fn confine(&self, pose: Pose) -> Pose {
        let within = |value: f32, [low, high]: [f32; 2]| value.max(low).min(high);
        Pose {
            cx: within(pose.cx, self.x),
            cy: within(pose.cy, self.y),
            size: within(pose.size, self.size),
            roll: within(wrap_degrees(pose.roll), [-self.max_roll, self.max_roll]),
        }
    }

    /// A pose drawn evenly over position, log size and roll.
    pub(crate) fn random(&self, rng: &mut impl Rng) -> Pose {
        let mut between = |[low, high]: [f32; 2]| low + (high - low) * rng.random::<f32>();
        Pose {
            cx: between(self.x),
            cy: between(self.y),
            size: between(self.size.map(f32::ln)).exp(),
            roll: wrap_degrees(between([-self.max_roll, self.max_roll])),
        }
    }
}
