//! The compiled part of the Python package. Doc comments on what it exports are its docstrings.

mod array;
mod covers;
mod crop;
mod detector;
mod error;
mod event;
mod face;
mod fields;
mod framer;
mod hide;
mod model;
mod numbers;
mod people;
mod poses;
mod recogniser;
mod settings;
mod shared;
mod tracker;
mod visits;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        covers::Covers, crop::upright_crop, detector::Detector, event::Event, face::Face, framer::Crop,
        framer::Framer, hide::hide, people::People, recogniser::Recogniser, tracker::Tracker, visits::Visits,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
