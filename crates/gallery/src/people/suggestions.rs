//! The faces that may be a person's too, for the user to confirm.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use faceswarm_core::IdentityModel;
use ndarray::{ArrayView2, Axis};

use super::roster::Roster;
use crate::matrix::{CHUNK, highest};

const SCREEN: usize = 24;
/// Of one unnamed group. The rest of it follows them.
const FROM_A_GROUP: usize = 2;
/// The share of a pair's threshold below which a face is not worth the user's look.
const LEAST: f32 = 0.6;
/// The share by which a face ranks lower if it has company already, which explains it as well.
const IN_COMPANY: f32 = 0.2;

/// The likeliest first.
pub(crate) fn suggestions(roster: &Roster, person: i64, model: &IdentityModel) -> Vec<i64> {
    let entries = &roster.entries;
    let own = roster.rows_of(person);
    let pictures: HashSet<_> = own.iter().map(|&row| entries[row].picture).collect();
    let (mut rejected, mut other_people) = (HashSet::new(), HashSet::from([Some(person)]));
    for &(row, not) in &roster.rejections {
        if not == person {
            rejected.insert(row);
            other_people.insert(entries[row].person);
        } else if entries[row].person == Some(person) {
            other_people.insert(Some(not));
        }
    }
    let is_known = |row: usize| entries[row].person.is_some_and(|other| roster.known.contains(&other));
    let is_open = |row: usize| match is_known(row) && entries[row].person != Some(person) {
        true => !entries[row].is_confirmed && !rejected.contains(&row),
        false => !other_people.contains(&entries[row].person),
    };
    let least = LEAST * model.threshold();
    let likely = likeness(roster, roster.identities.view(), &roster.witnesses(&own)).into_iter().zip(0..);
    let likely = likely
        .filter(|&(score, row)| score >= least && is_open(row) && !pictures.contains(&entries[row].picture));
    let (mut sizes, mut offered) = (HashMap::new(), HashMap::new());
    entries.iter().for_each(|entry| *sizes.entry(entry.person).or_insert(0) += 1);
    let handicap = |row: usize| f32::from(sizes[&entries[row].person] > 1) * IN_COMPANY * model.threshold();
    let likely = likely.map(|(score, row)| (score - handicap(row), row));
    let has_room = |&row: &usize| {
        let count = offered.entry(entries[row].person).or_insert(0);
        *count += 1;
        *count <= FROM_A_GROUP || is_known(row)
    };
    highest(likely, usize::MAX)
        .into_iter()
        .filter(has_room)
        .take(SCREEN)
        .map(|row| entries[row].face)
        .collect()
}

/// The faces of a `group` that are not to follow its `confirmed` ones to `person`, since they would not even be offered.
/// If a confirmed one would not be either, the network knows too little of that person to judge.
pub(crate) fn stragglers(
    roster: &Roster,
    [group, person]: [i64; 2],
    confirmed: &HashSet<i64>,
    threshold: impl FnOnce() -> Result<f32>,
) -> Result<Vec<i64>> {
    let entries = &roster.entries;
    let mut rows = roster.rows_of(group);
    // What the user has put together stays together.
    rows.retain(|&row| !entries[row].is_confirmed || confirmed.contains(&entries[row].face));
    if rows.iter().all(|&row| confirmed.contains(&entries[row].face)) {
        return Ok(Vec::new());
    }
    let (faces, least) = (roster.identities.select(Axis(0), &rows), LEAST * threshold()?);
    let scores = likeness(roster, faces.view(), &roster.witnesses(&roster.rows_of(person)));
    let unlike = rows.iter().zip(scores).filter(|(_, score)| *score < least);
    let unlike: Vec<_> = unlike.map(|(&row, _)| entries[row].face).collect();
    Ok(if unlike.iter().any(|face| confirmed.contains(face)) { Vec::new() } else { unlike })
}

/// For each of `faces`. The nearest witness speaks for the person at one age or in one pose, and the mean guards against chance.
fn likeness(roster: &Roster, faces: ArrayView2<'_, f32>, witnesses: &[usize]) -> Vec<f32> {
    let (witnesses, mut scores) = (roster.identities.select(Axis(0), witnesses), Vec::new());
    for chunk in faces.axis_chunks_iter(Axis(0), CHUNK) {
        scores.extend(chunk.dot(&witnesses.t()).rows().into_iter().map(|similarities| {
            similarities.fold(-1.0, |best, each| each.max(best)).midpoint(similarities.mean().unwrap_or(-1.0))
        }));
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_face_unlike_the_person_stays_behind_unless_the_confirmed_one_is_unlike_them_too() {
        let mut roster = Roster::generated(5, 1);
        roster
            .entries
            .iter_mut()
            .zip([1, 2, 2, 2, 2])
            .for_each(|(entry, person)| entry.person = Some(person));
        roster.identities.row_mut(4).mapv_inplace(|value| -value);
        let left = |roster: &Roster, person, confirmed| {
            stragglers(roster, [2, person], &[confirmed].into(), || Ok(0.4)).unwrap()
        };
        assert_eq!(
            [left(&roster, 1, 1), left(&roster, 1, 4), left(&roster, 9, 1)],
            [vec![4], vec![], vec![]]
        );
        roster.entries[4].is_confirmed = true;
        assert!(left(&roster, 1, 1).is_empty());
    }

    #[test]
    fn what_the_user_has_ruled_out_is_not_offered_and_a_group_does_not_fill_the_screen() {
        let mut roster = Roster::generated(14, 1);
        let people = [1, 2, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 7, 8];
        roster.entries.iter_mut().zip(people).for_each(|(entry, person)| entry.person = Some(person));
        roster.known.insert(4);
        roster.entries[7].is_confirmed = true;
        roster.rejections = vec![(5, 1), (8, 1), (0, 5)];
        roster.entries[11].picture = 0;
        roster.identities.row_mut(12).mapv_inplace(|value| -value);
        let mut offered = suggestions(&roster, 1, &IdentityModel::default());
        offered.sort_unstable();
        assert!(
            offered[..2].iter().all(|face| (1..=4).contains(face)) && offered[2..] == [9, 13],
            "{offered:?}"
        );
    }
}
