//! The keywords that a detector, a tracker and covers share.

use faceswarm_core::Settings;
use pyo3::prelude::*;

use crate::numbers::whole;

/// `limits` are `min_face`, `max_face`, `max_roll` and `threshold`.
pub fn new(limits: [Option<f32>; 4], effort: f32, seed: i128, threads: i128) -> PyResult<Settings> {
    let mut settings = Settings::default();
    [settings.min_face, settings.max_face, settings.max_roll, settings.threshold] = limits;
    (settings.effort, settings.seed, settings.threads) =
        (effort, whole("seed", seed)?, whole("threads", threads)?);
    Ok(settings)
}

/// The call that makes a `class` like this one, with only what differs from the defaults.
pub fn repr(class: &str, model: Option<&Bound<'_, PyAny>>, settings: &Settings) -> PyResult<String> {
    let keywords = |settings: &Settings| {
        let Settings { min_face, max_face, max_roll, threshold, effort, seed, threads, smoothing, .. } =
            settings;
        let limit = |value: &Option<f32>| value.map(|value| value.to_string()).unwrap_or_default();
        [
            format!("min_face={}", limit(min_face)),
            format!("max_face={}", limit(max_face)),
            format!("max_roll={}", limit(max_roll)),
            format!("threshold={}", limit(threshold)),
            format!("effort={effort}"),
            format!("seed={seed}"),
            format!("threads={threads}"),
            format!("smoothing={smoothing}"),
        ]
    };
    let model = match model {
        Some(model) if model.is_instance_of::<pyo3::types::PyBytes>() => Some("model=b'...'".into()),
        Some(model) => Some(format!("model={}", model.repr()?)),
        None => None,
    };
    let usual = keywords(&Settings::default());
    let changed = keywords(settings).into_iter().filter(|keyword| !usual.contains(keyword));
    Ok(format!("{class}({})", model.into_iter().chain(changed).collect::<Vec<_>>().join(", ")))
}
