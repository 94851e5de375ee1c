//! The default engine: for each face, the odds that it shows the person, updated by Bayes' rule.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};
use rand::Rng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::feedback::{Engine, Round};
use crate::feature::Feature;
use crate::matrix::{CHUNK, highest, means, sigmoid};

/// The parts of a face's row. Someone who remembers the person of face A finds that face B resembles
/// them by the product of A's `REMEMBERED` and B's `SEEN`. `IDENTITY` has length 1.
const REMEMBERED: Range<usize> = 0..Feature::Resemblance.width() / 2;
const SEEN: Range<usize> = REMEMBERED.end..Feature::Resemblance.width();
const IDENTITY: Range<usize> = SEEN.end..SEEN.end + Feature::Identity.width();

// The sharpnesses, exploration and what concerns identity were tried on validation faces; the rest are judgements.
/// How reliably the user marks the faces that resemble the person most.
const MARK_SHARPNESS: f32 = 1.5;
/// The weight of identity within resemblance.
const IDENTITY_WEIGHT: f32 = 0.5;
/// The chance that a mark says nothing.
const STRAY_MARK_RATE: f32 = 0.2;
/// The chance that a memory, or its classifier, is plain wrong.
const PRIOR_FLOOR: f32 = 0.02;
/// Over these margins from a pair's threshold, two faces go from surely different to very likely one person.
const SAME_PERSON: Range<f32> = -0.05..0.25;
/// The least chance that two faces of a group show one person.
const GROUP_PURITY: f32 = 0.8;
/// From this chance of being one person, two faces are kept from sharing a round.
const LIKELY: f32 = 0.5;
/// The chance that the user would recognise another picture of the person.
const RECOGNITION_RATE: f32 = 0.9;
/// A round is chosen from a face each of this many groups, drawn by their odds.
const POOL: usize = 200;
/// What an informative round is worth against a hit, at first, and how that fades with each marked round.
const EXPLORATION: f32 = 2.0;
const EXPLORATION_DECAY: f32 = 0.5;
/// How closely a shown face must resemble a candidate to speak for it.
const COVERAGE_SHARPNESS: f32 = 1.0;

/// What is prepared from the gallery, and shared by every search.
struct Faces {
    rows: Array2<f32>,
    groups: Vec<usize>,
    /// Equal for the faces of one photo or frame, which are never one person.
    pictures: Vec<usize>,
    pair_threshold: f32,
}

#[derive(Clone)]
pub(super) struct Bayes {
    faces: Arc<Faces>,
    log_odds: Vec<f32>,
    marked_rounds: f32,
}

impl Faces {
    /// Several times faster than `select`, which builds a view for each row.
    fn gather(&self, faces: &[usize]) -> Array2<f32> {
        let rows = self.rows.as_slice().expect("they were made row by row").as_chunks::<{ IDENTITY.end }>().0;
        Array2::from(faces.iter().map(|&face| rows[face]).collect::<Vec<_>>())
    }

    /// For each candidate (down) and shown face (across): the chance that they are one person, and their resemblance.
    fn compare(&self, candidates: &[usize], shown: &[usize]) -> [Array2<f32>; 2] {
        let [down, across] = [candidates, shown].map(|faces| self.gather(faces));
        let product = |left: Range<usize>, right: Range<usize>| {
            down.slice(s![.., left]).dot(&across.slice(s![.., right]).t())
        };
        let mut same = product(IDENTITY, IDENTITY);
        let resemblance = product(REMEMBERED, SEEN) + &same * IDENTITY_WEIGHT;
        let owners: Vec<_> = shown.iter().map(|&face| (self.groups[face], self.pictures[face])).collect();
        let (start, width) = (self.pair_threshold + SAME_PERSON.start, SAME_PERSON.end - SAME_PERSON.start);
        for (row, &candidate) in same.rows_mut().into_iter().zip(candidates) {
            Zip::from(row).and(&owners).for_each(|each, &(group, picture)| {
                let (least, most) = match group == self.groups[candidate] {
                    true => (GROUP_PURITY, 1.0),
                    false => (0.0, f32::from(picture != self.pictures[candidate])),
                };
                *each = ((*each - start) / width).clamp(least, most);
            });
        }
        [same, resemblance]
    }
}

/// The log of the chance of these marks, were one candidate the person.
fn log_likelihood(is_marked: &[bool], same: ArrayView1<'_, f32>, resemblance: ArrayView1<'_, f32>) -> f32 {
    let appeal = |face: usize| (MARK_SHARPNESS * resemblance[face]).clamp(-60.0, 60.0).exp();
    // Another picture of the person would most likely have ended the search.
    let unrecognised: f32 = same.iter().map(|same| 1.0 - RECOGNITION_RATE * same).product();
    if !is_marked.contains(&true) {
        return unrecognised.ln();
    }
    let rivals: f32 = (0..is_marked.len()).filter(|&face| !is_marked[face]).map(appeal).sum();
    let chance_of_mark = |appeal: f32| {
        (1.0 - STRAY_MARK_RATE) * appeal / (appeal + rivals) + STRAY_MARK_RATE / is_marked.len() as f32
    };
    let marks = (0..is_marked.len()).filter(|&face| is_marked[face]);
    unrecognised.ln() + marks.map(|face| chance_of_mark(appeal(face)).ln()).sum::<f32>()
}

impl Bayes {
    pub fn new(
        resemblance: ArrayView2<'_, f32>,
        identities: ArrayView2<'_, f32>,
        pictures: Vec<usize>,
        groups: Vec<usize>,
        pair_threshold: f32,
    ) -> Self {
        // All of a person's pictures say more about how they are remembered than any one does.
        let remembered = means(resemblance.slice(s![.., REMEMBERED]), &groups);
        let mut rows = Array2::zeros((groups.len(), IDENTITY.end));
        rows.slice_mut(s![.., REMEMBERED]).assign(&remembered.select(Axis(0), &groups));
        rows.slice_mut(s![.., SEEN]).assign(&resemblance.slice(s![.., SEEN]));
        rows.slice_mut(s![.., IDENTITY]).assign(&identities);
        let log_odds = vec![0.0; groups.len()];
        Self {
            faces: Arc::new(Faces { rows, groups, pictures, pair_threshold }),
            log_odds,
            marked_rounds: 0.0,
        }
    }

    /// A face each from up to [`POOL`] groups, and each group's chance, in no unit.
    fn draw_pool(&self, candidates: &[usize], random: &mut Pcg64Mcg) -> (Vec<usize>, Array1<f32>) {
        let likeliest = candidates.iter().map(|&face| self.log_odds[face]).fold(f32::MIN, f32::max);
        let mut drawn = vec![(f32::MIN, None, 0.0); self.log_odds.len()];
        for &face in candidates {
            let chance = (self.log_odds[face] - likeliest).max(-30.0).exp();
            // The highest after this noise are a draw without replacement.
            let key = chance / -random.random_range(1e-9..0.999_999f32).ln();
            let (best_key, best, total) = &mut drawn[self.faces.groups[face]];
            *total += chance;
            if key > *best_key {
                (*best_key, *best) = (key, Some(face));
            }
        }
        let groups = drawn.into_iter().filter_map(|(key, face, total)| Some((key, (face?, total))));
        let (pool, chances): (_, Vec<_>) = highest(groups, POOL).into_iter().unzip();
        (pool, chances.into())
    }

    /// Takes, one by one, the face that adds most to the chance of a hit and to what marks can tell.
    /// They tell most when every likely candidate has a shown face that closely resembles it.
    /// It stops short of `count` rather than take a person twice.
    fn choose_people(&self, candidates: &[usize], count: usize, random: &mut Pcg64Mcg) -> Vec<usize> {
        let (pool, chances) = self.draw_pool(candidates, random);
        let [same, mut coverage] = self.faces.compare(&pool, &pool);
        for mut row in coverage.rows_mut() {
            let best = row.fold(f32::MIN, |best, each| best.max(*each));
            row.mapv_inplace(|each| (COVERAGE_SHARPNESS * (each - best)).max(-30.0).exp());
        }

        let exploration = &chances * (EXPLORATION * EXPLORATION_DECAY.powf(self.marked_rounds));
        let (mut unhit, mut open, mut chosen) = (chances, (0..pool.len()).collect::<Vec<_>>(), Vec::new());
        while chosen.len() < count && !open.is_empty() {
            let mut gains = same.dot(&unhit);
            for (row, worth) in coverage.rows().into_iter().zip(&exploration) {
                gains.scaled_add(*worth, &row);
            }
            let best = highest(open.iter().map(|&face| (gains[face], face)), 1)[0];
            open.retain(|&face| same[(face, best)] < LIKELY);
            unhit.zip_mut_with(&same.column(best), |chance, same| *chance *= 1.0 - RECOGNITION_RATE * same);
            // What is left of coverage is what a further face would add to the closest so far.
            for mut row in coverage.rows_mut() {
                let reached = row[best];
                row.mapv_inplace(|each| (each - reached).max(0.0));
            }
            chosen.push(pool[best]);
        }
        chosen
    }
}

impl Engine for Bayes {
    fn for_new_search(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn apply_prior(&mut self, scores: &[f32]) {
        for (odds, score) in self.log_odds.iter_mut().zip(scores) {
            *odds += (PRIOR_FLOOR + sigmoid(*score)).ln();
        }
    }

    fn update(&mut self, round: &Round, weight: f32) {
        let is_marked: Vec<_> = round.shown.iter().map(|face| round.marked.contains(face)).collect();
        self.log_odds.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, odds)| {
            let candidates: Vec<_> = (chunk * CHUNK..).take(odds.len()).collect();
            let [same, resemblance] = self.faces.compare(&candidates, &round.shown);
            Zip::from(odds).and(same.rows()).and(resemblance.rows()).for_each(|odds, same, resemblance| {
                *odds += weight * log_likelihood(&is_marked, same, resemblance);
            });
        });
        self.marked_rounds += weight * f32::from(!round.marked.is_empty());
    }

    /// Nobody gets a second place while someone else has none.
    fn choose(&self, mut candidates: Vec<usize>, count: usize, random: &mut Pcg64Mcg) -> Vec<usize> {
        let (mut chosen, mut waiting) = (Vec::new(), Vec::new());
        loop {
            let taken = self.choose_people(&candidates, count - chosen.len(), random);
            chosen.extend(&taken);
            if chosen.len() == count || taken.is_empty() {
                return chosen;
            }
            candidates.retain(|face| !taken.contains(face));
            for faces in std::mem::take(&mut candidates).chunks(CHUNK) {
                let [same, _] = self.faces.compare(faces, &taken);
                for (same, &face) in same.rows().into_iter().zip(faces) {
                    if same.iter().any(|same| *same >= LIKELY) { &mut waiting } else { &mut candidates }
                        .push(face);
                }
            }
            if candidates.is_empty() {
                std::mem::swap(&mut candidates, &mut waiting);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    /// A round from a gallery in which face `n` shows `people[n]`, as the people that it shows.
    fn round_of(people: &[usize]) -> Vec<usize> {
        let identities =
            Array2::from_shape_fn((people.len(), 128), |(face, at)| f32::from(people[face] == at));
        let engine = Bayes::new(
            Array2::zeros((people.len(), SEEN.end)).view(),
            identities.view(),
            (0..people.len()).collect(),
            people.to_vec(),
            0.4,
        );
        let shown = engine.choose((0..people.len()).collect(), 20, &mut Pcg64Mcg::seed_from_u64(0));
        let mut shown: Vec<_> = shown.into_iter().map(|face| people[face]).collect();
        shown.sort_unstable();
        shown
    }

    #[test]
    fn someone_in_nearly_every_picture_takes_one_place_in_a_round() {
        let people: Vec<_> = std::iter::repeat_n(0, 2000).chain(1..20).collect();
        assert_eq!(round_of(&people), (0..20).collect::<Vec<_>>());
    }

    #[test]
    fn too_few_people_share_a_round_evenly() {
        let people: Vec<_> = std::iter::repeat_n(0, 500).chain([1; 30]).chain([2; 2]).collect();
        assert_eq!(round_of(&people), [&[0; 9][..], &[1; 9], &[2; 2]].concat());
    }
}
