//! What a search may be told.

use faceswarm_core::Settings;

use crate::status::{Failure, check_reserved};

/// Leaves a setting to the library.
pub const FACESWARM_AUTO: f32 = -1.0;

pub fn unless_auto(value: f32) -> Option<f32> {
    (value != FACESWARM_AUTO).then_some(value)
}

/// How to search. Start from faceswarm_default_settings().
#[repr(C)]
pub struct faceswarm_settings {
    /// The same pixels, settings and seed give the same faces.
    pub seed: u64,
    /// The smallest face to look for, in pixels; at least 8. With FACESWARM_AUTO it is 24 or, if that is more, a
    /// thirtieth of the shorter side for a tracker and a fiftieth for a detector.
    pub min_face: f32,
    /// The largest. With FACESWARM_AUTO, one that fills the picture.
    pub max_face: f32,
    /// The largest tilt either way, 0 to 180 degrees. With FACESWARM_AUTO, the model's own.
    pub max_roll: f32,
    /// The least score to report, 0 to 1. With FACESWARM_AUTO, the model's own.
    pub threshold: f32,
    /// Multiplies the search budget; 0.05 to 100.
    pub effort: f32,
    /// How strongly a tracker steadies slow faces; 0 (off) to 100.
    pub smoothing: f32,
    /// The most threads that one search may use. At 1 the library starts none.
    pub threads: u32,
    pub reserved: [u32; 15],
}

/// Seed 0, effort 1, smoothing 1, one thread, and FACESWARM_AUTO for the rest.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_default_settings() -> faceswarm_settings {
    let Settings { effort, seed, threads, smoothing, .. } = Settings::default();
    let [min_face, max_face, max_roll, threshold] = [FACESWARM_AUTO; 4];
    let (threads, reserved) = (threads as u32, [0; 15]);
    faceswarm_settings { seed, min_face, max_face, max_roll, threshold, effort, smoothing, threads, reserved }
}

pub fn or_default(given: Option<&faceswarm_settings>) -> Result<Settings, Failure> {
    let mut settings = Settings::default();
    if let Some(given) = given {
        check_reserved(&given.reserved, "settings")?;
        [settings.min_face, settings.max_face, settings.max_roll, settings.threshold] =
            [given.min_face, given.max_face, given.max_roll, given.threshold].map(unless_auto);
        (settings.effort, settings.smoothing) = (given.effort, given.smoothing);
        (settings.seed, settings.threads) = (given.seed, given.threads as usize);
    }
    Ok(settings)
}
