//! The published classifier: a class-weighted RBF SVM on each feature, and their weighted vote.

use anyhow::{Result, bail, ensure};
use faceswarm_core::network::ModelFile;
use linfa::Dataset;
use linfa::traits::Fit;
use linfa_svm::Svm;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::path_search::{Point, climb};
use super::validation::Examples;
use crate::eigen::{PARTS, Part};
use crate::matrix::{CHUNK, squared_distances};
use crate::weights::{self, WeightsWriter};

/// The solver's cost grows with the square of the examples, and the search runs it hundreds of times.
/// These are the most no and yes examples that the search and the final fit take.
const SEARCH_SAMPLE: [usize; 2] = [350, 250];
const FIT_SAMPLE: [usize; 2] = [1800, 500];
const SEARCH_FOLDS: usize = 20;

/// What the path search chose for one feature.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tuning {
    part: &'static Part,
    point: Point,
    accuracy: f32,
}

/// Searches C and γ for each feature that has a say on `class`, calling `searched` after each validation.
pub(super) fn tune(class: &str, examples: &Examples, searched: &dyn Fn()) -> Vec<Tuning> {
    let left_out: &[&str] = match class {
        "eyeglasses" => &["mouth"],
        "moustache" | "beard" => &["left_eye", "right_eye"],
        _ => &[],
    };
    let sample = examples.sample(SEARCH_SAMPLE);
    let tune_part = |part: &'static Part| {
        let (point, accuracy) = climb(|point| {
            searched();
            let rates = sample.cross_validate(SEARCH_FOLDS, |known, held| {
                Ok(Voter::fit(known, Tuning { part, point, accuracy: 1.0 })?.margins(held))
            });
            rates.map_or(0.0, |rates| rates.accuracy())
        });
        Tuning { part, point, accuracy }
    };
    PARTS.iter().filter(|part| !left_out.contains(&part.name)).map(tune_part).collect()
}

struct Voter {
    part: &'static Part,
    weight: f32,
    gamma: f32,
    offset: f32,
    support: Array2<f32>,
    coefficients: Array1<f32>,
}

impl Voter {
    fn fit(examples: &Examples, Tuning { part, point, accuracy }: Tuning) -> Result<Self> {
        let [c, gamma] = point.map(|exponent| f64::from(exponent).exp2());
        let features = part.of(examples.features.view());
        let yes = examples.answers.iter().filter(|answer| **answer).count() as f64;
        let no = examples.answers.len() as f64 - yes;
        let solved = Svm::<f64, bool>::params()
            .eps(1e-2)
            .pos_neg_weights(c, c * yes / no)
            .gaussian_kernel(gamma.recip())
            .fit(&Dataset::new(features.mapv(f64::from), Array1::from(examples.answers.clone())))?;
        let rows: Vec<_> = (0..solved.alpha.len()).filter(|&row| solved.alpha[row] != 0.0).collect();
        Ok(Self {
            part,
            weight: (accuracy - 0.5).max(0.0),
            gamma: gamma as f32,
            offset: solved.rho as f32,
            support: features.select(Axis(0), &rows),
            coefficients: rows.iter().map(|&row| solved.alpha[row] as f32).collect(),
        })
    }

    fn margins(&self, features: ArrayView2<'_, f32>) -> Vec<f32> {
        let margins = |faces: ArrayView2<'_, f32>| {
            let distances = squared_distances(faces, self.support.view());
            distances.mapv_into(|distance| (-self.gamma * distance).exp()).dot(&self.coefficients)
                - self.offset
        };
        self.part.of(features).axis_chunks_iter(Axis(0), CHUNK).flat_map(margins).collect()
    }
}

pub struct Vote(Vec<Voter>);

impl Vote {
    pub(super) fn fit(examples: &Examples, tunings: &[Tuning]) -> Result<Self> {
        let sample = examples.sample(FIT_SAMPLE);
        Ok(Self(tunings.iter().map(|tuning| Voter::fit(&sample, *tuning)).collect::<Result<_>>()?))
    }

    pub(super) fn scores(&self, features: ArrayView2<'_, f32>) -> Vec<f32> {
        let mut scores = vec![0.0; features.nrows()];
        for voter in &self.0 {
            for (score, margin) in scores.iter_mut().zip(voter.margins(features)) {
                *score += voter.weight * margin.signum();
            }
        }
        scores
    }

    pub(super) fn write(&self, writer: &mut WeightsWriter, prefix: &str) {
        for voter in &self.0 {
            let name = format!("{prefix}{}", voter.part.name);
            writer.vector(&format!("{name}.svm"), &[voter.weight, voter.gamma, voter.offset]);
            writer.vector(&format!("{name}.coefficients"), &voter.coefficients.to_vec());
            writer.matrix(&format!("{name}.support"), voter.support.view());
        }
    }

    pub(super) fn read(file: &ModelFile<'_>, prefix: &str) -> Result<Self> {
        let mut voters = Vec::new();
        for part in PARTS.iter().filter(|part| file.holds::<f32>(&format!("{prefix}{}.svm", part.name))) {
            let name = format!("{prefix}{}", part.name);
            let [weight, gamma, offset] = weights::vector(file, &format!("{name}.svm"))?.to_vec()[..] else {
                bail!("{name}.svm is not three values");
            };
            let coefficients = weights::vector(file, &format!("{name}.coefficients"))?;
            let support = weights::matrix(file, &format!("{name}.support"), part.columns.len())?;
            ensure!(support.nrows() == coefficients.len(), "{name} lacks a coefficient for each vector");
            voters.push(Voter { part, weight, gamma, offset, support, coefficients });
        }
        ensure!(!voters.is_empty(), "it holds no classifier");
        Ok(Self(voters))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_accurate_voter_outweighs_two_poor_ones() {
        let always = |answer: f32, accuracy: f32| Voter {
            part: &PARTS[1],
            weight: accuracy - 0.5,
            gamma: 1.0,
            offset: -answer,
            support: Array2::zeros((0, 30)),
            coefficients: Array1::zeros(0),
        };
        let vote = Vote(vec![always(0.1, 0.95), always(-9.0, 0.7), always(-9.0, 0.65)]);
        assert!((vote.scores(Array2::zeros((1, 290)).view())[0] - 0.1).abs() < 1e-6);
    }

    #[test]
    fn the_rare_class_is_not_given_up() {
        // The yes faces all lie at 1, among twice as many no faces; most no faces lie at 0.
        let features = Array2::from_shape_fn((100, 290), |(row, column)| f32::from(row < 15 && column == 0));
        let examples =
            Examples { features, answers: (0..100).map(|row| row < 5).collect(), people: vec![0; 100] };
        let voter =
            Voter::fit(&examples, Tuning { part: &PARTS[0], point: [3.0, 0.0], accuracy: 0.9 }).unwrap();
        let margins = voter.margins(examples.features.view());
        assert!(margins[0] > 0.0 && margins[99] < 0.0);
    }
}
