//! Scores poses on a frame: builds the pyramid under them, samples their patches and classifies them.

mod patches;
mod pyramid;

pub(crate) use patches::{FrameScorer, Scorer};
