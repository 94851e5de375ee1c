//! What becomes of the tracks that `--keep` or `--keep-id` bear on.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use faceswarm_core::Face;

/// Of one file. A track that it does not name is hidden.
#[derive(Default)]
pub(crate) struct Fates(pub BTreeMap<u64, Fate>);

pub(crate) struct Fate {
    /// Empty for a near match.
    pub spared: Vec<RangeInclusive<u64>>,
    /// Whether that is all of its frames.
    pub is_whole: bool,
    /// The name of the photo that it resembles, and how much. Nothing if only its id spares it.
    pub likeness: Option<(String, f32)>,
}

impl Fates {
    pub fn is_spared(&self, face: &Face, frame: u64) -> bool {
        self.of(face).is_some_and(|fate| fate.spared.iter().any(|frames| frames.contains(&frame)))
    }

    /// Whether its track resembles a photo, and so is known to be a face.
    pub fn is_recognised(&self, face: &Face) -> bool {
        self.of(face).is_some_and(|fate| fate.likeness.is_some())
    }

    fn of(&self, face: &Face) -> Option<&Fate> {
        self.0.get(&face.id?)
    }
}
