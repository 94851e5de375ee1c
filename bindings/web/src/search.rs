//! The detector and the tracker, and what they are made from.

use faceswarm_core::flight::Watch;
use faceswarm_core::{self as core, Model, Settings};
use wasm_bindgen::prelude::*;

use crate::error::RangeError;
use crate::picture::Picture;
use crate::rows;

/// A model and settings. A setting that is not given keeps the core's default.
#[wasm_bindgen]
pub struct Setup {
    pub(crate) model: Model,
    pub(crate) settings: Settings,
}

#[wasm_bindgen]
impl Setup {
    #[wasm_bindgen(js_name = withDefaultModel)]
    pub fn with_default_model() -> Self {
        Self { model: Model::default(), settings: Settings::default() }
    }

    #[wasm_bindgen(js_name = withPaperModel)]
    pub fn with_paper_model() -> Self {
        Self { model: Model::paper(), settings: Settings::default() }
    }

    #[wasm_bindgen(js_name = withModelFile)]
    pub fn with_model_file(bytes: &[u8]) -> Result<Self, RangeError> {
        Ok(Self { model: Model::from_bytes(bytes)?, settings: Settings::default() })
    }

    #[wasm_bindgen(js_name = maxFileBytes)]
    pub fn max_file_bytes() -> usize {
        Model::MAX_BYTES
    }

    pub fn limit(
        &mut self,
        min_face: Option<f32>,
        max_face: Option<f32>,
        max_roll: Option<f32>,
        threshold: Option<f32>,
    ) {
        let settings = &mut self.settings;
        (settings.min_face, settings.max_face) = (min_face, max_face);
        (settings.max_roll, settings.threshold) = (max_roll, threshold);
    }

    pub fn tune(&mut self, effort: Option<f32>, seed: Option<u64>, smoothing: Option<f32>) {
        let settings = &mut self.settings;
        settings.effort = effort.unwrap_or(settings.effort);
        settings.seed = seed.unwrap_or(settings.seed);
        settings.smoothing = smoothing.unwrap_or(settings.smoothing);
    }
}

#[wasm_bindgen]
pub struct Detector(core::Detector);

#[wasm_bindgen]
impl Detector {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: Setup) -> Result<Self, RangeError> {
        Ok(Self(core::Detector::new(&setup.model, &setup.settings)?))
    }

    pub fn detect(&mut self, picture: &Picture) -> Result<Vec<f64>, RangeError> {
        Ok(rows::of_faces(self.0.detect_image(picture.view()?)))
    }

    #[wasm_bindgen(js_name = watchSwarms)]
    pub fn watch_swarms(&mut self, is_on: bool) {
        self.0.watch_swarms(if is_on { Watch::Always } else { Watch::Off });
    }

    pub fn flight(&self, iteration: usize) -> Vec<f32> {
        rows::of_flight(self.0.flight(), iteration)
    }

    pub fn evaluations(&self) -> f64 {
        self.0.evaluations() as f64
    }
}

#[wasm_bindgen]
pub struct Tracker(core::Tracker);

#[wasm_bindgen]
impl Tracker {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: Setup) -> Result<Self, RangeError> {
        Ok(Self(core::Tracker::new(&setup.model, &setup.settings)?))
    }

    pub fn track(&mut self, frame: &Picture, time: f64) -> Result<Vec<f64>, RangeError> {
        Ok(rows::of_faces(self.0.track_image(frame.view()?, time)))
    }

    pub fn reset(&mut self) {
        self.0.reset();
    }

    pub fn particles(&self) -> Vec<f32> {
        rows::of_poses(self.0.particles().iter().copied())
    }

    pub fn unreported(&self) -> Vec<f32> {
        rows::of_poses(self.0.unreported())
    }

    #[wasm_bindgen(js_name = isNewShot)]
    pub fn is_new_shot(&self) -> bool {
        self.0.is_new_shot()
    }

    #[wasm_bindgen(js_name = watchSwarms)]
    pub fn watch_swarms(&mut self, is_on: bool) {
        self.0.watch_swarms(if is_on { Watch::Always } else { Watch::Off });
    }

    pub fn flight(&self, iteration: usize) -> Vec<f32> {
        rows::of_flight(self.0.flight(), iteration)
    }

    pub fn evaluations(&self) -> f64 {
        self.0.evaluations() as f64
    }
}
