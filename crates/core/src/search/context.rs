//! What every step of the default search works on.

use super::space::Space;
use super::tuning::Tuning;
use crate::model::cascade::Cascade;
use crate::scorer::FrameScorer;
use crate::settings::Settings;

pub(crate) struct SearchContext<'a> {
    pub frame: FrameScorer<'a>,
    pub model: &'a Cascade,
    pub space: Space,
    pub tuning: &'a Tuning,
    pub effort: f32,
    /// The log odds that a face must reach.
    pub threshold: f32,
    pub is_thorough: bool,
}

impl<'a> SearchContext<'a> {
    pub fn new(
        frame: FrameScorer<'a>,
        model: &'a Cascade,
        space: Space,
        tuning: &'a Tuning,
        settings: &Settings,
    ) -> Self {
        let threshold = log_odds(settings.threshold.unwrap_or(model.threshold));
        Self {
            frame,
            model,
            space,
            tuning,
            effort: settings.effort,
            threshold,
            is_thorough: settings.thorough,
        }
    }

    /// The log odds of a face that nobody would call faint.
    pub fn clear_threshold(&self) -> f32 {
        self.threshold.max(log_odds(self.model.threshold))
    }

    /// How many candidates from this many cells the verifier may turn down. Clutter must not use up a thorough search.
    pub fn verifier_budget(&self, cells: usize, spare: usize) -> usize {
        let budget = (cells as f32 / self.tuning.cells_per_rejection).ceil() as usize + spare;
        if self.is_thorough { usize::MAX } else { budget }
    }

    /// The same for the whole of a picture.
    pub fn picture_budget(&self, cells: usize) -> usize {
        self.verifier_budget(cells, 5)
    }
}

/// The log odds that a score stands for.
fn log_odds(score: f32) -> f32 {
    libm::logf(score / (1.0 - score)).clamp(-20.0, 20.0)
}
