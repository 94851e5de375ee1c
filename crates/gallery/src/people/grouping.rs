//! Who the new faces are. Each joins a person or starts one, and the faces that have a person stay together.

use std::collections::BTreeMap;

use faceswarm_core::IdentityModel;
use ndarray::{Array2, Axis};

use super::linkage::{self, Cluster};
use super::neighbours::nearest;
use super::roster::Roster;

/// Up to this many faces, the threshold for one pair lets few strangers through.
const FEW_FACES: f32 = 100.0;
/// Relatives abound in a small library, so it is grouped as warily as one of this many faces.
const LEAST_FACES: usize = 3000;
/// From this similarity, two faces are one shot: the same photo, edited.
const DOUBLE: f32 = 0.9;

/// What is to be one person.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Group {
    /// The first one's number is kept. The user has decided on none of the others.
    pub people: Vec<i64>,
    pub new_faces: Vec<i64>,
}

/// Every face in a gallery is one more chance of a wrong match, so a larger one asks for more.
pub(crate) fn threshold(model: &IdentityModel, faces: usize) -> f32 {
    model.threshold_among(faces as f32 / FEW_FACES)
}

/// Only the groups that gain something.
pub(crate) fn group(roster: &Roster, model: &IdentityModel) -> Vec<Group> {
    let (mut members, mut seeds) = (BTreeMap::<i64, Vec<usize>>::new(), Vec::new());
    for (row, entry) in roster.entries.iter().enumerate() {
        match entry.person {
            Some(person) => members.entry(person).or_default().push(row),
            None => seeds.push((None, vec![row])),
        }
    }
    seeds.splice(..0, members.into_iter().map(|(person, rows)| (Some(person), rows)));
    let (clusters, means) = clusters(roster, &seeds);
    let is_fixed: Vec<_> = clusters.iter().map(|cluster| cluster.is_fixed).collect();
    let least = threshold(model, roster.entries.len().max(LEAST_FACES));
    let (mut groups, mut places) = (Vec::<Group>::new(), BTreeMap::new());
    for ((root, (person, rows)), is_fixed) in
        linkage::join(clusters, means, least).into_iter().zip(seeds).zip(is_fixed)
    {
        let place = *places.entry(root).or_insert(groups.len());
        groups.resize_with(places.len(), Group::default);
        let Group { people, new_faces } = &mut groups[place];
        match person {
            Some(person) => people.insert(if is_fixed { 0 } else { people.len() }, person),
            None => new_faces.push(roster.entries[rows[0]].face),
        }
    }
    groups.retain(|group| group.people.len() > 1 || !group.new_faces.is_empty());
    groups
}

/// One for each person and each new face. A mark is a picture, a rejection, or the one that all decided people share.
fn clusters(roster: &Roster, seeds: &[(Option<i64>, Vec<usize>)]) -> (Vec<Cluster>, Array2<f32>) {
    let (mut clusters, mut means) = (Vec::new(), Array2::zeros((seeds.len(), roster.identities.ncols())));
    let (mut cluster_of_row, decided) = (vec![0; roster.entries.len()], roster.entries.len());
    for ((person, rows), mut mean) in seeds.iter().zip(means.rows_mut()) {
        let entries = || rows.iter().map(|&row| roster.entries[row]);
        let is_fixed =
            person.is_some_and(|it| roster.known.contains(&it)) || entries().any(|it| it.is_confirmed);
        let mut witnesses = roster.witnesses(rows);
        witnesses.retain(|&row| roster.entries[row].is_reliable);
        let faces = witnesses.len() as f32;
        witnesses.iter().for_each(|&row| mean.scaled_add(faces.recip(), &roster.identities.row(row)));
        rows.iter().for_each(|&row| cluster_of_row[row] = clusters.len());
        let marks = entries().map(|entry| entry.picture).chain(is_fixed.then_some(decided)).collect();
        clusters.push(Cluster { faces, marks, is_fixed, is_new: person.is_none() });
    }
    let people = &seeds[..seeds.partition_point(|(person, _)| person.is_some())];
    for (&(row, person), mark) in roster.rejections.iter().zip(decided + 1..) {
        let other = people.binary_search_by_key(&Some(person), |(person, _)| *person);
        for cluster in other.into_iter().chain([cluster_of_row[row]]) {
            clusters[cluster].marks.insert(mark);
        }
    }
    (clusters, means)
}

/// Each new face that is the double of one that the user has decided on, with that one.
pub(crate) fn doubles(roster: &Roster) -> Vec<[i64; 2]> {
    let mut is_decided: Vec<_> = roster.entries.iter().map(|entry| entry.is_confirmed).collect();
    roster.rejections.iter().for_each(|&(row, _)| is_decided[row] = true);
    let (decided, mut new): (Vec<_>, Vec<_>) = (0..is_decided.len()).partition(|&row| is_decided[row]);
    new.retain(|&row| roster.entries[row].person.is_none());
    let [queries, rows] = [&new, &decided].map(|some| roster.identities.select(Axis(0), some));
    let found = nearest(queries.view(), rows.view(), 1, DOUBLE).into_iter().zip(new);
    found
        .filter_map(|(near, row)| Some([row, decided[near.first()?.1]].map(|row| roster.entries[row].face)))
        .collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn grouped(roster: &Roster) -> Vec<(Vec<i64>, Vec<i64>)> {
        group(roster, &IdentityModel::default()).into_iter().map(|it| (it.people, it.new_faces)).collect()
    }

    /// Faces at these angles, in degrees.
    fn fan(angles: &[f32]) -> Roster {
        Roster::of(Array2::from_shape_fn((angles.len(), 2), |(row, at)| {
            (angles[row] - 90.0 * at as f32).to_radians().cos()
        }))
    }

    fn give(roster: &mut Roster, row: usize, person: i64, is_confirmed: bool) {
        (roster.entries[row].person, roster.entries[row].is_confirmed) = (Some(person), is_confirmed);
    }

    #[test]
    fn a_small_gallery_has_the_threshold_of_a_pair_and_a_large_one_can_still_be_matched() {
        let model = IdentityModel::default();
        let threshold = |faces| threshold(&model, faces);
        assert_eq!([0, 1, 100].map(threshold), [model.threshold(); 3]);
        assert!(threshold(101) > threshold(100) && threshold(1_000_000) < 0.9);
    }

    #[test]
    fn each_person_becomes_one_group_however_many_faces_they_have() {
        for (count, people) in [(0, 1), (1, 1), (300, 1), (300, 60), (60, 60)] {
            let groups = grouped(&Roster::generated(count, people));
            let expected = (0..people.min(count))
                .map(|first| (vec![], (first as i64..count as i64).step_by(people).collect()));
            assert_eq!(groups, Vec::from_iter(expected), "{count} of {people}");
        }
    }

    #[test]
    fn a_face_between_two_people_does_not_join_them() {
        assert_eq!(
            grouped(&fan(&[0.0, 0.0, 43.0, 90.0, 90.0])),
            [(vec![], vec![0, 1, 2]), (vec![], vec![3, 4])]
        );
    }

    #[test]
    fn two_faces_of_one_photo_stay_apart_and_an_unclear_face_stays_alone() {
        let mut roster = fan(&[0.0, 30.0, 8.0, 0.0]);
        (roster.entries[1].picture, roster.entries[3].is_reliable) = (0, false);
        assert_eq!(grouped(&roster), [(vec![], vec![0, 2]), (vec![], vec![1]), (vec![], vec![3])]);
    }

    #[test]
    fn a_new_face_may_join_groups_but_never_two_that_the_user_decided_on() {
        let mut roster = fan(&[0.0, 20.0, 12.0]);
        for (confirmed, people) in
            [([false; 2], vec![7, 8]), ([false, true], vec![8, 7]), ([true; 2], vec![8])]
        {
            give(&mut roster, 0, 7, confirmed[0]);
            give(&mut roster, 1, 8, confirmed[1]);
            assert_eq!(grouped(&roster), [(people, vec![2])]);
        }
    }

    #[test]
    fn a_rejected_face_stays_out_even_in_the_company_of_new_ones() {
        let mut roster = fan(&[0.0, 10.0, 11.0]);
        give(&mut roster, 0, 7, false);
        roster.rejections.push((1, 7));
        assert_eq!(grouped(&roster), [(vec![], vec![1, 2])]);
    }

    #[test]
    fn a_person_is_matched_by_their_confirmed_faces_alone() {
        let mut roster = fan(&[0.0, 50.0, 50.0, 50.0, 80.0]);
        (0..4).for_each(|row| give(&mut roster, row, 7, false));
        assert_eq!(grouped(&roster), [(vec![7], vec![4])]);
        give(&mut roster, 0, 7, true);
        assert_eq!(grouped(&roster), [(vec![], vec![4])]);
    }

    #[test]
    fn only_a_new_face_that_is_all_but_the_same_as_a_decided_one_is_its_double() {
        let mut roster = Roster::of(array![[1.0, 0.0], [0.96, 0.28], [0.8, 0.6], [0.0, 1.0], [0.0, 1.0]]);
        give(&mut roster, 0, 7, true);
        give(&mut roster, 3, 8, false);
        assert_eq!(doubles(&roster), [[1, 0]]);
    }
}
