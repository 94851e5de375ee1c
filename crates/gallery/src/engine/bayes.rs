//! The default engine: for each face, the odds that it shows the person, updated by Bayes' rule.

use std::ops::Range;

use ndarray::{ArcArray2, Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};
use rand::Rng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::feedback::{Engine, Round};
use crate::matrix::{CHUNK, highest, sigmoid};

/// The embedding's parts. `IDENTITY` has length 1. Someone who remembers the person of face A finds
/// that face B resembles them by the product of A's `REMEMBERED` and B's `SEEN`.
const IDENTITY: Range<usize> = 0..60;
const REMEMBERED: Range<usize> = 60..84;
const SEEN: Range<usize> = 84..108;

// The two sharpnesses and exploration were tried on validation faces; the rest are judgements.
/// How reliably the user marks the faces that resemble the person most.
const MARK_SHARPNESS: f32 = 1.5;
/// The weight of identity within resemblance.
const IDENTITY_WEIGHT: f32 = 0.5;
/// The chance that a mark says nothing.
const STRAY_MARK_RATE: f32 = 0.2;
/// The chance that a memory, or its classifier, is plain wrong.
const PRIOR_FLOOR: f32 = 0.02;
/// Over these identity cosines, two faces go from surely different people to very likely the same.
const SAME_PERSON: Range<f32> = 0.65..1.0;
/// The chance that the user would recognise another picture of the person.
const RECOGNITION_RATE: f32 = 0.9;
/// A round is chosen from this many faces, drawn by their odds.
const POOL: usize = 200;
/// What an informative round is worth against a hit, at first, and how that fades with each marked round.
const EXPLORATION: f32 = 3.0;
const EXPLORATION_DECAY: f32 = 0.5;
/// How closely a shown face must resemble a candidate to speak for it.
const COVERAGE_SHARPNESS: f32 = 2.0;

#[derive(Clone)]
pub(super) struct Bayes {
    embedding: ArcArray2<f32>,
    log_odds: Vec<f32>,
    marked_rounds: f32,
}

impl Bayes {
    pub fn new(embedding: ArcArray2<f32>) -> Self {
        Self { log_odds: vec![0.0; embedding.nrows()], embedding, marked_rounds: 0.0 }
    }
}

/// For each candidate (down) and shown face (across): their identity cosine, and their resemblance.
fn compare(candidates: ArrayView2<'_, f32>, shown: ArrayView2<'_, f32>) -> [Array2<f32>; 2] {
    let product = |left: Range<usize>, right: Range<usize>| {
        candidates.slice(s![.., left]).dot(&shown.slice(s![.., right]).t())
    };
    let cosines = product(IDENTITY, IDENTITY);
    let resemblance = product(REMEMBERED, SEEN) + &cosines * IDENTITY_WEIGHT;
    [cosines, resemblance]
}

fn same_person(cosine: f32) -> f32 {
    ((cosine - SAME_PERSON.start) / (SAME_PERSON.end - SAME_PERSON.start)).clamp(0.0, 1.0)
}

/// The log of the chance of these marks, were one candidate the person.
fn log_likelihood(is_marked: &[bool], cosines: ArrayView1<'_, f32>, resemblance: ArrayView1<'_, f32>) -> f32 {
    let appeal = |face: usize| (MARK_SHARPNESS * resemblance[face]).clamp(-60.0, 60.0).exp();
    let passed = || (0..is_marked.len()).filter(|&face| !is_marked[face]);
    // Another picture of the person would hardly have been passed over.
    let unrecognised: f32 =
        passed().map(|face| 1.0 - RECOGNITION_RATE * same_person(cosines[face])).product();
    if !is_marked.contains(&true) {
        return unrecognised.ln();
    }
    let rivals: f32 = passed().map(appeal).sum();
    let chance_of_mark = |appeal: f32| {
        (1.0 - STRAY_MARK_RATE) * appeal / (appeal + rivals) + STRAY_MARK_RATE / is_marked.len() as f32
    };
    let marks = (0..is_marked.len()).filter(|&face| is_marked[face]);
    unrecognised.ln() + marks.map(|face| chance_of_mark(appeal(face)).ln()).sum::<f32>()
}

impl Engine for Bayes {
    fn for_new_search(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn apply_prior(&mut self, scores: &[f32]) {
        for (odds, score) in self.log_odds.iter_mut().zip(scores) {
            *odds += (PRIOR_FLOOR + sigmoid(*score)).ln();
        }
    }

    fn update(&mut self, round: &Round, weight: f32) {
        let shown = self.embedding.select(Axis(0), &round.shown);
        let is_marked: Vec<_> = round.shown.iter().map(|face| round.marked.contains(face)).collect();
        let chunks: Vec<_> = self.embedding.axis_chunks_iter(Axis(0), CHUNK).collect();
        chunks.into_par_iter().zip(self.log_odds.par_chunks_mut(CHUNK)).for_each(|(candidates, odds)| {
            let [cosines, resemblance] = compare(candidates, shown.view());
            Zip::from(odds).and(cosines.rows()).and(resemblance.rows()).for_each(
                |odds, cosines, resemblance| {
                    *odds += weight * log_likelihood(&is_marked, cosines, resemblance);
                },
            );
        });
        self.marked_rounds += weight * f32::from(!round.marked.is_empty());
    }

    /// Takes, one by one, the face that adds most to the chance of a hit and to what marks can tell.
    /// They tell most when every likely candidate has a shown face that closely resembles it.
    fn choose(&self, candidates: Vec<usize>, count: usize, random: &mut Pcg64Mcg) -> Vec<usize> {
        // The highest after Gumbel noise are a draw without replacement.
        let drawn =
            |face: usize| (self.log_odds[face] - (-random.random_range(1e-9..1.0f32).ln()).ln(), face);
        let pool = highest(candidates.into_iter().map(drawn), POOL);
        let likeliest = pool.iter().map(|&face| self.log_odds[face]).fold(f32::MIN, f32::max);
        let chances: Array1<f32> =
            pool.iter().map(|&face| (self.log_odds[face] - likeliest).max(-30.0).exp()).collect();
        let faces = self.embedding.select(Axis(0), &pool);
        let [cosines, mut coverage] = compare(faces.view(), faces.view());
        let same = cosines.mapv_into(same_person);
        for mut row in coverage.rows_mut() {
            let best = row.fold(f32::MIN, |best, each| best.max(*each));
            row.mapv_inplace(|each| (COVERAGE_SHARPNESS * (each - best)).max(-30.0).exp());
        }

        let exploration = &chances * (EXPLORATION * EXPLORATION_DECAY.powf(self.marked_rounds));
        let (mut unhit, mut chosen) = (chances, Vec::new());
        while chosen.len() < count.min(pool.len()) {
            let mut gains = same.dot(&unhit);
            for (row, worth) in coverage.rows().into_iter().zip(&exploration) {
                gains.scaled_add(*worth, &row);
            }
            let best = highest(
                (0..pool.len()).filter(|face| !chosen.contains(face)).map(|face| (gains[face], face)),
                1,
            )[0];
            unhit.zip_mut_with(&same.column(best), |chance, same| *chance *= 1.0 - RECOGNITION_RATE * same);
            // What is left of coverage is what a further face would add to the closest so far.
            for mut row in coverage.rows_mut() {
                let reached = row[best];
                row.mapv_inplace(|each| (each - reached).max(0.0));
            }
            chosen.push(best);
        }
        chosen.into_iter().map(|face| pool[face]).collect()
    }
}

/// The rows most like `row`, most alike first.
pub(crate) fn most_alike(embedding: ArrayView2<'_, f32>, row: usize, count: usize) -> Vec<usize> {
    let identities = embedding.slice(s![.., IDENTITY]);
    let cosines = identities.dot(&identities.row(row));
    highest(cosines.into_iter().zip(0..).filter(|(_, other)| *other != row), count)
}
