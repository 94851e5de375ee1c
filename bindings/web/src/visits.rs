//! Who comes and goes.

use faceswarm_core as core;
use wasm_bindgen::prelude::*;

use crate::error::RangeError;
use crate::rows;

#[wasm_bindgen]
pub struct Visits(core::Visits);

#[wasm_bindgen]
impl Visits {
    #[wasm_bindgen(constructor)]
    pub fn new(leave_after: Option<f32>, expects_persons: bool) -> Result<Self, RangeError> {
        Ok(Self(core::Visits::new(leave_after.unwrap_or(core::Visits::LEAVE_AFTER), expects_persons)?))
    }

    pub fn update(&mut self, faces: &[f64], time: f64) -> Vec<f64> {
        rows::of_events(self.0.update(&rows::to_faces(faces), time))
    }

    pub fn finish(&mut self) -> Vec<f64> {
        rows::of_events(self.0.finish())
    }

    #[wasm_bindgen(js_name = noteGap)]
    pub fn note_gap(&mut self) {
        self.0.note_gap();
    }
}
