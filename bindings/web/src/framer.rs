//! The crop that follows faces.

use faceswarm_core::{self as core, Crop, FramingSettings, Who};
use wasm_bindgen::prelude::*;

use crate::error::RangeError;
use crate::rows;

#[wasm_bindgen]
pub struct Framer(core::Framer);

#[wasm_bindgen]
impl Framer {
    /// `at` is x, y and time, and takes the place of `who`. A setting that is not given keeps the core's default.
    #[wasm_bindgen(constructor)]
    pub fn new(
        who: Option<String>,
        at: &[f64],
        aspect: Option<f32>,
        speed: Option<f32>,
        max_zoom: Option<f32>,
    ) -> Result<Self, RangeError> {
        let mut settings = FramingSettings::default();
        settings.who = match (who.as_deref(), at) {
            (_, &[x, y, time]) => Who::At { x: x as f32, y: y as f32, time },
            (Some("all"), _) => Who::All,
            (Some("chosen"), _) => Who::Chosen,
            _ => Who::Main,
        };
        settings.aspect = aspect;
        settings.speed = speed.unwrap_or(settings.speed);
        settings.max_zoom = max_zoom.unwrap_or(settings.max_zoom);
        Ok(Self(core::Framer::new(&settings)?))
    }

    pub fn aim(
        &mut self,
        faces: &[f64],
        width: usize,
        height: usize,
        time: f64,
        is_new_shot: bool,
    ) -> Vec<f64> {
        let Crop { left, top, width, height } =
            self.0.aim(&rows::to_faces(faces), [width, height], time, is_new_shot);
        vec![left, top, width, height]
    }

    pub fn choose(&mut self, track: Option<f64>) {
        self.0.choose(track.map(|id| id as u64));
    }

    #[wasm_bindgen(js_name = noteGap)]
    pub fn note_gap(&mut self) {
        self.0.note_gap();
    }

    pub fn shown(&self) -> Option<f64> {
        self.0.shown().map(|id| id as f64)
    }
}
