//! The people who have names, and which of them a face is like.

use std::sync::Arc;

use super::sampler::LEAD_SHARE;
use crate::identity::{Embedding, Recogniser};

/// A clear match must hold among this many times the faces that are compared.
const CAUTION: f32 = 10.0;

/// Names, each with one vector for all the pictures of that person.
#[derive(Debug, Clone, Default)]
pub struct Known(Vec<(Arc<str>, Embedding)>);

/// The one name that a face might have.
#[derive(Debug, Clone, Copy)]
pub(super) struct Likeness {
    /// Its place among the known.
    pub name: usize,
    pub similarity: f32,
    /// A match that is not clear can keep a name, but never earns one.
    pub is_clear: bool,
}

impl Known {
    /// Pictures under one name count as one person's. A name that has none is left out.
    ///
    /// Their mean is matched, and not the best of them, so that more pictures give a stranger no more chances.
    pub fn new(people: impl IntoIterator<Item = (String, Vec<Embedding>)>) -> Self {
        let mut by_name = std::collections::BTreeMap::<_, Vec<_>>::new();
        people.into_iter().for_each(|(name, faces)| by_name.entry(name).or_default().extend(faces));
        let mean = |(name, faces): (String, Vec<_>)| Some((name.into(), Embedding::mean(&faces)?));
        Self(by_name.into_iter().filter_map(mean).collect())
    }

    /// In the order of the names.
    pub fn people(&self) -> &[(Arc<str>, Embedding)] {
        &self.0
    }

    /// `None` for a stranger, and for a face that is nearly as like a second person.
    pub(super) fn likeness(&self, face: &Embedding, recogniser: &Recogniser) -> Option<Likeness> {
        let similarities = || self.0.iter().map(|(_, known)| known.similarity(face)).enumerate();
        let (name, similarity) = similarities().max_by(|one, other| one.1.total_cmp(&other.1))?;
        let threshold = recogniser.threshold();
        let is_rival = |(other, theirs)| other != name && similarity - theirs < LEAD_SHARE * threshold;
        let is_clear = similarity >= recogniser.threshold_among(CAUTION * self.0.len() as f32);
        (similarity >= threshold && !similarities().any(is_rival)).then_some(Likeness {
            name,
            similarity,
            is_clear,
        })
    }
}
