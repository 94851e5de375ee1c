//! Finding a face from memory: a store of faces, engines that learn from marks, and a page to mark them on.
//!
//! It sends nothing off the machine, and no other crate of the project depends on it but the
//! `faceswarm` program. It has no stable interface.

mod add;
mod bench;
mod catalogue;
mod classify;
mod describe;
mod eigen;
mod engine;
mod finder;
mod labels;
mod matrix;
mod portrait;
mod recorder;
mod search;
mod store;
mod tensors;
mod train;
mod web;

pub use add::add;
pub use bench::{BenchOptions, bench};
pub use catalogue::Choices;
pub use classify::Method;
pub use engine::EngineKind;
pub use finder::Finder;
pub use labels::Labels;
pub use recorder::Recorder;
pub use store::{Store, Unwanted};
pub use train::{fit_baseline, train};
pub use web::serve;
