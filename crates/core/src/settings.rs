//! What a search may be told.

use crate::error::Error;

/// How to search. Start from [`Settings::default`] and change the fields that you need.
///
/// With the `serde` feature, a missing field takes its default and an unknown one is refused.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Settings {
    /// The smallest face to look for, in pixels; at least 8. By default it is 24 or, if that is more, a
    /// thirtieth of the shorter side for a tracker and a fiftieth for a detector.
    pub min_face: Option<f32>,
    /// The largest face to look for, in pixels. By default, one that fills the frame.
    pub max_face: Option<f32>,
    /// The largest tilt either way, 0 to 180 degrees. By default the model's own: 180 for the
    /// default model.
    pub max_roll: Option<f32>,
    /// The least score to report, 0 to 1. By default the model's own.
    pub threshold: Option<f32>,
    /// Multiplies the search budget; 0.05 to 100.
    pub effort: f32,
    /// The same pixels, settings and seed give the same faces, whatever `threads` is.
    pub seed: u64,
    /// The most threads of the current rayon pool that one search may use. Small jobs use one.
    pub threads: usize,
    /// How strongly a tracker steadies slow faces; 0 (off) to 100.
    pub smoothing: f32,
    /// For hiding faces, where a miss costs more than time. Clutter cannot use up the search for clear faces,
    /// and a tracker searches whatever has changed in the very frame that it changes.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) thorough: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            min_face: None,
            max_face: None,
            max_roll: None,
            threshold: None,
            effort: 1.0,
            seed: 0,
            threads: 1,
            smoothing: 1.0,
            thorough: false,
        }
    }
}

impl Settings {
    /// Fails if a field is out of range.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        let least_face = self.min_face.unwrap_or(8.0);
        Error::check_ranges([
            ("min_face", self.min_face, 8.0..=1e6, "from 8 to 1000000 pixels"),
            (
                "max_face",
                self.max_face,
                least_face..=1e6,
                "from the smallest face (8 or more) to 1000000 pixels",
            ),
            ("max_roll", self.max_roll, 0.0..=180.0, "from 0 to 180 degrees"),
            ("threshold", self.threshold, 0.0..=1.0, "from 0 to 1"),
            ("effort", Some(self.effort), 0.05..=100.0, "from 0.05 to 100"),
            ("threads", Some(self.threads as f32), 1.0..=4096.0, "from 1 to 4096"),
            ("smoothing", Some(self.smoothing), 0.0..=100.0, "from 0 to 100"),
        ])
    }
}

#[cfg(all(test, feature = "serde"))]
mod tests {
    use serde_json::{from_str, to_string};

    use super::*;

    #[test]
    fn missing_fields_take_their_defaults_and_misspelt_ones_are_refused() {
        let settings: Settings = from_str(r#"{"min_face": 40}"#).unwrap();
        assert_eq!(settings, Settings { min_face: Some(40.0), ..Settings::default() });
        assert_eq!(from_str::<Settings>(&to_string(&settings).unwrap()).unwrap(), settings);
        assert!(from_str::<Settings>(r#"{"minface": 40}"#).unwrap_err().to_string().contains("minface"));
    }
}
