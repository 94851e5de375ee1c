//! Finding a face from memory: a store of faces, engines that learn from marks, and a page to mark them on.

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

pub(crate) use add::add;
pub(crate) use bench::{BenchOptions, bench};
pub(crate) use catalogue::Choices;
pub(crate) use classify::Method;
pub(crate) use engine::EngineKind;
pub(crate) use finder::Finder;
pub(crate) use labels::Labels;
pub(crate) use recorder::Recorder;
pub(crate) use store::{Store, Unwanted};
pub(crate) use train::{fit_baseline, train};
pub(crate) use web::serve;
