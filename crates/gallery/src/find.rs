//! Looking for the people in photos.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faceswarm_core::Pose;
use faceswarm_core::identity::Measurement;
use faceswarm_pictures::picture::Pages;
use rayon::prelude::*;
use serde::Serialize;

use super::detection::DetectorConfig;
use super::inputs::{Wanted, files_at};
use super::matching::{Match, Query, best_matches};
use super::note::Note;
use super::store::Store;

/// Photos that share one pass over the gallery.
const BATCH: usize = 64;

/// One face in a photo, and the stored faces that are most like it.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub query: String,
    /// From 1, in a file of several pictures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
    pub cx: f32,
    pub cy: f32,
    pub size: f32,
    /// False for a face that is too small, blurred or turned to be called the same as any other.
    pub reliable: bool,
    pub matches: Vec<Match>,
}

/// Gives `report` each face of each photo, in order. A file that cannot be read is named, and makes the result false.
pub fn find(
    store: &Store,
    paths: &[PathBuf],
    detection: &DetectorConfig,
    top: usize,
    mut report: impl FnMut(&Finding) -> Result<()>,
) -> Result<bool> {
    let (mut is_complete, tell) = (true, store.listener.tell);
    let mut note_unreadable = |error: anyhow::Error| {
        tell(Note::Unreadable(error));
        is_complete = false;
    };
    let listed = paths.iter().flat_map(|path| files_at(path, Wanted::Photos, tell));
    let photos: Vec<_> = listed.filter_map(|found| found.map_err(&mut note_unreadable).ok()).collect();
    let bar = (store.listener.progress)(Some(photos.len() as u64), "photos");
    for batch in photos.chunks(BATCH) {
        let found: Vec<_> =
            batch.par_iter().flat_map_iter(|photo| faces_in(photo, detection, tell)).collect();
        let (findings, identities): (Vec<_>, Vec<_>) =
            found.into_iter().filter_map(|face| face.map_err(&mut note_unreadable).ok()).unzip();
        let (mut queries, is_one_photo) =
            (Vec::new(), |a: &Finding, b: &Finding| (&a.query, a.page) == (&b.query, b.page));
        for photo in findings.chunk_by(is_one_photo) {
            queries.extend(Query::each_of(&identities[queries.len()..][..photo.len()]));
        }
        let all_matches = best_matches(store, &queries, top)?;
        let mut complete =
            findings.into_iter().zip(all_matches).map(|(rest, matches)| Finding { matches, ..rest });
        bar.suspend(|| complete.try_for_each(|finding| report(&finding)))?;
        bar.inc(batch.len() as u64);
    }
    Ok(is_complete)
}

/// Each page's faces from left to right, with no matches yet, or why the page cannot be read.
fn faces_in(photo: &Path, detection: &DetectorConfig, tell: fn(Note)) -> Vec<Result<(Finding, Measurement)>> {
    let pages = match if photo == "-" { Pages::from_stdin() } else { Pages::open(photo) } {
        Ok(pages) => pages,
        Err(error) => return vec![Err(error)],
    };
    if pages.is_animated() {
        tell(Note::FirstFrameSearched(photo.into()));
    }
    let (has_several, mut found) = (pages.len() > 1, Vec::new());
    for (page, picture) in (1..).zip(pages) {
        let mut faces =
            picture.and_then(|picture| detection.identify_all(&picture)).unwrap_or_else(|error| {
                found.push(Err(error));
                Vec::new()
            });
        faces.sort_by(|(a, _), (b, _)| a.pose.cx.total_cmp(&b.pose.cx));
        for (face, identity) in faces {
            let Pose { cx, cy, size, .. } = face.pose;
            let [cx, cy, size] = [cx, cy, size].map(|pixels| (pixels * 10.0).round() / 10.0);
            let (page, reliable) = (has_several.then_some(page), identity.is_reliable);
            if !reliable {
                tell(Note::Unreliable { photo: photo.into(), cx, cy });
            }
            let finding = Finding {
                query: photo.display().to_string(),
                page,
                cx,
                cy,
                size,
                reliable,
                matches: Vec::new(),
            };
            found.push(Ok((finding, identity)));
        }
    }
    if found.is_empty() {
        tell(Note::NoFace(photo.into()));
    }
    found
}
