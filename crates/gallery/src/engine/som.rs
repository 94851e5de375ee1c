//! A square self-organising map, grown from coarse to fine as PicSOM's tree-structured maps are.
//!
//! Each level starts from the one before, so a face's best unit is sought only near its last. That
//! keeps the cost for each face the same however many units the map has.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;

/// Each has twice the side of the one before.
const LEVELS: u32 = 4;
const SHORTEST_SIDE: usize = 4;
/// The neighbourhood's width, in units, in each pass over a level.
const SPREADS: [f32; 3] = [1.4, 1.05, 0.8];
/// How many units a face may move each way in one pass.
const SEARCH_RADIUS: usize = 2;
/// A map of a few thousand units learns no more from more faces than this.
const MOST_EXAMPLES: usize = 10_000;

/// Row and column on the map.
type Unit = [usize; 2];

/// Trains a map of `side` by `side` units by the batch rule, and gives each face's best-matching unit.
pub(super) fn best_matching_units(features: ArrayView2<'_, f32>, side: usize) -> Vec<usize> {
    let example_step = features.nrows().div_ceil(MOST_EXAMPLES).max(1);
    let mut last_side = side;
    let mut units = first_units(features, side);
    for level in (0..LEVELS).rev() {
        let side = side.div_ceil(1 << level).max(SHORTEST_SIDE);
        units.iter_mut().for_each(|unit| *unit = unit.map(|at| (2 * at + 1) * side / (2 * last_side)));
        for (pass, spread) in SPREADS.into_iter().enumerate() {
            let examples = features.rows().into_iter().zip(&units).step_by(example_step);
            let codebook = codebook(examples, features.ncols(), side, spread);
            // The faces that are not examples follow once a level.
            let step = if pass + 1 == SPREADS.len() { 1 } else { example_step };
            units.par_iter_mut().enumerate().step_by(step).for_each(|(face, unit)| {
                *unit = best_unit_near(*unit, features.row(face), &codebook, side);
            });
        }
        last_side = side;
    }
    units.into_iter().map(|[row, column]| row * side + column).collect()
}

/// SVD features come in order of spread, so the first two unfold the map from the start.
fn first_units(features: ArrayView2<'_, f32>, side: usize) -> Vec<Unit> {
    let leading = features.slice(s![.., ..2]);
    let Some(means) = leading.mean_axis(Axis(0)) else { return Vec::new() };
    let scores = (&leading - &means) / (leading.std_axis(Axis(0), 0.0) + 1e-9);
    let place = |score: f32| (((score / 5.0 + 0.5) * side as f32) as usize).min(side - 1);
    scores.rows().into_iter().map(|scores| [place(scores[0]), place(scores[1])]).collect()
}

/// For each unit, the mean of the examples at it and around it.
fn codebook<'a>(
    examples: impl Iterator<Item = (ArrayView1<'a, f32>, &'a Unit)>,
    width: usize,
    side: usize,
    spread: f32,
) -> Array2<f32> {
    let (mut sums, mut counts) = (Array2::zeros((side * side, width)), Array2::zeros((side * side, 1)));
    for (example, [row, column]) in examples {
        sums.row_mut(row * side + column).scaled_add(1.0, &example);
        counts[(row * side + column, 0)] += 1.0;
    }
    let filter = gaussian_filter(side, spread);
    smoothed(&sums, &filter) / (smoothed(&counts, &filter) + 1e-12)
}

fn best_unit_near(start: Unit, face: ArrayView1<'_, f32>, codebook: &Array2<f32>, side: usize) -> Unit {
    let face = face.as_standard_layout();
    let [face, codebook] =
        [face.as_slice(), codebook.as_slice()].map(|values| values.expect("rows are in order"));
    let distance = |[row, column]: Unit| {
        squared_distance(face, &codebook[(row * side + column) * face.len()..][..face.len()])
    };
    let [rows, columns] = start.map(|at| at.saturating_sub(SEARCH_RADIUS)..side.min(at + SEARCH_RADIUS + 1));
    let near = rows.flat_map(|row| columns.clone().map(move |column| [row, column]));
    near.map(|unit| (distance(unit), unit)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(start, |(_, unit)| unit)
}

fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    // Eight separate sums let the compiler use vectors.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += (a[lane] - b[lane]).powi(2);
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2))).sum()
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

    #[test]
    fn faces_that_are_not_examples_land_beside_their_like() {
        // Pairs of equal faces, of which only the first is an example.
        let features = Array2::from_shape_fn((20_000, 3), |(row, column)| {
            let (x, y) = ((row / 2 % 100) as f32 / 100.0, (row / 200) as f32 / 100.0);
            [x + 0.3 * y, y, 0.3 * (3.0 * x).sin()][column]
        });
        let units = best_matching_units(features.view(), 48);
        assert!(units.chunks(2).filter(|pair| pair[0] == pair[1]).count() > 9900);
        assert!(units.iter().collect::<std::collections::HashSet<_>>().len() > 2000);
    }
}
