//! The exhaustive scan, which the demo page races the swarm against.

use faceswarm_core::{Space, baseline};
use wasm_bindgen::prelude::*;

use crate::error::RangeError;
use crate::picture::Picture;
use crate::rows;
use crate::search::Setup;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ advance(more: number, total: number): void }")]
    pub type Progress;

    /// So many `more` of the grid's places have been scored.
    #[wasm_bindgen(method)]
    fn advance(this: &Progress, more: f64, total: f64);
}

/// The count of places scored, and then the faces.
#[wasm_bindgen]
pub fn scan(setup: Setup, picture: &Picture, progress: &Progress) -> Result<Vec<f64>, RangeError> {
    let Setup { model, settings } = &setup;
    settings.check()?;
    let Some(space) = Space::of_picture([picture.width, picture.height], settings, model) else {
        return Ok(vec![0.0]);
    };
    let mut scan = baseline::Scan::new(model, settings, space, 1.0);
    let total = scan.windows() as f64;
    let (faces, evaluations) = scan.search(picture.view()?, &|more| progress.advance(more as f64, total));
    Ok([vec![evaluations as f64], rows::of_faces(&faces)].concat())
}
