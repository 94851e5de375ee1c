//! What the page may ask, and the searches in progress.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::person::{self, LOOKALIKES, Person};
use super::upload::{self, MAX_PHOTO_BYTES};
use crate::detection::DetectorConfig;
use crate::index::{Index, IndexOptions};
use crate::matching::{Match, Query};
use crate::search::{Filter, KnownClass, Search};
use crate::sighting::Sighting;
use crate::store::{FaceSource, Store};

/// Enough for a few tabs and a few fresh starts. The one that was used longest ago gives way.
const OPEN_SEARCHES: usize = 8;

#[derive(Debug, thiserror::Error)]
pub(super) enum ApiError {
    #[error("{0}")]
    Gone(&'static str),
    #[error("That photo is past the limit of {} MB. Scale it down.", MAX_PHOTO_BYTES / 1_000_000)]
    PhotoTooLarge,
    #[error("{0:#}")]
    BadPhoto(anyhow::Error),
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

const NO_FACE: ApiError = ApiError::Gone("That face is no longer in the gallery.");
const NO_SEARCH: ApiError = ApiError::Gone("That search has given way to newer ones. Start a new one.");
const NO_CLASS: ApiError =
    ApiError::Gone("One of these classes is no longer in the gallery. Reload the page.");

#[derive(Serialize)]
pub(super) struct Overview {
    path: String,
    faces: usize,
    classes: Vec<String>,
    /// The last one used comes first.
    searches: Vec<RoundView>,
    max_photo_bytes: usize,
}

#[derive(Deserialize)]
pub(super) struct Start {
    memories: BTreeMap<String, bool>,
    restricted_rounds: usize,
}

#[derive(Deserialize)]
pub(super) struct Step {
    search: u64,
    /// The round that the user saw. If the search has left it, the step is not taken.
    round: Option<usize>,
    #[serde(default)]
    marked: Vec<i64>,
}

#[derive(Serialize)]
pub(super) struct RoundView {
    search: u64,
    round: usize,
    shown: Vec<i64>,
    marked: Vec<i64>,
    passed: usize,
    faces: usize,
    filter: Filter,
    memories: BTreeMap<String, bool>,
}

#[derive(Serialize)]
pub(super) struct Found {
    face: FaceSource,
    /// The faces that are most alike, whether they show the same person or not.
    similar: Vec<FaceSource>,
    #[serde(flatten)]
    person: Person,
}

#[derive(Serialize)]
pub(super) struct FoundInPhoto {
    /// The one that is large and near the middle comes first.
    faces: Vec<PhotoFace>,
}

#[derive(Serialize)]
struct PhotoFace {
    /// A `data:` address, since the server keeps nothing to ask for later.
    crop: String,
    #[serde(flatten)]
    person: Person,
}

/// A search keeps the gallery as it was when the search began.
struct OpenSearch {
    number: u64,
    search: Search,
    index: Arc<Index>,
    memories: BTreeMap<String, bool>,
}

impl OpenSearch {
    fn view(&self) -> RoundView {
        let Self { number, search, index, memories } = self;
        let ids = |rows: &[usize]| rows.iter().map(|&row| index.ids[row]).collect();
        RoundView {
            search: *number,
            round: search.round(),
            shown: ids(&search.current().shown),
            marked: ids(&search.current().marked),
            passed: search.passed(),
            faces: index.ids.len(),
            filter: search.filter(),
            memories: memories.clone(),
        }
    }

    fn is_at(&self, round: Option<usize>) -> bool {
        round.is_none_or(|round| round == self.search.round())
    }
}

pub(super) struct Api {
    store: Store,
    options: IndexOptions,
    detection: DetectorConfig,
    index: Arc<Index>,
    /// The last one used comes first.
    searches: Vec<OpenSearch>,
    searches_started: u64,
}

impl Api {
    pub fn new(store: Store, options: IndexOptions, detection: DetectorConfig) -> anyhow::Result<Self> {
        Ok(Self {
            index: Index::load(&store, options)?,
            store,
            options,
            detection,
            searches: Vec::new(),
            searches_started: 0,
        })
    }

    /// Picks up what other programs have added or removed.
    fn refresh(&mut self) -> anyhow::Result<()> {
        if self.store.revision()? != self.index.revision {
            self.index = Index::load(&self.store, self.options)?;
        }
        Ok(())
    }

    pub fn overview(&mut self) -> Result<Overview, ApiError> {
        self.refresh()?;
        Ok(Overview {
            path: self.store.path().display().to_string(),
            faces: self.index.ids.len(),
            classes: self.index.classes.iter().map(|class| class.name.clone()).collect(),
            searches: self.searches.iter().map(OpenSearch::view).collect(),
            max_photo_bytes: MAX_PHOTO_BYTES,
        })
    }

    pub fn start(&mut self, asked: Start) -> Result<RoundView, ApiError> {
        self.refresh()?;
        let index = Arc::clone(&self.index);
        let known = |(name, &answer): (&String, &bool)| {
            let class = index.classes.iter().find(|class| class.name == *name).ok_or(NO_CLASS)?;
            Ok(KnownClass { scores: &class.scores, answer })
        };
        let known = asked.memories.iter().map(known).collect::<Result<Vec<_>, ApiError>>()?;
        self.searches_started += 1;
        let number = self.searches_started;
        let search = Search::new(&*index.engine, index.ids.len(), &known, asked.restricted_rounds, number);
        self.searches.insert(0, OpenSearch { number, search, index, memories: asked.memories });
        self.searches.truncate(OPEN_SEARCHES);
        Ok(self.searches[0].view())
    }

    fn use_search(&mut self, number: u64) -> Result<&mut OpenSearch, ApiError> {
        let place = self.searches.iter().position(|open| open.number == number).ok_or(NO_SEARCH)?;
        self.searches[..=place].rotate_right(1);
        Ok(&mut self.searches[0])
    }

    pub fn round(&mut self, search: u64) -> Result<RoundView, ApiError> {
        Ok(self.use_search(search)?.view())
    }

    pub fn next(&mut self, asked: Step) -> Result<RoundView, ApiError> {
        let open = self.use_search(asked.search)?;
        if open.is_at(asked.round) {
            let marked: Vec<_> = asked.marked.iter().filter_map(|&id| open.index.row(id)).collect();
            open.search.answer(&marked);
        }
        Ok(open.view())
    }

    pub fn undo(&mut self, asked: Step) -> Result<RoundView, ApiError> {
        let open = self.use_search(asked.search)?;
        if open.is_at(asked.round) {
            open.search.undo();
        }
        Ok(open.view())
    }

    pub fn similar(&self, id: i64) -> Result<Found, ApiError> {
        let face = self.store.face_source(id)?.ok_or(NO_FACE)?;
        let Some(identity) = self.store.identity(id)? else {
            return Ok(Found { face, similar: Vec::new(), person: Person::default() });
        };
        let beside = self.store.faces_beside(id)?.into_iter();
        let photo = beside
            .filter_map(|face| self.store.identity(face).transpose())
            .collect::<anyhow::Result<Vec<_>>>()?;
        let mut matches = person::matches(&self.store, &[Query { face: &identity, photo: &photo }])?.concat();
        matches.retain(|other| other.face != id);
        let source = |it: &Match| FaceSource { id: it.face, source: it.file.clone(), time: it.time };
        let similar = matches.iter().take(LOOKALIKES).map(source).collect();
        Ok(Found { face, similar, person: Person::new(&identity, matches) })
    }

    pub fn find(&self, photo: Vec<u8>) -> Result<FoundInPhoto, ApiError> {
        let faces = self.detection.sightings(upload::decode(photo).map_err(ApiError::BadPhoto)?)?;
        let identities: Vec<_> = faces.iter().map(|face| face.identity.clone()).collect();
        let matches = person::matches(&self.store, &Query::each_of(&identities).collect::<Vec<_>>())?;
        let present = |(face, matches): (&Sighting, _)| {
            let crop = format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(face.aligned.jpeg()?));
            anyhow::Ok(PhotoFace { crop, person: Person::new(&face.identity, matches) })
        };
        Ok(FoundInPhoto { faces: faces.iter().zip(matches).map(present).collect::<Result<_, _>>()? })
    }

    pub fn crop(&self, id: i64) -> Result<Vec<u8>, ApiError> {
        self.store.crop(id)?.ok_or(NO_FACE)
    }
}
