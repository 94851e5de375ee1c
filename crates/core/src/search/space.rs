//! The poses that a search may visit.

use rand::Rng;

use crate::model::Model;
use crate::pose::{Pose, wrap_degrees};
use crate::settings::Settings;

/// A face whose square is this many times the shorter side still shows both eyes and the mouth.
const FULL_FRAME: f32 = 1.2;
/// One this large shows enough to be known. Whole scenes can pass for one, so only a thorough search takes the risk.
const CLOSE_UP: f32 = 1.6;

/// The ranges that settings and a picture's size come to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Space {
    /// The least and greatest `cx`.
    pub x: [f32; 2],
    /// The least and greatest `cy`.
    pub y: [f32; 2],
    /// The smallest and largest face.
    pub size: [f32; 2],
    /// Degrees either way; at 180 the axis wraps.
    pub max_roll: f32,
}

impl Space {
    pub(crate) const UNBOUNDED: Self =
        Self { x: [f32::MIN, f32::MAX], y: [f32::MIN, f32::MAX], size: [1.0, f32::MAX], max_roll: 180.0 };

    /// The space for a still picture of this width and height, unless it is too small to hold any face asked for.
    pub fn of_picture(extent: [usize; 2], settings: &Settings, model: &Model) -> Option<Self> {
        Self::new(extent, settings, model, if settings.thorough { [100.0, 16.0] } else { [50.0, 24.0] })
    }

    /// The same for a frame of video.
    pub fn of_frame(extent: [usize; 2], settings: &Settings, model: &Model) -> Option<Self> {
        Self::new(extent, settings, model, if settings.thorough { [36.0, 16.0] } else { [30.0, 24.0] })
    }

    /// The same for a frame in which faces are to be hidden.
    pub fn of_covers(extent: [usize; 2], settings: &Settings, model: &Model) -> Option<Self> {
        Self::of_frame(extent, &Settings { thorough: true, ..settings.clone() }, model)
    }

    /// The same for a still picture in which they are.
    pub fn of_covers_in_picture(extent: [usize; 2], settings: &Settings, model: &Model) -> Option<Self> {
        Self::of_picture(extent, &Settings { thorough: true, ..settings.clone() }, model)
    }

    /// By default the smallest face is the shorter side over `parts`, but at least `pixels`.
    fn new(
        extent: [usize; 2],
        settings: &Settings,
        model: &Model,
        [parts, pixels]: [f32; 2],
    ) -> Option<Self> {
        let ([width, height], max_face) =
            (extent.map(|side| side as f32), settings.max_face.unwrap_or(f32::MAX));
        let largest = max_face.min(if settings.thorough { CLOSE_UP } else { FULL_FRAME } * width.min(height));
        let smallest = settings.min_face.unwrap_or((width.min(height) / parts).max(pixels).min(max_face));
        (smallest <= largest).then_some(Self {
            x: [0.0, width - 1.0],
            y: [0.0, height - 1.0],
            size: [smallest, largest],
            max_roll: settings.max_roll.unwrap_or(model.max_roll()),
        })
    }

    /// The nearest pose inside.
    pub(crate) fn confine(&self, pose: Pose) -> Pose {
        let within = |value: f32, [low, high]: [f32; 2]| value.max(low).min(high);
        Pose {
            cx: within(pose.cx, self.x),
            cy: within(pose.cy, self.y),
            size: within(pose.size, self.size),
            roll: within(wrap_degrees(pose.roll), [-self.max_roll, self.max_roll]),
        }
    }

    /// Whether a pose is inside, give or take the error of measuring it.
    pub(crate) fn admits(&self, pose: &Pose) -> bool {
        let nearest = self.confine(*pose);
        (0.8..=1.25).contains(&(pose.size / nearest.size))
            && wrap_degrees(pose.roll - nearest.roll).abs() <= 10.0
            && pose.distance(&nearest) <= 0.15 * pose.size
    }

    /// A pose drawn evenly over position, log size and roll.
    pub(crate) fn random(&self, rng: &mut impl Rng) -> Pose {
        let mut between = |[low, high]: [f32; 2]| low + (high - low) * rng.random::<f32>();
        Pose {
            cx: between(self.x),
            cy: between(self.y),
            size: libm::expf(between(self.size.map(libm::logf))),
            roll: wrap_degrees(between([-self.max_roll, self.max_roll])),
        }
    }
}
