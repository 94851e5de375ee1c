//! A square self-organising map.

use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::matrix::{CHUNK, squared_distances};

const PASSES: i32 = 12;
/// A map of a few thousand units learns no more from more faces than this.
const MOST_EXAMPLES: usize = 10_000;
/// The neighbourhood's final width, in units.
const LAST_SPREAD: f32 = 0.8;

/// Trains a map of `side` by `side` units by the batch rule, and gives each face's best-matching unit.
pub(super) fn best_matching_units(features: ArrayView2<'_, f32>, side: usize) -> Vec<usize> {
    let examples = features.slice_move(s![..;features.nrows().div_ceil(MOST_EXAMPLES).max(1), ..]);
    let width = features.ncols();
    // SVD features come in order of spread, so the first two unfold the map from the start.
    let cell = |value: f32, column: usize| {
        let spread = examples.column(column).std(0.0).max(1e-9);
        move |other: f32| {
            (((other - value) / spread / 5.0 + 0.5) * side as f32).clamp(0.0, side as f32 - 1.0) as usize
        }
    };
    let [down, across] = [0, 1].map(|column| cell(examples.column(column).mean().unwrap_or(0.0), column));
    let mut units: Vec<_> =
        examples.rows().into_iter().map(|row| down(row[0]) * side + across(row[1])).collect();
    let first_spread = side as f32 / 4.0;
    for pass in 1..=PASSES {
        let spread = first_spread * (LAST_SPREAD / first_spread).powf(pass as f32 / PASSES as f32);
        let (mut sums, mut counts) = (Array2::zeros((side * side, width)), Array2::zeros((side * side, 1)));
        for (example, &unit) in examples.rows().into_iter().zip(&units) {
            sums.row_mut(unit).scaled_add(1.0, &example);
            counts[(unit, 0)] += 1.0;
        }
        let filter = gaussian_filter(side, spread);
        let codebook = smoothed(&sums, &filter) / (smoothed(&counts, &filter) + 1e-12);
        units = nearest(if pass == PASSES { features } else { examples }, &codebook);
    }
    units
}

/// How much each place along one axis of the map takes from each other.
pub(super) fn gaussian_filter(side: usize, spread: f32) -> Array2<f32> {
    // The floor keeps products of two weights clear of denormal numbers, which are slow.
    Array2::from_shape_fn((side, side), |(a, b)| {
        (-0.5 * (a.abs_diff(b) as f32 / spread).powi(2)).max(-20.0).exp()
    })
}

/// Filters a map, whose units are the rows of `values`, along both of its axes.
pub(super) fn smoothed(values: &Array2<f32>, filter: &Array2<f32>) -> Array2<f32> {
    let (side, shape) = (filter.nrows(), values.dim());
    let rows = values.to_shape((side, side * shape.1)).expect("the map is square");
    let mut values = filter.dot(&rows).to_shape(shape).expect("the size is unchanged").into_owned();
    for mut row in values.axis_chunks_iter_mut(Axis(0), side) {
        row.assign(&filter.dot(&row));
    }
    values
}

fn nearest(features: ArrayView2<'_, f32>, codebook: &Array2<f32>) -> Vec<usize> {
    let chunks: Vec<_> = features.axis_chunks_iter(Axis(0), CHUNK).collect();
    let units = chunks.par_iter().flat_map_iter(|chunk| {
        squared_distances(chunk.view(), codebook.view()).map_axis(Axis(1), |distances| {
            distances.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(unit, _)| unit)
        })
    });
    units.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_on_a_curved_sheet_get_neighbouring_units() {
        let features = Array2::from_shape_fn((900, 3), |(row, column)| {
            let (x, y) = ((row % 30) as f32 / 30.0, (row / 30) as f32 / 30.0);
            [x + 0.3 * y, y, 0.3 * (3.0 * x).sin()][column]
        });
        let units = best_matching_units(features.view(), 10);
        let apart = |a: usize, b: usize| {
            (units[a] % 10).abs_diff(units[b] % 10).max((units[a] / 10).abs_diff(units[b] / 10))
        };
        assert!((0..870).all(|row| apart(row, row + 30) <= 2));
        assert!(apart(0, 899) >= 8);
        assert!(units.iter().collect::<std::collections::HashSet<_>>().len() > 90);
    }
}
