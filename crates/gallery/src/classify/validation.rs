//! Measuring a classifier on people it has not seen.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::Serialize;

/// The share of the faces in a class, and of those outside it, that a classifier gets right.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rates {
    pub tpr: f32,
    pub tnr: f32,
}

impl Rates {
    /// From pairs of the truth and a score that is positive for yes.
    pub fn of(answers: impl IntoIterator<Item = (bool, f32)>) -> Self {
        let (mut right, mut all) = ([0u32; 2], [0u32; 2]);
        for (truth, score) in answers {
            right[usize::from(truth)] += u32::from(truth == (score > 0.0));
            all[usize::from(truth)] += 1;
        }
        let [tnr, tpr] = [0, 1].map(|side| right[side] as f32 / all[side] as f32);
        Self { tpr, tnr }
    }

    /// The paper's `accu`.
    pub fn accuracy(self) -> f32 {
        self.tpr.min(self.tnr)
    }
}

impl fmt::Display for Rates {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "TPR {:.1}%, TNR {:.1}%", 100.0 * self.tpr, 100.0 * self.tnr)
    }
}

/// Faces with a known answer.
pub struct Examples {
    pub features: Array2<f32>,
    pub answers: Vec<bool>,
    pub people: Vec<usize>,
}

impl Examples {
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        Self {
            features: self.features.select(Axis(0), rows),
            answers: rows.iter().map(|&row| self.answers[row]).collect(),
            people: rows.iter().map(|&row| self.people[row]).collect(),
        }
    }

    /// At most `most[0]` of the no and `most[1]` of the yes examples, evenly spread.
    pub(super) fn sample(&self, most: [usize; 2]) -> Self {
        let side = |answer: bool| {
            let rows: Vec<_> = (0..self.answers.len()).filter(|&row| self.answers[row] == answer).collect();
            let kept = rows.len().min(most[usize::from(answer)]);
            (0..kept).map(move |at| rows[at * rows.len() / kept])
        };
        self.select(&side(false).chain(side(true)).collect::<Vec<_>>())
    }

    /// A fold for each example. A person has one, and each gets its share of people with a yes.
    fn folds(&self, count: usize) -> Vec<usize> {
        let mut sides = BTreeMap::<usize, [bool; 2]>::new();
        for (&person, &answer) in self.people.iter().zip(&self.answers) {
            sides.entry(person).or_default()[usize::from(answer)] = true;
        }
        let mut people: Vec<_> = sides.into_iter().collect();
        people.sort_by_key(|(_, [no, yes])| i8::from(*yes) - i8::from(*no));
        let folds: BTreeMap<_, _> =
            people.iter().zip(0..).map(|((person, _), at)| (*person, at % count)).collect();
        self.people.iter().map(|person| folds[person]).collect()
    }

    /// `judge` learns from its first argument and scores its second.
    pub(super) fn cross_validate(
        &self,
        fold_count: usize,
        judge: impl Fn(&Self, ArrayView2<'_, f32>) -> Result<Vec<f32>> + Sync,
    ) -> Result<Rates> {
        let folds = self.folds(fold_count);
        let try_fold = |fold| {
            let (held, rest): (Vec<_>, Vec<_>) = (0..folds.len()).partition(|&row| folds[row] == fold);
            if held.is_empty() {
                return Ok(Vec::new());
            }
            let held = self.select(&held);
            let scores = judge(&self.select(&rest), held.features.view())?;
            Ok(held.answers.into_iter().zip(scores).collect())
        };
        let answers = (0..fold_count).into_par_iter().map(try_fold).collect::<Result<Vec<_>>>()?;
        Ok(Rates::of(answers.into_iter().flatten()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_count_each_side_apart() {
        let rates =
            Rates::of([(true, 1.0), (true, -1.0), (false, -1.0), (false, 0.0), (false, -2.0), (false, 3.0)]);
        assert_eq!((rates, rates.accuracy()), (Rates { tpr: 0.5, tnr: 0.75 }, 0.5));
    }

    #[test]
    fn no_person_is_on_both_sides_of_a_split_and_every_split_has_a_yes() {
        let people: Vec<usize> = (0..120).map(|row| row % 30).collect();
        let examples = Examples {
            features: Array2::from_shape_fn((120, 1), |(row, _)| people[row] as f32),
            answers: people.iter().map(|person| person % 5 == 0).collect(),
            people,
        };
        let rates = examples.cross_validate(5, |known, held| {
            assert!(held.iter().all(|person| !known.people.contains(&(*person as usize))));
            assert!(held.iter().any(|person| person % 5.0 == 0.0));
            Ok(held.iter().map(|person| 0.5 - person % 5.0).collect())
        });
        assert_eq!(rates.unwrap(), Rates { tpr: 1.0, tnr: 1.0 });
    }
}
