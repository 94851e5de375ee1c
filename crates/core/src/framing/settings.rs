//! What a framer may be told.

use crate::error::Error;

/// Whom a [`Framer`](crate::Framer) shows.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Who {
    /// The largest face near the middle, and one that moves before one that never has.
    Main,
    /// The main face, and each other that fits beside it.
    All,
    /// The track that [`Framer::choose`](crate::Framer::choose) names.
    Chosen,
    /// Whoever is at this pixel at this time, or first comes there afterwards.
    #[allow(missing_docs)]
    At { x: f32, y: f32, time: f64 },
}

/// How to frame. Start from [`FramingSettings::default`] and change the fields that you need.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct FramingSettings {
    /// Whom to show.
    pub who: Who,
    /// The crop's width over its height. By default the frame's.
    pub aspect: Option<f32>,
    /// Multiplies the speed of every pan and zoom; 0.1 to 10.
    pub speed: f32,
    /// The smallest crop is this many times smaller than the largest; 1 to 20.
    pub max_zoom: f32,
}

impl Default for FramingSettings {
    fn default() -> Self {
        Self { who: Who::Main, aspect: None, speed: 1.0, max_zoom: 3.0 }
    }
}

impl FramingSettings {
    pub(super) fn check(&self) -> Result<(), Error> {
        Error::check_ranges([
            ("aspect", self.aspect, 1e-5..=1e5, "from 0.00001 to 100000"),
            ("speed", Some(self.speed), 0.1..=10.0, "from 0.1 to 10"),
            ("max_zoom", Some(self.max_zoom), 1.0..=20.0, "from 1 to 20"),
        ])
    }

    /// The largest crop of that shape.
    pub(super) fn widest(&self, [width, height]: [f64; 2]) -> [f64; 2] {
        let aspect = self.aspect.map_or(width / height, f64::from);
        [width.min(height * aspect), height.min(width / aspect)]
    }
}
