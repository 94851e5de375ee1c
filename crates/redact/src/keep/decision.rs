//! What becomes of the tracks that `--keep` or `--keep-id` bear on.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Of one file. A track that it does not name is hidden.
#[derive(Default)]
pub(crate) struct Decisions(pub BTreeMap<u64, Decision>);

pub(crate) struct Decision {
    /// Empty for a near match.
    pub spared: Vec<RangeInclusive<u64>>,
    /// Whether that is all of its frames.
    pub is_whole: bool,
    /// Whom it resembles, and how much. Nothing if only its id spares it.
    pub likeness: Option<(String, f32)>,
}
