//! What every step of the default search works on.

use super::space::Space;
use super::tuning::Tuning;
use crate::model::cascade::Cascade;
use crate::scorer::FrameScorer;

pub(crate) struct SearchContext<'a> {
    pub frame: FrameScorer<'a>,
    pub model: &'a Cascade,
    pub space: Space,
    pub tuning: &'a Tuning,
    pub effort: f32,
    /// The log odds that a face must reach.
    pub threshold: f32,
}

/// The log odds that a score stands for.
pub(crate) fn log_odds(score: f32) -> f32 {
    libm::logf(score / (1.0 - score)).clamp(-20.0, 20.0)
}
