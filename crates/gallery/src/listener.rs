//! How a caller hears of the work.

use indicatif::ProgressBar;

use super::note::Note;

/// A store and a set of labels each have one, for all that is done with them. Any thread may call it.
#[derive(Clone, Copy)]
pub struct Listener {
    pub tell: fn(Note),
    /// Starts a bar, given how many things there are, if that is known, and what they are.
    pub progress: fn(Option<u64>, &str) -> ProgressBar,
}

#[cfg(test)]
impl Listener {
    pub(crate) const NOBODY: Self = Self { tell: drop, progress: |_, _| ProgressBar::hidden() };
}
