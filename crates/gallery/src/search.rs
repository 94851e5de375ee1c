//! One search for one person: its rounds, its filter, and undo.

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::Serialize;

use super::engine::{Engine, Round};

pub(super) const FACES_PER_ROUND: usize = 20;

/// What the user remembers: a classifier's score for each face, and whether the person is in its class.
pub(super) struct KnownClass<'a> {
    pub scores: &'a [f32],
    pub answer: bool,
}

/// Whether the round on show is limited to the faces that seem to fit the known classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub(super) enum Filter {
    None,
    On {
        last_round: usize,
    },
    /// Its rounds are over, since the classifier may be wrong.
    Expired {
        last_round: usize,
    },
    /// Too few unseen faces fit to fill the round.
    Exhausted,
}

pub(super) struct Search {
    engine: Box<dyn Engine>,
    /// Which faces fit the known classes, if there are any.
    fitting: Option<Vec<bool>>,
    restricted_rounds: usize,
    seen: Vec<bool>,
    past: Vec<Round>,
    current: Round,
    seed: u64,
}

impl Search {
    pub fn new(
        engine: &dyn Engine,
        faces: usize,
        known: &[KnownClass<'_>],
        restricted_rounds: usize,
        seed: u64,
    ) -> Self {
        let mut engine = engine.for_new_search();
        let mut fitting = None;
        for KnownClass { scores, answer } in known {
            engine.apply_prior(
                &scores.iter().map(|score| if *answer { *score } else { -score }).collect::<Vec<_>>(),
            );
            for (fits, score) in fitting.get_or_insert_with(|| vec![true; faces]).iter_mut().zip(*scores) {
                *fits &= (*score > 0.0) == *answer;
            }
        }
        let (seen, past, current) = (vec![false; faces], Vec::new(), Round::default());
        let mut search = Self { engine, fitting, restricted_rounds, seen, past, current, seed };
        search.choose_round();
        search
    }

    /// The faces on show, which are none once all were seen. Some are marked only after an undo.
    pub fn current(&self) -> &Round {
        &self.current
    }

    /// The number of the round on show, from 1.
    pub fn round(&self) -> usize {
        self.past.len() + 1
    }

    /// How many faces the earlier rounds showed.
    pub fn passed(&self) -> usize {
        self.past.iter().map(|round| round.shown.len()).sum()
    }

    /// Of the latest round before this one that had any.
    pub fn last_marks(&self) -> &[usize] {
        self.past.iter().map(|round| &round.marked[..]).rfind(|marked| !marked.is_empty()).unwrap_or_default()
    }

    pub fn filter(&self) -> Filter {
        let last_round = self.restricted_rounds;
        match &self.fitting {
            None => Filter::None,
            Some(fitting)
                if fitting.iter().filter(|fits| **fits).count() < self.faces_by_round(last_round) =>
            {
                Filter::Exhausted
            }
            Some(_) if self.round() > last_round => Filter::Expired { last_round },
            Some(_) => Filter::On { last_round },
        }
    }

    /// How many faces were shown up to this round, or up to `last_round` if that is earlier.
    fn faces_by_round(&self, last_round: usize) -> usize {
        (self.round().min(last_round) * FACES_PER_ROUND).min(self.seen.len())
    }

    /// Goes on to the next round. Marks on faces that are not on show are ignored.
    pub fn answer(&mut self, marked: &[usize]) {
        if self.current.shown.is_empty() {
            return;
        }
        let shown = std::mem::take(&mut self.current).shown;
        let round =
            Round { marked: shown.iter().copied().filter(|face| marked.contains(face)).collect(), shown };
        self.record(&round, true);
        self.past.push(round);
        self.choose_round();
    }

    /// Goes back to the round before, if there is one, as the user left it.
    pub fn undo(&mut self) {
        if let Some(round) = self.past.pop() {
            self.record(&round, false);
            self.current = round;
        }
    }

    fn record(&mut self, round: &Round, happened: bool) {
        self.engine.update(round, if happened { 1.0 } else { -1.0 });
        for &face in &round.shown {
            self.seen[face] = happened;
        }
    }

    fn choose_round(&mut self) {
        let mut random = Pcg64Mcg::seed_from_u64(self.seed ^ (self.past.len() as u64) << 48);
        let fitting = self.fitting.as_ref().filter(|_| self.round() <= self.restricted_rounds);
        let (allowed, others): (Vec<_>, Vec<_>) = (0..self.seen.len())
            .filter(|&face| !self.seen[face])
            .partition(|&face| fitting.is_none_or(|fitting| fitting[face]));
        let mut shown = self.engine.choose(allowed, FACES_PER_ROUND, &mut random);
        if shown.len() < FACES_PER_ROUND {
            shown.extend(self.engine.choose(others, FACES_PER_ROUND - shown.len(), &mut random));
        }
        self.current = Round { shown, marked: Vec::new() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::EngineKind;
    use crate::feature::FeatureTable;

    const FACES: usize = 310;

    fn engines() -> [Box<dyn Engine>; 3] {
        let faces = FeatureTable::clustered(FACES, 5);
        [EngineKind::Default, EngineKind::Picsom, EngineKind::Random]
            .map(|kind| kind.prepare(&faces).unwrap())
    }

    #[test]
    fn every_face_is_shown_exactly_once() {
        for engine in engines() {
            let mut search = Search::new(&*engine, FACES, &[], 10, 0);
            let mut shown = Vec::new();
            while !search.current().shown.is_empty() {
                shown.extend(search.current().shown.clone());
                search.answer(&shown[shown.len() - 2..]);
            }
            shown.sort_unstable();
            assert_eq!(shown, (0..FACES).collect::<Vec<_>>());
        }
    }

    #[test]
    fn marks_bring_up_more_faces_like_them() {
        for engine in &engines()[..2] {
            let mut search = Search::new(&**engine, FACES, &[], 10, 0);
            let alike = |search: &Search| -> Vec<_> {
                search.current().shown.iter().copied().filter(|face| face % 5 == 3).collect()
            };
            search.answer(&alike(&search));
            // Chance gives 4 of the 20. The default engine still spends some places on exploring.
            assert!(alike(&search).len() >= 10, "{:?}", search.current());
        }
    }

    #[test]
    fn undo_restores_the_round_and_forgets_its_marks() {
        for engine in engines() {
            let [mut undone, mut straight] = [0; 2].map(|_| Search::new(&*engine, FACES, &[], 10, 7));
            let shown = undone.current().shown.clone();
            undone.answer(&shown[..3]);
            undone.undo();
            undone.undo();
            assert_eq!(
                (undone.round(), undone.current()),
                (1, &Round { marked: shown[..3].to_vec(), shown: shown.clone() })
            );
            undone.answer(&shown[5..7]);
            straight.answer(&shown[5..7]);
            assert_eq!(undone.current(), straight.current());
        }
    }

    #[test]
    fn the_filter_holds_for_its_rounds_or_until_it_runs_out_of_faces() {
        let scores: Vec<f32> = (0..FACES).map(|face| if face < 250 { -1.0 } else { 1.0 }).collect();
        let [.., engine] = engines();
        let history = |answer: bool, rounds: usize| -> Vec<_> {
            let mut search =
                Search::new(&*engine, FACES, &[KnownClass { scores: &scores, answer }], rounds, 0);
            let step = |_| {
                let all_fit = search.current().shown.iter().all(|&face| (face >= 250) == answer);
                let filter = search.filter();
                search.answer(&[]);
                (filter, all_fit)
            };
            (0..4).map(step).collect()
        };
        let (on, expired) =
            ((Filter::On { last_round: 2 }, true), (Filter::Expired { last_round: 2 }, false));
        assert_eq!(history(false, 2), [on, on, expired, expired]);
        let on = (Filter::On { last_round: 10 }, true);
        assert_eq!(history(true, 10), [on, on, on, (Filter::Exhausted, false)]);
    }
}
