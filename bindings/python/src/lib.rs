//! The compiled part of the Python package. Doc comments on what it exports are its docstrings.

mod array;
mod crop;
mod detector;
mod error;
mod face;
mod model;
mod recogniser;
mod settings;
mod shared;
mod tracker;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        crop::upright_crop, detector::Detector, face::Face, recogniser::Recogniser, tracker::Tracker,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
