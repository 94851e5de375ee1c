//! Finding a face from memory: a store of faces, engines that learn from marks, and a page to mark them on.
//!
//! ```text
//! add:    photo, video ─▶ detection ─▶ align ─▶ describe ─▶ store (SQLite)
//! serve:  store ─▶ index (an engine, and each class's scores) ─▶ search ─▶ web
//! train:  labels ─▶ detection ─▶ align ─▶ describe ─▶ classify ─▶ store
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
mod feature;
mod index;
mod labels;
mod matrix;
mod progress;
mod recorder;
mod search;
mod store;
mod train;
mod web;
mod weights;

pub use add::add;
pub use bench::{BenchOptions, bench};
pub use classify::Method;
pub use detection::DetectorConfig;
pub use engine::EngineKind;
pub use index::IndexOptions;
pub use labels::Labels;
pub use recorder::Recorder;
pub use store::{ForgetList, Store};
pub use train::{fit_baseline, train};
pub use web::serve;
