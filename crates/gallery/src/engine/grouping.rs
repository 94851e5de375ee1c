//! Which faces probably show one person: average linkage on their identity vectors.

use std::collections::HashSet;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::matrix::highest;

/// About the most pairs that a pass compares. A larger gallery is first cut into parts of faces that are alike.
const PAIRS: usize = 150_000_000;
const SMALLEST_PART: usize = 500;
/// The links that are tried from each group.
const NEIGHBOURS: usize = 8;
/// The second joins what the parts, or a run of near duplicates, kept apart.
const PASSES: usize = 2;
const ROWS_AT_A_TIME: usize = 256;

/// Each face's group, numbered from 0. Two groups join if their faces' mean similarity reaches `least`,
/// unless each has a face of one of the `pictures`.
pub(super) fn group(identities: ArrayView2<'_, f32>, pictures: &[usize], least: f32) -> Vec<usize> {
    let mut groups: Vec<_> = (0..identities.nrows()).collect();
    for _ in 0..PASSES {
        let (means, sizes) = means(identities, &groups);
        let largest_part = (PAIRS / sizes.len().max(1)).max(SMALLEST_PART);
        let links = links(means.view(), (0..sizes.len()).collect(), largest_part, least);
        let mut seen_in = vec![HashSet::new(); sizes.len()];
        for (&group, &picture) in groups.iter().zip(pictures) {
            seen_in[group].insert(picture);
        }
        let joined = join(means, sizes, seen_in, links, least);
        groups.iter_mut().for_each(|group| *group = joined[*group]);
    }
    groups
}

/// For each group, the mean of its faces' rows and how many they are.
pub(super) fn means(rows: ArrayView2<'_, f32>, groups: &[usize]) -> (Array2<f32>, Array1<f32>) {
    let count = groups.iter().max().map_or(0, |last| last + 1);
    let (mut sums, mut sizes) = (Array2::zeros((count, rows.ncols())), Array1::zeros(count));
    for (row, &group) in rows.rows().into_iter().zip(groups) {
        sums.row_mut(group).scaled_add(1.0, &row);
        sizes[group] += 1.0;
    }
    (sums / sizes.view().insert_axis(Axis(1)), sizes)
}

type Link = (f32, [usize; 2]);

fn links(means: ArrayView2<'_, f32>, part: Vec<usize>, largest_part: usize, least: f32) -> Vec<Link> {
    if part.len() > largest_part {
        let halves = halve(means, part);
        return halves
            .into_par_iter()
            .flat_map_iter(|half| links(means, half, largest_part, least))
            .collect();
    }
    let (rows, mut links) = (means.select(Axis(0), &part), Vec::new());
    for (chunk, froms) in rows.axis_chunks_iter(Axis(0), ROWS_AT_A_TIME).zip(part.chunks(ROWS_AT_A_TIME)) {
        for (similarities, &from) in chunk.dot(&rows.t()).rows().into_iter().zip(froms) {
            let near = similarities
                .iter()
                .zip(&part)
                .filter(|(similarity, to)| **similarity >= least && **to != from);
            links.extend(highest(
                near.map(|(&similarity, &to)| (similarity, (similarity, [from, to]))),
                NEIGHBOURS,
            ));
        }
    }
    links
}

/// Cuts across a direction in which the rows spread widely, so that few neighbours are parted.
fn halve(rows: ArrayView2<'_, f32>, mut part: Vec<usize>) -> [Vec<usize>; 2] {
    let middle = part.len() / 2;
    for _ in 0..3 {
        let mut direction = Array1::zeros(rows.ncols());
        for (place, &row) in part.iter().enumerate() {
            direction.scaled_add(if place < middle { 1.0 } else { -1.0 }, &rows.row(row));
        }
        part = highest(part.iter().map(|&row| (rows.row(row).dot(&direction), row)), part.len());
    }
    [part.split_off(middle), part]
}

/// Follows the strongest links first, and gives each group's new number.
fn join(
    mut means: Array2<f32>,
    mut sizes: Array1<f32>,
    mut seen_in: Vec<HashSet<usize>>,
    links: Vec<Link>,
    least: f32,
) -> Vec<usize> {
    let mut parents: Vec<_> = (0..sizes.len()).collect();
    // The smaller always goes under the larger, so the way up is short.
    let root = |parents: &[usize], mut group: usize| {
        while parents[group] != group {
            group = parents[group];
        }
        group
    };
    for ends in highest(links, usize::MAX) {
        let [a, b] = ends.map(|end| root(&parents, end));
        if a != b && means.row(a).dot(&means.row(b)) >= least && seen_in[a].is_disjoint(&seen_in[b]) {
            let [larger, smaller] = if sizes[a] >= sizes[b] { [a, b] } else { [b, a] };
            sizes[larger] += sizes[smaller];
            let pull = &means.row(smaller) - &means.row(larger);
            means.row_mut(larger).scaled_add(sizes[smaller] / sizes[larger], &pull);
            let pictures = std::mem::take(&mut seen_in[smaller]);
            seen_in[larger].extend(pictures);
            parents[smaller] = larger;
        }
    }
    let roots: Vec<_> = (0..parents.len()).filter(|&group| parents[group] == group).collect();
    (0..parents.len()).map(|group| roots.partition_point(|&other| other < root(&parents, group))).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::{Rng, SeedableRng};

    use super::*;

    /// Face `n` shows person `n` modulo `people`.
    fn faces(count: usize, people: usize) -> Array2<f32> {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        let centres = Array2::from_shape_simple_fn((people, 128), || random.random_range(-0.14..0.14));
        Array2::from_shape_fn((count, 128), |(face, at)| {
            centres[(face % people, at)] + random.random_range(-0.05..0.05)
        })
    }

    #[test]
    fn each_person_becomes_one_group_however_many_faces_they_have() {
        for (count, people) in [(0, 1), (1, 1), (300, 1), (300, 60), (60, 60)] {
            let groups = group(faces(count, people).view(), &Vec::from_iter(0..count), 0.5);
            assert!((0..count).all(|face| groups[face] == groups[face % people]), "{count} of {people}");
            assert_eq!(groups.iter().max().map_or(0, |last| last + 1), people.min(count));
        }
    }

    #[test]
    fn a_face_between_two_people_does_not_join_them() {
        let faces = array![[1.0, 0.0], [1.0, 0.0], [0.72, 0.69], [0.0, 1.0], [0.0, 1.0]];
        assert_eq!(group(faces.view(), &[0, 1, 2, 3, 4], 0.5), [0, 0, 0, 1, 1]);
    }

    #[test]
    fn two_faces_of_one_photo_stay_apart_though_a_third_is_like_both() {
        let faces = array![[1.0, 0.0], [0.8, 0.6], [0.99, 0.14]];
        let groups = group(faces.view(), &[0, 0, 1], 0.5);
        assert!(groups[0] == groups[2] && groups[0] != groups[1], "{groups:?}");
    }

    #[test]
    fn cutting_a_gallery_into_parts_leaves_most_faces_a_neighbour() {
        let links = links(faces(1000, 200).view(), (0..1000).collect(), 130, 0.5);
        assert!(
            links.iter().all(|(_, [from, to])| from % 200 == to % 200) && links.len() > 3000,
            "{}",
            links.len()
        );
    }
}
