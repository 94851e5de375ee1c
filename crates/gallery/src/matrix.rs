//! Arithmetic on matrices that have one row for each face.

use ndarray::{Array1, Array2, ArrayView2, Axis};

/// Rows taken at a time, so that a product with a large gallery stays in the cache.
pub(super) const CHUNK: usize = 1024;

/// From every row of `from` (down) to every row of `to` (across).
pub(super) fn squared_distances(from: ArrayView2<'_, f32>, to: ArrayView2<'_, f32>) -> Array2<f32> {
    let lengths = |rows: ArrayView2<'_, f32>| -> Array1<f32> { rows.map_axis(Axis(1), |row| row.dot(&row)) };
    let mut distances = from.dot(&to.t());
    let to_lengths = lengths(to);
    for (mut row, length) in distances.rows_mut().into_iter().zip(lengths(from)) {
        row.zip_mut_with(&to_lengths, |product, other| *product = (length + other - 2.0 * *product).max(0.0));
    }
    distances
}

/// The `count` items with the highest scores, highest first.
pub(super) fn highest<T>(scored: impl IntoIterator<Item = (f32, T)>, count: usize) -> Vec<T> {
    let mut scored: Vec<_> = scored.into_iter().collect();
    if scored.len() > count {
        scored.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
        scored.truncate(count);
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, item)| item).collect()
}

/// For each group, numbered from 0, the mean of its rows.
pub(super) fn means(rows: ArrayView2<'_, f32>, groups: &[usize]) -> Array2<f32> {
    let count = groups.iter().max().map_or(0, |last| last + 1);
    let (mut sums, mut sizes) = (Array2::zeros((count, rows.ncols())), Array2::<f32>::zeros((count, 1)));
    for (row, &group) in rows.rows().into_iter().zip(groups) {
        sums.row_mut(group).scaled_add(1.0, &row);
        sizes[(group, 0)] += 1.0;
    }
    sums / sizes
}

pub(super) fn sigmoid(value: f32) -> f32 {
    1.0 / (1.0 + (-value).exp())
}
