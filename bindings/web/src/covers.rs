//! What to hide, and hiding it.

use faceswarm_core::{self as core, CoverStyle};
use wasm_bindgen::prelude::*;

use crate::error::RangeError;
use crate::picture::Picture;
use crate::rows;
use crate::search::Setup;

#[wasm_bindgen]
pub struct Covers(core::Covers);

#[wasm_bindgen]
impl Covers {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: Setup) -> Result<Self, RangeError> {
        Ok(Self(core::Covers::new(&setup.model, &setup.settings)?))
    }

    pub fn find(&mut self, frame: &Picture, time: f64) -> Result<Vec<f64>, RangeError> {
        Ok(rows::of_faces(self.0.find(frame.view()?, time)))
    }

    #[wasm_bindgen(js_name = findInPicture)]
    pub fn find_in_picture(&mut self, picture: &Picture) -> Result<Vec<f64>, RangeError> {
        Ok(rows::of_faces(self.0.find_in_picture(picture.view()?)))
    }

    pub fn particles(&self) -> Vec<f32> {
        rows::of_poses(self.0.particles().iter().copied())
    }

    #[wasm_bindgen(js_name = isNewShot)]
    pub fn is_new_shot(&self) -> bool {
        self.0.is_new_shot()
    }

    pub fn evaluations(&self) -> f64 {
        self.0.evaluations() as f64
    }
}

#[wasm_bindgen]
pub enum Style {
    Blur,
    Mosaic,
    Solid,
}

#[wasm_bindgen]
pub fn hide(picture: &mut Picture, channels: usize, faces: &[f64], style: Style) -> Result<(), RangeError> {
    let style = match style {
        Style::Blur => CoverStyle::Blur,
        Style::Mosaic => CoverStyle::Mosaic,
        Style::Solid => CoverStyle::Solid,
    };
    let Picture { bytes, width, height, stride, .. } = picture;
    Ok(core::hide(bytes, [*width, *height, channels], *stride, &rows::to_faces(faces), style)?)
}
