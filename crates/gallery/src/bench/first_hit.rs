//! The paper's measure of a filter: the first-subject-hit advantage (FSHA) over random order.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::Serialize;

use super::test_set::TestSet;
use crate::engine::Engine;
use crate::search::{KnownClass, Search};

/// The rounds for which the filter holds.
const RESTRICTIONS: [usize; 2] = [10, 20];
/// A small class is searched many times over, to about this many searches.
const SEARCHES: usize = 200;

/// FSHA with a simulated classifier whose TPR and TNR both equal `accuracy`.
#[derive(Debug, Serialize)]
pub(super) struct StudyPoint {
    pub accuracy: f32,
    pub fsha_10: f32,
    pub fsha_20: f32,
}

/// FSHA at each restriction, of searches for `people` by a user who remembers only the class.
/// `scores` gives the classifier's answers for one search. Not a number if there are no people.
pub(super) fn advantages(
    engine: &dyn Engine,
    test_set: &TestSet<'_>,
    people: &[usize],
    scores: impl Fn(&mut Pcg64Mcg) -> Vec<f32> + Sync,
) -> [f32; 2] {
    let faces = test_set.rows.len();
    let targets = people.repeat(SEARCHES.div_ceil(people.len().max(1)));
    let by_chance = |person: &usize| {
        (faces - test_set.pictures[*person]) as f32 / (test_set.pictures[*person] + 1) as f32
    };
    RESTRICTIONS.map(|restricted_rounds| {
        let shown_before = |(number, &person): (usize, &usize)| {
            let mut random = Pcg64Mcg::seed_from_u64(number as u64);
            let memory = KnownClass { scores: &scores(&mut random), answer: true };
            let mut search = Search::new(engine, faces, &[memory], restricted_rounds, random.random());
            // Only the person counts as relevant, so nothing is marked before the first hit.
            loop {
                match search.current().shown.iter().position(|&face| test_set.rows[face].person == person) {
                    Some(place) => return search.passed() + place,
                    None => search.answer(&[]),
                }
            }
        };
        targets.iter().map(by_chance).sum::<f32>()
            / targets.par_iter().enumerate().map(shown_before).sum::<usize>() as f32
    })
}

pub(super) fn study(engine: &dyn Engine, test_set: &TestSet<'_>, column: usize) -> Vec<StudyPoint> {
    let people = test_set.people_in(column, 0.5);
    let point = |percent: u8| {
        let accuracy = f32::from(percent) / 100.0;
        let [fsha_10, fsha_20] = advantages(engine, test_set, &people, |random| {
            let truths = test_set.rows.iter().map(|row| row.answers[column] == Some(true));
            truths
                .map(|truth| if truth == random.random_bool(accuracy.into()) { 1.0 } else { -1.0 })
                .collect()
        });
        StudyPoint { accuracy, fsha_10, fsha_20 }
    };
    [50, 60, 70, 75, 80, 85, 90, 93, 96, 98, 100].map(point).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::EngineKind;
    use crate::feature::FeatureTable;
    use crate::labels::Labels;

    #[test]
    fn a_coin_gives_no_advantage_and_a_perfect_filter_gives_the_rarity_of_its_class() {
        let labels = Labels::of((0..1000).map(|face| (face / 5, face < 100)));
        let test_set = TestSet::new(&labels, labels.rows.iter().collect());
        let engine = EngineKind::Random.prepare(&FeatureTable(Vec::new(), Default::default())).unwrap();
        let points = study(&*engine, &test_set, 0);
        assert!((0.8..1.25).contains(&points[0].fsha_10), "{points:?}");
        // By chance 995 / 6 faces come first; among the class's 100, 95 / 6.
        assert!((points[10].fsha_20 / (995.0 / 95.0) - 1.0).abs() < 0.15, "{points:?}");
    }
}
