//! The published engine: marks are spread over one self-organising map for each feature.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis};
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::feedback::{Engine, Round};
use super::som::{best_matching_units, gaussian_filter, smoothed};
use crate::eigen::PARTS;
use crate::matrix::highest;

/// The paper gives neither the maps' size nor the filter's. These did best on validation faces.
const FACES_PER_UNIT: f32 = 1.0;
const FILTER_SHARE_OF_SIDE: f32 = 0.04;
const LONGEST_SIDE: usize = 48;

#[derive(Clone)]
pub(super) struct PicSom {
    /// For each feature, each face's best-matching unit.
    units: Arc<[Vec<usize>]>,
    filter: Array2<f32>,
    /// How often each unit (down) of each map (across) was marked, and shown but not marked.
    marked: Array2<f32>,
    passed: Array2<f32>,
}

impl PicSom {
    pub fn new(features: ArrayView2<'_, f32>) -> Self {
        let side = ((features.nrows() as f32 / FACES_PER_UNIT).sqrt() as usize).clamp(4, LONGEST_SIDE);
        let blank = Array2::zeros((side * side, PARTS.len()));
        // The leading values are mostly light and pose, and would otherwise lay out the maps alone.
        let units = |features: ArrayView2<'_, f32>| {
            let scales = features.std_axis(Axis(0), 0.0).mapv(|spread| spread.sqrt().max(1e-6));
            best_matching_units((&features / &scales).view(), side)
        };
        Self {
            units: PARTS.iter().map(|part| units(part.of(features))).collect(),
            filter: gaussian_filter(side, side as f32 * FILTER_SHARE_OF_SIDE),
            marked: blank.clone(),
            passed: blank,
        }
    }
}

impl Engine for PicSom {
    fn for_new_search(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn update(&mut self, round: &Round, weight: f32) {
        for face in &round.shown {
            let hits = if round.marked.contains(face) { &mut self.marked } else { &mut self.passed };
            for (map, units) in self.units.iter().enumerate() {
                hits[(units[*face], map)] += weight;
            }
        }
    }

    fn choose(&self, mut candidates: Vec<usize>, count: usize, random: &mut Pcg64Mcg) -> Vec<usize> {
        // The marked faces weigh as much in all as the many more that were passed over.
        let shares = |hits: &Array2<f32>| hits / hits.sum().max(1.0);
        let relevance = smoothed(&(shares(&self.marked) - shares(&self.passed)), &self.filter);
        let score =
            |face: usize| self.units.iter().zip(0..).map(|(units, map)| relevance[(units[face], map)]).sum();
        // Ties, which is all of the first round, fall at random.
        candidates.shuffle(random);
        highest(candidates.into_iter().map(|face| (score(face), face)), count)
    }
}
