//! What the page shows of one person: where else they appear, and who only looks like them.

use anyhow::Result;
use faceswarm_core::identity::Measurement;
use serde::Serialize;

use crate::matching::{Match, Query, best_matches};
use crate::store::Store;

/// The best matches that are looked at, which bounds the length of the page.
const MOST_MATCHES: usize = 500;
pub(super) const LOOKALIKES: usize = 30;

#[derive(Default, Serialize)]
pub(super) struct Person {
    /// False for a face that is too unclear to be called the same as any other.
    reliable: bool,
    /// By file and time.
    appearances: Vec<Match>,
    /// Whether there may be further appearances, which are less alike than these.
    has_more: bool,
    /// Most alike first.
    lookalikes: Vec<Match>,
}

/// The best matches for each face, best first.
pub(super) fn matches(store: &Store, faces: &[Query<'_>]) -> Result<Vec<Vec<Match>>> {
    best_matches(store, faces, MOST_MATCHES)
}

impl Person {
    pub fn new(face: &Measurement, matches: Vec<Match>) -> Self {
        let has_more =
            matches.len() + 1 >= MOST_MATCHES && matches.iter().rev().take(LOOKALIKES).any(|it| it.same);
        let (mut appearances, mut lookalikes): (Vec<_>, Vec<_>) = matches.into_iter().partition(|it| it.same);
        let seconds = |it: &Match| it.time.unwrap_or(0.0);
        appearances.sort_by(|a, b| a.file.cmp(&b.file).then(seconds(a).total_cmp(&seconds(b))));
        lookalikes.truncate(LOOKALIKES);
        Self { reliable: face.is_reliable, appearances, has_more, lookalikes }
    }
}
