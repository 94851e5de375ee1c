//! Average linkage: the two clusters that are most alike join, again and again, unless something keeps them apart.

use std::collections::{BinaryHeap, HashSet};

use ndarray::{Array2, Axis};

use super::neighbours::nearest;

/// The links that are tried from each cluster.
const NEIGHBOURS: usize = 8;
/// Each later one starts from the clusters that have grown, and joins what a run of near duplicates kept apart.
const PASSES: usize = 3;
/// The mean similarity of many faces owes less to chance than that of two, so down to this share of it is asked for.
const FOR_MANY: f32 = 0.8;

#[derive(Default)]
pub(super) struct Cluster {
    /// How many faces its mean is of. With none, it joins nothing.
    pub faces: f32,
    /// Two clusters that share one of these stay apart.
    pub marks: HashSet<usize>,
    /// Its mean is the user's word, which does not drift with what joins it.
    pub is_fixed: bool,
    /// Links are sought from new clusters only.
    pub is_new: bool,
}

impl Cluster {
    fn gain(&self) -> f32 {
        if self.faces > 0.0 { (FOR_MANY + (1.0 - FOR_MANY) / self.faces).sqrt().recip() } else { 0.0 }
    }
}

struct Forest {
    clusters: Vec<Cluster>,
    means: Array2<f32>,
    parents: Vec<usize>,
}

/// For each cluster, a number that those which have joined share. `means` has a row for each.
pub(super) fn join(clusters: Vec<Cluster>, means: Array2<f32>, least: f32) -> Vec<usize> {
    let mut forest = Forest { parents: (0..clusters.len()).collect(), clusters, means };
    for _ in 0..PASSES {
        let links = forest.links(least);
        forest.follow(links, least);
    }
    (0..forest.parents.len()).map(|cluster| forest.root(cluster)).collect()
}

/// The bits of a positive score, which sort as it does, and two clusters.
type Link = (u32, [usize; 2]);

impl Forest {
    fn root(&self, mut cluster: usize) -> usize {
        while self.parents[cluster] != cluster {
            cluster = self.parents[cluster];
        }
        cluster
    }

    fn score(&self, [a, b]: [usize; 2]) -> f32 {
        self.means.row(a).dot(&self.means.row(b)) * self.clusters[a].gain() * self.clusters[b].gain()
    }

    fn links(&mut self, least: f32) -> BinaryHeap<Link> {
        let roots: Vec<_> = (0..self.parents.len()).filter(|&each| self.parents[each] == each).collect();
        let new: Vec<_> =
            roots.iter().copied().filter(|&root| std::mem::take(&mut self.clusters[root].is_new)).collect();
        let [queries, rows] = [&new, &roots].map(|some| {
            let gains = Array2::from_shape_fn((some.len(), 1), |(at, _)| self.clusters[some[at]].gain());
            self.means.select(Axis(0), some) * gains
        });
        // Each is its own nearest.
        let found = nearest(queries.view(), rows.view(), NEIGHBOURS + 1, least).into_iter().zip(new);
        let roots = &roots;
        found
            .flat_map(|(near, from)| {
                near.into_iter().map(move |(score, to)| (score.to_bits(), [from, roots[to]]))
            })
            .collect()
    }

    fn follow(&mut self, mut links: BinaryHeap<Link>, least: f32) {
        while let Some((_, ends)) = links.pop() {
            let [a, b] = ends.map(|end| self.root(end));
            let score = self.score([a, b]);
            if a == b || score < least {
                continue;
            }
            // Its ends have grown since it was scored, and it must wait its turn.
            if links.peek().is_some_and(|(next, _)| *next > score.to_bits()) {
                links.push((score.to_bits(), [a, b]));
            } else if self.clusters[a].marks.is_disjoint(&self.clusters[b].marks) {
                self.unite([a, b]);
            }
        }
    }

    /// The smaller goes under the larger, so that the way to a root is short.
    fn unite(&mut self, [a, b]: [usize; 2]) {
        let rank = |each: usize| (self.clusters[each].is_fixed, self.clusters[each].faces);
        let [kept, other] = if rank(a) >= rank(b) { [a, b] } else { [b, a] };
        let Cluster { faces, marks, .. } = std::mem::take(&mut self.clusters[other]);
        let cluster = &mut self.clusters[kept];
        cluster.marks.extend(marks);
        if !cluster.is_fixed {
            (cluster.faces, cluster.is_new) = (cluster.faces + faces, true);
            let pull = &self.means.row(other) - &self.means.row(kept);
            self.means.row_mut(kept).scaled_add(faces / cluster.faces, &pull);
        }
        self.parents[other] = kept;
    }
}
