//! What the page may ask, and the searches in progress.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::catalogue::{Catalogue, Choices};
use crate::search::{Filter, Memory, Search};
use crate::store::{Sighting, Store};

/// Enough for a few tabs. The oldest gives way.
const OPEN_SEARCHES: usize = 4;
const SIMILAR_FACES: usize = 30;

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("{0}")]
    Gone(&'static str),
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

const NO_FACE: Refusal = Refusal::Gone("That face is no longer in the gallery.");
const NO_SEARCH: Refusal = Refusal::Gone("This search has given way to newer ones. Start over.");
const NO_CLASS: Refusal = Refusal::Gone("One of these classes is no longer in the gallery. Reload the page.");

#[derive(Serialize)]
pub(super) struct Overview {
    path: String,
    faces: usize,
    classes: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Start {
    memories: BTreeMap<String, bool>,
    restricted_rounds: usize,
}

#[derive(Deserialize)]
pub(super) struct Step {
    search: u64,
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
}

#[derive(Serialize)]
pub(super) struct Found {
    face: Sighting,
    similar: Vec<Sighting>,
}

/// A search keeps the gallery as it was when the search began.
struct OpenSearch(Search, Arc<Catalogue>);

impl OpenSearch {
    fn view(&self, number: u64) -> RoundView {
        let Self(search, catalogue) = self;
        let ids = |rows: &[usize]| rows.iter().map(|&row| catalogue.ids[row]).collect();
        RoundView {
            search: number,
            round: search.round(),
            shown: ids(&search.current().shown),
            marked: ids(&search.current().marked),
            passed: search.passed(),
            faces: catalogue.ids.len(),
            filter: search.filter(),
        }
    }
}

pub(super) struct Desk {
    store: Store,
    choices: Choices,
    catalogue: Arc<Catalogue>,
    searches: BTreeMap<u64, OpenSearch>,
}

impl Desk {
    pub fn new(store: Store, choices: Choices) -> anyhow::Result<Self> {
        Ok(Self { catalogue: Catalogue::load(&store, choices)?, store, choices, searches: BTreeMap::new() })
    }

    /// Picks up what other programs have added or removed.
    fn refresh(&mut self) -> anyhow::Result<()> {
        if self.store.revision()? != self.catalogue.revision {
            self.catalogue = Catalogue::load(&self.store, self.choices)?;
        }
        Ok(())
    }

    pub fn overview(&mut self) -> Result<Overview, Refusal> {
        self.refresh()?;
        Ok(Overview {
            path: self.store.path().display().to_string(),
            faces: self.catalogue.ids.len(),
            classes: self.catalogue.classes.iter().map(|class| class.name.clone()).collect(),
        })
    }

    pub fn start(&mut self, asked: Start) -> Result<RoundView, Refusal> {
        self.refresh()?;
        let catalogue = Arc::clone(&self.catalogue);
        let memory = |(name, &answer): (&String, &bool)| {
            let class = catalogue.classes.iter().find(|class| class.name == *name).ok_or(NO_CLASS)?;
            Ok(Memory { scores: &class.scores, answer })
        };
        let memories = asked.memories.iter().map(memory).collect::<Result<Vec<_>, Refusal>>()?;
        let number = self.searches.last_key_value().map_or(1, |(last, _)| last + 1);
        let search =
            Search::new(&*catalogue.engine, catalogue.ids.len(), &memories, asked.restricted_rounds, number);
        if self.searches.len() == OPEN_SEARCHES {
            self.searches.pop_first();
        }
        Ok(self.searches.entry(number).or_insert(OpenSearch(search, catalogue)).view(number))
    }

    pub fn next(&mut self, asked: Step) -> Result<RoundView, Refusal> {
        let open = self.searches.get_mut(&asked.search).ok_or(NO_SEARCH)?;
        let marked: Vec<_> = asked.marked.iter().filter_map(|&id| open.1.row(id)).collect();
        open.0.answer(&marked);
        Ok(open.view(asked.search))
    }

    pub fn undo(&mut self, asked: Step) -> Result<RoundView, Refusal> {
        let open = self.searches.get_mut(&asked.search).ok_or(NO_SEARCH)?;
        open.0.undo();
        Ok(open.view(asked.search))
    }

    pub fn similar(&self, id: i64) -> Result<Found, Refusal> {
        let (row, face) = self.catalogue.row(id).zip(self.store.sighting(id)?).ok_or(NO_FACE)?;
        let others = self.catalogue.similar(row, SIMILAR_FACES).into_iter();
        let similar = others
            .filter_map(|other| self.store.sighting(other).transpose())
            .collect::<anyhow::Result<_>>()?;
        Ok(Found { face, similar })
    }

    pub fn crop(&self, id: i64) -> Result<Vec<u8>, Refusal> {
        self.store.crop(id)?.ok_or(NO_FACE)
    }
}
