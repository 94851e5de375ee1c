//! The recogniser and people. Their weights come as bytes, so that the module does not hold them.

use faceswarm_core::{self as core, Embedding, Face, Pose};
use wasm_bindgen::prelude::*;

use crate::error::RangeError;
use crate::picture::Picture;
use crate::rows;

#[wasm_bindgen]
pub struct Recogniser(core::Recogniser);

#[wasm_bindgen]
impl Recogniser {
    #[wasm_bindgen(constructor)]
    pub fn new(weights: &[u8]) -> Result<Self, RangeError> {
        Ok(Self(core::Recogniser::from_bytes(weights)?))
    }

    /// `pose` is cx, cy, size and roll.
    pub fn embed(
        &mut self,
        picture: &Picture,
        pose: &[f32],
        yaw: Option<f32>,
        pitch: Option<f32>,
    ) -> Result<Option<Vec<f32>>, RangeError> {
        let &[cx, cy, size, roll] = pose else { return Err(RangeError::new("a pose has four numbers")) };
        let mut face = Face::new(Pose { cx, cy, size, roll }, 1.0);
        (face.yaw, face.pitch) = (yaw, pitch);
        Ok(self.0.embed(picture.view()?, &face).map(|embedding| embedding.values().to_vec()))
    }

    pub fn similarity(a: &[f32], b: &[f32]) -> Result<f32, RangeError> {
        Ok(embedding(a)?.similarity(&embedding(b)?))
    }

    pub fn threshold(&self) -> f32 {
        self.0.threshold()
    }
}

#[wasm_bindgen]
pub struct People(core::People);

#[wasm_bindgen]
impl People {
    #[wasm_bindgen(constructor)]
    pub fn new(weights: &[u8]) -> Result<Self, RangeError> {
        Ok(Self(core::People::new(core::Recogniser::from_bytes(weights)?)))
    }

    pub fn identify(&mut self, frame: &Picture, time: f64, faces: &[f64]) -> Result<Vec<f64>, RangeError> {
        let mut faces = rows::to_faces(faces);
        self.0.identify(frame.view()?, time, &mut faces);
        Ok(rows::of_faces(&faces))
    }

    pub fn find(&self, photo: &[f32], last: Option<f64>) -> Result<Option<f64>, RangeError> {
        Ok(self.0.find(&embedding(photo)?, last.map(|id| id as u64)).map(|id| id as f64))
    }

    pub fn count(&self) -> f64 {
        self.0.count() as f64
    }
}

fn embedding(values: &[f32]) -> Result<Embedding, RangeError> {
    values.try_into().ok().and_then(Embedding::from_values).ok_or_else(|| {
        RangeError::new(&format!("an embedding is {} finite numbers that are not all zero", Embedding::LEN))
    })
}
