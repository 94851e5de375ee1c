//! A detector's weights.

use std::mem::MaybeUninit;

use faceswarm_core::Model;

use crate::pointer::{bytes, create, free};
use crate::status::{faceswarm_status, guard};

/// Weights other than the default model's. It may be freed while detectors and trackers made from it live on.
pub struct faceswarm_model(Model);

pub fn or_default(model: Option<&faceswarm_model>) -> Model {
    model.map_or_else(Model::default, |model| model.0.clone())
}

/// The published detector: a linear SVM, one face a picture.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_model_paper(
    model: Option<&mut MaybeUninit<*mut faceswarm_model>>,
) -> faceswarm_status {
    guard(|| create(model, "model", || Ok(faceswarm_model(Model::paper()))))
}

/// Reads the `size` bytes of a model file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_model_from_bytes(
    data: *const u8,
    size: usize,
    model: Option<&mut MaybeUninit<*mut faceswarm_model>>,
) -> faceswarm_status {
    // SAFETY: the header asks for that many bytes.
    let data = || unsafe { bytes(data, size, "data") };
    guard(|| create(model, "model", || Ok(faceswarm_model(Model::from_bytes(data()?)?))))
}

/// `model` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_model_free(model: Option<Box<faceswarm_model>>) {
    free(model);
}
