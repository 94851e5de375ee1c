//! A search from memory, as the page sees it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::ApiError;
use super::kept::{Entry, Kept};
use crate::index::Index;
use crate::search::{Filter, KnownClass, Search};

const NO_CLASS: ApiError =
    ApiError::Gone("One of these classes is no longer in the gallery. Reload the page.");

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
    started: u64,
    round: usize,
    shown: Vec<i64>,
    marked: Vec<i64>,
    /// The last marks of an earlier round, by which a user knows the search again.
    marked_before: Vec<i64>,
    passed: usize,
    faces: usize,
    filter: Filter,
    memories: BTreeMap<String, bool>,
}

/// It keeps the gallery as it was when the search began.
pub(super) struct Rounds {
    search: Search,
    index: Arc<Index>,
    memories: BTreeMap<String, bool>,
}

impl Entry<Rounds> {
    pub fn view(&self) -> RoundView {
        let Rounds { search, index, memories } = &self.search;
        let ids = |rows: &[usize]| rows.iter().map(|&row| index.ids[row]).collect();
        RoundView {
            search: self.number,
            started: self.started,
            round: search.round(),
            shown: ids(&search.current().shown),
            marked: ids(&search.current().marked),
            marked_before: ids(search.last_marks()),
            passed: search.passed(),
            faces: index.ids.len(),
            filter: search.filter(),
            memories: memories.clone(),
        }
    }
}

impl Kept<Rounds> {
    pub fn start(&mut self, index: &Arc<Index>, asked: Start) -> Result<RoundView, ApiError> {
        let known = |(name, &answer): (&String, &bool)| {
            let class = index.classes.iter().find(|class| class.name == *name).ok_or(NO_CLASS)?;
            Ok(KnownClass { scores: &class.scores, answer })
        };
        let known = asked.memories.iter().map(known).collect::<Result<Vec<_>, ApiError>>()?;
        let start = |number| Rounds {
            search: Search::new(&*index.engine, index.ids.len(), &known, asked.restricted_rounds, number),
            index: Arc::clone(index),
            memories: asked.memories,
        };
        Ok(self.add(start).view())
    }

    pub fn next(&mut self, asked: &Step) -> Result<RoundView, ApiError> {
        self.step(asked, |Rounds { search, index, .. }| {
            search.answer(&asked.marked.iter().filter_map(|&id| index.row(id)).collect::<Vec<_>>());
        })
    }

    pub fn undo(&mut self, asked: &Step) -> Result<RoundView, ApiError> {
        self.step(asked, |rounds| rounds.search.undo())
    }

    fn step(&mut self, asked: &Step, take: impl FnOnce(&mut Rounds)) -> Result<RoundView, ApiError> {
        let entry = self.visit(asked.search)?;
        if asked.round.is_none_or(|round| round == entry.search.search.round()) {
            take(&mut entry.search);
        }
        Ok(entry.view())
    }
}
