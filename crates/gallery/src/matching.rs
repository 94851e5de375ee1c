//! Which stored faces show the same person as a given face, and which only look like them.

use std::collections::HashSet;

use anyhow::Result;
use faceswarm_core::identity::Measurement;
use serde::Serialize;

use super::people::threshold;
use super::store::{Neighbour, Ranking, Store};

#[derive(Debug, Clone, Serialize)]
pub struct Match {
    pub face: i64,
    /// A path, or the name of a live run.
    pub file: String,
    /// Seconds into a video.
    pub time: Option<f64>,
    pub similarity: f32,
    pub same: bool,
}

/// A face to look for.
pub(super) struct Query<'a> {
    pub face: &'a Measurement,
    /// Every face of its photo.
    pub photo: &'a [Measurement],
}

impl<'a> Query<'a> {
    pub fn each_of(photo: &'a [Measurement]) -> impl Iterator<Item = Self> {
        photo.iter().map(move |face| Self { face, photo })
    }

    /// Whether another face of its photo is more like this stored one.
    fn is_outdone(&self, store: &Store, face: i64) -> Result<bool> {
        let Some(stored) = store.identity(face)? else { return Ok(false) };
        let similarity = |face: &Measurement| face.embedding.similarity(&stored.embedding);
        let own = similarity(self.face);
        Ok(self.photo.iter().any(|other| other.is_reliable && similarity(other) > own))
    }
}

/// The `count` best matches for each query, best first. Two faces in one photo are never one person, so of
/// the query's photo, and of each stored one, only the most alike can be the same.
pub(super) fn best_matches(store: &Store, queries: &[Query<'_>], count: usize) -> Result<Vec<Vec<Match>>> {
    let judge = |(query, Ranking { nearest, faces }): (&Query<'_>, Ranking)| {
        let (threshold, mut taken) = (threshold(store.identity_model()?, faces), HashSet::new());
        let to_match = |Neighbour { face, similarity, is_reliable }| {
            let same = query.face.is_reliable
                && is_reliable
                && similarity >= threshold
                && taken.insert(store.picture_of(face)?)
                && !query.is_outdone(store, face)?;
            let similarity = (similarity * 1e3).round() / 1e3;
            let seen = store.face_source(face)?;
            Ok(seen.map(|seen| Match { face, file: seen.source, time: seen.time, similarity, same }))
        };
        nearest.into_iter().map(to_match).filter_map(Result::transpose).collect()
    };
    let embeddings: Vec<_> = queries.iter().map(|query| &query.face.embedding).collect();
    store.read(|| queries.iter().zip(store.nearest(&embeddings, count)?).map(judge).collect())
}
