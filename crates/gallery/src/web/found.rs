//! Where a search ends: who a face is, where else it appears, and who only looks like it.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use faceswarm_core::identity::Measurement;
use serde::Serialize;

use super::error::{ApiError, NO_FACE};
use super::kept::Entry;
use super::upload;
use crate::detection::DetectorConfig;
use crate::matching::{Match, Query, best_matches};
use crate::place::is_one_face;
use crate::sighting::Sighting;
use crate::store::{FaceSource, SourceKey, Store};

/// The best matches that are looked at, which bounds the length of the page.
const MOST_MATCHES: usize = 500;
const LOOKALIKES: usize = 30;

#[derive(Default, Serialize)]
struct Matches {
    /// That of the face itself if the gallery has it, and otherwise of its best appearance.
    person: Option<i64>,
    /// The face itself, if the gallery has it. It is no match of its own.
    stored: Option<i64>,
    /// False for a face that is too unclear to be called the same as any other.
    reliable: bool,
    /// By file and time.
    appearances: Vec<Match>,
    /// Whether there may be further appearances, which are less alike than these.
    has_more: bool,
    /// Most alike first.
    lookalikes: Vec<Match>,
}

impl Matches {
    /// From the best matches, best first.
    fn new(store: &Store, stored: Option<i64>, reliable: bool, mut matches: Vec<Match>) -> Result<Self> {
        let has_more =
            matches.len() == MOST_MATCHES && matches.iter().rev().take(LOOKALIKES).any(|it| it.same);
        matches.retain(|other| Some(other.face) != stored);
        let (mut appearances, mut lookalikes): (Vec<_>, Vec<_>) = matches.into_iter().partition(|it| it.same);
        let surest = stored.or(appearances.first().map(|best| best.face));
        let person = surest.map(|face| store.person_of(face)).transpose()?.flatten();
        let seconds = |it: &Match| it.time.unwrap_or(0.0);
        appearances.sort_by(|a, b| a.file.cmp(&b.file).then(seconds(a).total_cmp(&seconds(b))));
        lookalikes.truncate(LOOKALIKES);
        Ok(Self { person, stored, reliable, appearances, has_more, lookalikes })
    }
}

#[derive(Serialize)]
pub(super) struct FoundInGallery {
    face: FaceSource,
    /// The faces that are most alike, whether they show the same person or not.
    similar: Vec<FaceSource>,
    #[serde(flatten)]
    matches: Matches,
}

pub(super) fn in_gallery(store: &Store, id: i64) -> Result<FoundInGallery, ApiError> {
    store.group_new_faces()?;
    let (face, identity) = (store.face_source(id)?.ok_or(NO_FACE)?, store.identity(id)?);
    let beside = store.faces_beside(id)?.into_iter();
    let photo = beside.filter_map(|face| store.identity(face).transpose()).collect::<Result<Vec<_>>>()?;
    let query = Vec::from_iter(identity.iter().map(|face| Query { face, photo: &photo }));
    let matches = best_matches(store, &query, MOST_MATCHES)?.concat();
    let source = |it: &Match| FaceSource { id: it.face, source: it.file.clone(), time: it.time };
    let similar = matches.iter().filter(|other| other.face != id).take(LOOKALIKES).map(source).collect();
    let is_reliable = identity.is_some_and(|face| face.is_reliable);
    Ok(FoundInGallery { face, similar, matches: Matches::new(store, Some(id), is_reliable, matches)? })
}

/// What is kept of a photo that was searched with.
pub(super) struct Photo {
    /// As the page sent it. It is only ever sent back.
    name: String,
    content: SourceKey,
    /// The one that is large and near the middle comes first.
    faces: Vec<Sighting>,
}

#[derive(Serialize)]
pub(super) struct FoundInPhoto {
    /// Its number among the kept ones. A photo with no face is not kept.
    photo: Option<u64>,
    started: u64,
    name: String,
    faces: Vec<PhotoFace>,
}

#[derive(Serialize)]
struct PhotoFace {
    /// A `data:` address.
    crop: String,
    #[serde(flatten)]
    matches: Option<Matches>,
}

impl Photo {
    pub fn search(
        bytes: Vec<u8>,
        name: String,
        detection: &DetectorConfig,
    ) -> Result<Option<Self>, ApiError> {
        let content = SourceKey::content(&bytes);
        let faces = detection.sightings(upload::decode(bytes).map_err(ApiError::Refused)?)?;
        Ok((!faces.is_empty()).then_some(Self { name, content, faces }))
    }
}

impl FoundInPhoto {
    pub const NOBODY: Self = Self { photo: None, started: 0, name: String::new(), faces: Vec::new() };
}

impl Entry<Photo> {
    /// For the list of searches: its first face, with no matches.
    pub fn preview(&self) -> Result<FoundInPhoto> {
        self.with_matches(vec![None])
    }

    /// Against the gallery as it is now.
    pub fn view(&self, store: &Store) -> Result<FoundInPhoto> {
        store.group_new_faces()?;
        let Photo { content, faces, .. } = &self.search;
        let identities: Vec<Measurement> = faces.iter().map(|face| face.identity.clone()).collect();
        let matches = best_matches(store, &Query::each_of(&identities).collect::<Vec<_>>(), MOST_MATCHES)?;
        let squares = store.squares_in(content)?;
        let judge = |(face, matches): (&Sighting, _)| {
            let stored = squares.iter().find(|square| is_one_face(&square.pose, &face.pose));
            Matches::new(store, stored.map(|square| square.face), face.identity.is_reliable, matches)
                .map(Some)
        };
        self.with_matches(faces.iter().zip(matches).map(judge).collect::<Result<_>>()?)
    }

    fn with_matches(&self, matches: Vec<Option<Matches>>) -> Result<FoundInPhoto> {
        let present = |(face, matches): (&Sighting, _)| {
            let crop = format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(face.aligned.jpeg()?));
            Ok(PhotoFace { crop, matches })
        };
        let faces = self.search.faces.iter().zip(matches).map(present).collect::<Result<_>>()?;
        Ok(FoundInPhoto {
            photo: Some(self.number),
            started: self.started,
            name: self.search.name.clone(),
            faces,
        })
    }
}
