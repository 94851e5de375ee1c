//! A stand-in for a person with a memory: it compares label rows, which no engine sees.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::Serialize;

use super::test_set::TestSet;
use crate::engine::Engine;
use crate::matrix::highest;
use crate::search::{FACES_PER_ROUND, Search};

const MARKS: usize = 3;
/// How often a mark falls on any face of the round instead.
const STRAY_MARK_RATE: f64 = 0.2;

/// The round in which the person first appears.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Rounds {
    pub median: usize,
    pub p90: usize,
    pub mean: f32,
}

impl Rounds {
    fn of(mut rounds: Vec<usize>) -> Self {
        rounds.sort_unstable();
        let percentile = |percent: usize| rounds[(rounds.len() * percent).div_ceil(100) - 1];
        Self {
            median: percentile(50),
            p90: percentile(90),
            mean: rounds.iter().sum::<usize>() as f32 / rounds.len() as f32,
        }
    }
}

/// Searches for every person `trials` times, with no filter.
pub(super) fn rounds(engine: &dyn Engine, test_set: &TestSet<'_>, trials: usize, seed: u64) -> Rounds {
    let find = |search: usize| {
        find(
            engine,
            test_set,
            search / trials,
            &mut Pcg64Mcg::seed_from_u64(seed.wrapping_add((search as u64) << 20)),
        )
    };
    Rounds::of((0..test_set.usual.len() * trials).into_par_iter().map(find).collect())
}

fn find(engine: &dyn Engine, test_set: &TestSet<'_>, person: usize, random: &mut Pcg64Mcg) -> usize {
    // Someone whom the detector missed in every picture costs the whole gallery.
    if test_set.pictures[person] == 0 {
        return test_set.rows.len().div_ceil(FACES_PER_ROUND);
    }
    let mut search = Search::new(engine, test_set.rows.len(), &[], 0, random.random());
    loop {
        let shown = &search.current().shown;
        if shown.iter().any(|&face| test_set.rows[face].person == person) {
            return search.round();
        }
        let marks =
            marks(shown, |face| distance(&test_set.usual[person], &test_set.rows[face].answers), random);
        search.answer(&marks);
    }
}

/// L1, in which an answer that is not known lies halfway.
fn distance(usual: &[Option<f32>], answers: &[Option<bool>]) -> f32 {
    usual
        .iter()
        .zip(answers)
        .map(|(usual, answer)| (usual.unwrap_or(0.5) - answer.map_or(0.5, f32::from)).abs())
        .sum()
}

fn marks(shown: &[usize], distance: impl Fn(usize) -> f32, random: &mut Pcg64Mcg) -> Vec<usize> {
    // The jitter breaks ties, which would otherwise favour the engine's own order.
    let nearest =
        highest(shown.iter().map(|&face| (random.random_range(0.0..1e-3) - distance(face), face)), MARKS);
    let slip = |face| {
        if random.random_bool(STRAY_MARK_RATE) { *shown.choose(random).unwrap_or(&face) } else { face }
    };
    nearest.into_iter().map(slip).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        assert_eq!(Rounds::of((1..=20).rev().collect()), Rounds { median: 10, p90: 18, mean: 10.5 });
    }

    #[test]
    fn the_three_nearest_are_marked_but_for_one_slip_in_five() {
        let (shown, mut random) = ((0..20).collect::<Vec<_>>(), Pcg64Mcg::seed_from_u64(0));
        let all: Vec<_> = (0..2000).flat_map(|_| marks(&shown, |face| face as f32, &mut random)).collect();
        let stray = all.iter().filter(|&&face| face >= 3).count() as f32 / 6000.0;
        assert!(all.len() == 6000 && (stray - 0.2 * 17.0 / 20.0).abs() < 0.02, "{stray}");
    }
}
