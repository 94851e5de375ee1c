//! The server's state: the gallery, and the searches in progress.

use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;

use super::error::ApiError;
use super::found::{FoundInPhoto, Photo};
use super::kept::{Entry, Kept};
use super::rounds::{RoundView, Rounds, Start};
use super::upload::MAX_PHOTO_BYTES;
use crate::detection::DetectorConfig;
use crate::index::{Index, IndexOptions};
use crate::store::Store;

#[derive(Serialize)]
pub(super) struct Overview {
    path: String,
    faces: usize,
    classes: Vec<String>,
    /// In both, the last one used comes first.
    searches: Vec<RoundView>,
    photos: Vec<FoundInPhoto>,
    max_photo_bytes: usize,
}

pub(super) struct Api {
    pub store: Store,
    pub searches: Kept<Rounds>,
    pub photos: Kept<Photo>,
    options: IndexOptions,
    detection: DetectorConfig,
    index: Arc<Index>,
}

impl Api {
    pub fn new(store: Store, options: IndexOptions, detection: DetectorConfig) -> anyhow::Result<Self> {
        let (index, searches, photos) = (Index::load(&store, options)?, Kept::new(), Kept::new());
        Ok(Self { store, searches, photos, options, detection, index })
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
            searches: self.searches.entries.iter().map(Entry::<Rounds>::view).collect(),
            photos: self.photos.entries.iter().map(Entry::preview).collect::<anyhow::Result<_>>()?,
            max_photo_bytes: MAX_PHOTO_BYTES,
        })
    }

    pub fn start(&mut self, asked: Start) -> Result<RoundView, ApiError> {
        self.refresh()?;
        self.searches.start(&self.index, asked)
    }

    pub fn find(&mut self, bytes: Vec<u8>, name: String) -> Result<FoundInPhoto, ApiError> {
        let Some(photo) = Photo::search(bytes, name, &self.detection)? else {
            return Ok(FoundInPhoto::NOBODY);
        };
        Ok(self.photos.add(|_| photo).view(&self.store)?)
    }
}

#[derive(Clone)]
pub(super) struct Shared {
    pub api: Arc<Mutex<Api>>,
    /// Puts a failure into words.
    pub describe: fn(&anyhow::Error) -> String,
}

impl Shared {
    pub fn ask<T, E: Into<ApiError>>(
        &self,
        question: impl FnOnce(&mut Api) -> Result<T, E>,
    ) -> Result<T, ApiError> {
        let answer = question(&mut self.api.lock().unwrap_or_else(PoisonError::into_inner));
        answer.map_err(|error| match error.into() {
            ApiError::Failed(cause) => ApiError::Failed(anyhow::Error::msg((self.describe)(&cause))),
            other => other,
        })
    }
}
