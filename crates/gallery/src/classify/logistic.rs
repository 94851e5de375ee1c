//! The default classifier: class-weighted logistic regression on the network's features.

use anyhow::{Result, ensure};
use faceswarm_core::network::ModelFile;
use linfa_linalg::cholesky::SolveC;
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};

use super::validation::Examples;
use crate::matrix::sigmoid;
use crate::weights::{self, WeightsWriter};

/// The penalty on squared weights, against a loss in which each side counts as the rarer one's examples.
const PENALTY: f32 = 20.0;
const NEWTON_STEPS: usize = 8;

/// A weight for each feature, then the bias.
pub struct Logistic(Array1<f32>);

impl Logistic {
    pub(super) fn fit(examples: &Examples) -> Result<Self> {
        let (count, width) = examples.features.dim();
        let inputs = concatenate![Axis(1), examples.features, Array2::ones((count, 1))];
        let answers: Array1<f32> = examples.answers.iter().map(|&answer| f32::from(answer)).collect();
        let (yes, no) = (answers.sum(), count as f32 - answers.sum());
        let balance = answers.mapv(|answer| yes.min(no) / if answer > 0.0 { yes } else { no });
        let mut penalties = Array1::from_elem(width + 1, PENALTY);
        penalties[width] = 0.01;
        let mut weights = Array1::zeros(width + 1);
        for _ in 0..NEWTON_STEPS {
            let chances = inputs.dot(&weights).mapv_into(sigmoid);
            let gradient = ((&chances - &answers) * &balance).dot(&inputs) + &penalties * &weights;
            let curvature = (&chances * (1.0 - &chances) * &balance).insert_axis(Axis(1));
            let mut hessian = inputs.t().dot(&(&inputs * &curvature)) + Array2::from_diag(&penalties);
            weights -= &hessian.solvec(&gradient.insert_axis(Axis(1)))?.column(0);
        }
        Ok(Self(weights))
    }

    pub(super) fn scores(&self, features: ArrayView2<'_, f32>) -> Vec<f32> {
        let width = features.ncols();
        (features.dot(&self.0.slice(s![..width])) + self.0[width]).to_vec()
    }

    pub(super) fn write(&self, writer: &mut WeightsWriter, prefix: &str) {
        writer.vector(&format!("{prefix}logistic"), &self.0.to_vec());
    }

    pub(super) fn read(file: &ModelFile<'_>, prefix: &str, width: usize) -> Result<Self> {
        let weights = weights::vector(file, &format!("{prefix}logistic"))?;
        ensure!(weights.len() == width + 1, "it has {} weights for {width} features", weights.len());
        Ok(Self(weights))
    }
}
