//! The rows that are most like each query, at a cost that grows evenly with their number.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use crate::matrix::{highest, means};

/// About the most rows that a query is compared with, once there are more queries than this too.
const COMPARISONS: usize = 10_000;
/// The rows are then sorted into cells of about this many, and a query visits the nearest cells.
const CELL: usize = 250;
const QUERIES_AT_A_TIME: usize = 256;
/// So many visit the cells together. A cell then has enough visitors for a fast product.
const VISITORS_AT_A_TIME: usize = 4096;

/// A similarity and a row, most alike first.
pub(super) type Nearest = Vec<(f32, usize)>;

/// For each query, up to `count` rows whose product with it reaches `least`.
pub(super) fn nearest(
    queries: ArrayView2<'_, f32>,
    rows: ArrayView2<'_, f32>,
    count: usize,
    least: f32,
) -> Vec<Nearest> {
    if queries.nrows().min(rows.nrows()) <= COMPARISONS {
        return among_all(queries, rows, count, least);
    }
    among_cells(queries, rows, count, least, COMPARISONS / CELL)
}

fn among_all(
    queries: ArrayView2<'_, f32>,
    rows: ArrayView2<'_, f32>,
    count: usize,
    least: f32,
) -> Vec<Nearest> {
    let near = |products: ArrayView1<'_, f32>| {
        let reaching = products.iter().zip(0..).filter(|(similarity, _)| **similarity >= least);
        let mut near = highest(reaching.map(|(&similarity, row)| (similarity, (similarity, row))), count);
        // It has room for all that reached, which for every face of a large gallery is a gigabyte.
        near.shrink_to_fit();
        near
    };
    in_chunks(queries, QUERIES_AT_A_TIME, |chunk| chunk.dot(&rows.t()).rows().into_iter().map(near).collect())
}

fn in_chunks(
    queries: ArrayView2<'_, f32>,
    size: usize,
    search: impl Fn(ArrayView2<'_, f32>) -> Vec<Nearest> + Sync + Send,
) -> Vec<Nearest> {
    Vec::from_iter(queries.axis_chunks_iter(Axis(0), size)).into_par_iter().flat_map_iter(search).collect()
}

fn among_cells(
    queries: ArrayView2<'_, f32>,
    rows: ArrayView2<'_, f32>,
    count: usize,
    least: f32,
    visits: usize,
) -> Vec<Nearest> {
    // A sample of the rows, each then moved to the middle of those that are nearest to it.
    let sample = unit_rows(rows.select(Axis(0), &Vec::from_iter((0..rows.nrows()).step_by(CELL))));
    let homes = among_all(rows, sample.view(), 1, f32::MIN).into_iter().map(|near| near[0].1);
    let centres = unit_rows(means(rows, &Vec::from_iter(homes)));
    let by_cell = |nearest_cells: Vec<Nearest>| {
        let mut cells = vec![Vec::new(); centres.nrows()];
        for (item, near) in nearest_cells.into_iter().enumerate() {
            near.into_iter().for_each(|(_, cell)| cells[cell].push(item));
        }
        cells
    };
    let members = by_cell(among_all(rows, centres.view(), 1, f32::MIN));
    let cells = Vec::from_iter(members.iter().map(|members| (members, rows.select(Axis(0), members))));
    in_chunks(queries, VISITORS_AT_A_TIME, |queries| {
        let mut found = vec![Nearest::new(); queries.nrows()];
        let visitors = by_cell(among_all(queries, centres.view(), visits, f32::MIN));
        for ((members, own), visitors) in cells.iter().zip(visitors) {
            let nearest = among_all(queries.select(Axis(0), &visitors).view(), own.view(), count, least);
            for (query, near) in visitors.into_iter().zip(nearest).filter(|(_, near)| !near.is_empty()) {
                let more = near.into_iter().map(|(similarity, member)| (similarity, members[member]));
                found[query] =
                    highest(found[query].iter().copied().chain(more).map(|each| (each.0, each)), count);
            }
        }
        found
    })
}

/// Or the long centres would take most rows. An empty cell's stays no number, and is nearest to nothing.
fn unit_rows(mut rows: Array2<f32>) -> Array2<f32> {
    for mut row in rows.rows_mut() {
        row /= row.dot(&row).sqrt().max(f32::MIN_POSITIVE);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::people::Roster;

    #[test]
    fn visiting_a_fifth_of_the_cells_finds_most_neighbours_and_no_others() {
        let rows = Roster::generated(5000, 999).identities;
        let [all, some] =
            [among_all(rows.view(), rows.view(), 8, 0.5), among_cells(rows.view(), rows.view(), 8, 0.5, 4)];
        let is_among =
            |(some, all): (&Nearest, &Nearest)| some.iter().all(|a| all.iter().any(|b| a.1 == b.1));
        assert!(some.iter().zip(&all).all(is_among));
        let [all, some] = [all, some].map(|found| found.iter().map(|near| near.len() - 1).sum::<usize>());
        assert!(all > 19_000 && some > all * 3 / 4, "{some} of {all}");
    }
}
