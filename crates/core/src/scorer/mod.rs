//! Scores poses on a frame: builds the pyramid under them, samples their patches and classifies them.

mod cells;
mod chroma;
mod frame;
mod pyramid;
mod sampler;

pub(crate) use cells::Cells;
pub(crate) use frame::{FrameScorer, Scorer};
