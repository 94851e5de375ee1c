//! The people in photos and videos: a store of faces, who each one is, engines that learn from marks, and a page.
//!
//! ```text
//! add:    photo, video ─▶ detection ─▶ sighting ─▶ describe ─▶ store (SQLite) ─▶ people ─▶ regions
//! export: store ─▶ copies, or regions in sidecars
//! find:   photo ─▶ detection ─▶ matching, against the store
//! serve:  store ─▶ index (an engine, and each class's scores) ─▶ search ─▶ web
//! train:  labels ─▶ detection ─▶ sighting ─▶ describe ─▶ classify ─▶ store
//! ```
//!
//! It sends nothing off the machine, and stores no face unless asked to. It is a part of the
//! `faceswarm` program, with no stable interface.

mod add;
mod align;
mod bench;
mod classify;
mod describe;
mod detection;
mod eigen;
mod engine;
mod error;
mod exclusions;
mod export;
mod feature;
mod find;
mod index;
mod inputs;
mod labels;
mod listener;
mod matching;
mod matrix;
mod note;
mod people;
mod place;
mod recorder;
mod regions;
mod search;
mod sighting;
mod store;
mod train;
mod web;
mod weights;

pub use add::add;
pub use bench::{BenchOptions, bench};
pub use classify::Method;
pub use detection::DetectorConfig;
pub use engine::EngineKind;
pub use error::Error;
pub use exclusions::Exclusion;
pub use export::{ExportOptions, export};
pub use find::{Finding, find};
pub use index::IndexOptions;
pub use labels::Labels;
pub use listener::Listener;
pub use matching::Match;
pub use note::Note;
pub use recorder::Recorder;
pub use store::{
    Appearance, ClassEntry, FaceEntry, FaceSource, ForgetList, ModelChoice, Person, SourceEntry, Store,
};
pub use train::{fit_baseline, train};
pub use web::serve;
