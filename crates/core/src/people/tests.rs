use std::collections::BTreeMap;

use super::mean::Mean;
use super::roster::Roster;
use super::{Known, People};
use crate::face::Face;
use crate::identity::{Embedding, Measurement};
use crate::pose::Pose;

/// A face that is these shares of three strangers. If they are faint, it is blurred.
fn look(shares: [f32; 3]) -> Embedding {
    Embedding::from_values(std::array::from_fn(|i| shares.get(i).copied().unwrap_or(0.0))).unwrap()
}

const ANN: [f32; 3] = [1.0, 0.0, 0.0];
const BEN: [f32; 3] = [0.0, 1.0, 0.0];

/// So many frames at 30 a second, with these tracks and their looks.
type Scene<'a> = (u32, &'a [(u64, [f32; 3])]);

#[derive(Default)]
struct Played {
    /// Of each scene's last frame, with 0 for none.
    persons: Vec<Vec<u64>>,
    ids: Vec<Vec<u64>>,
    /// The track that is taken for Ann.
    found: Vec<Option<u64>>,
    /// Of each scene's last frame, as `1 Ann, 2 Ben`.
    names: Vec<String>,
    embedded: u32,
}

fn play(scenes: &[Scene]) -> Played {
    play_with(People::default(), scenes)
}

fn names(known: &[(&str, [f32; 3])], scenes: &[Scene]) -> Vec<String> {
    let mut people = People::default();
    people.know(Known::new(known.iter().map(|&(name, shares)| (name.into(), vec![look(shares)]))));
    play_with(people, scenes).names
}

fn play_with(mut people: People, scenes: &[Scene]) -> Played {
    let (mut played, mut time, mut found) = (Played::default(), 0.0, None);
    for &(frames, tracks) in scenes {
        let (looks, mut faces) = (BTreeMap::from_iter(tracks.iter().copied()), Vec::new());
        for _ in 0..frames {
            time += 1.0 / 30.0;
            faces = tracks
                .iter()
                .map(|&(id, _)| Face { id: Some(id), ..Face::new(Pose::default(), 1.0) })
                .collect();
            people.identify_by(time, &mut faces, |_, face| {
                played.embedded += 1;
                let shares = looks[&face.id.unwrap()];
                Measurement { embedding: look(shares), is_reliable: shares.iter().sum::<f32>() > 0.5 }
            });
            found = people.find(&look(ANN), found);
            let is_alone =
                |face: &Face| faces.iter().filter(|other| other.person == face.person).count() == 1;
            assert!(faces.iter().all(|face| face.person.is_none() || is_alone(face)), "{faces:?}");
            let names = BTreeMap::from_iter(people.names().iter().map(|(id, name)| (name, id)));
            assert_eq!(names.len(), people.names().len(), "a name is on two faces");
        }
        played
            .names
            .push(Vec::from_iter(people.names().iter().map(|(id, name)| format!("{id} {name}"))).join(", "));
        played.persons.push(faces.iter().map(|face| face.person.unwrap_or(0)).collect());
        played.ids.push(faces.iter().filter_map(|face| face.id).collect());
        played.found.push(found);
    }
    played
}

#[test]
fn people_who_return_are_known_from_a_few_samples() {
    let Played { persons, embedded, .. } =
        play(&[(900, &[(1, ANN), (2, BEN)]), (200, &[]), (8, &[(3, BEN), (4, ANN)])]);
    assert_eq!(persons, [vec![1, 2], vec![], vec![2, 1]]);
    assert!(embedded <= 94, "{embedded}");
}

#[test]
fn a_blurred_face_may_be_someone_known_but_is_never_someone_new() {
    let [blurred_ann, blurred_ben] = [ANN, BEN].map(|shares| shares.map(|share| share / 10.0));
    let scenes: [Scene; 3] =
        [(15, &[(1, ANN)]), (300, &[(2, blurred_ben), (3, blurred_ann)]), (60, &[(2, BEN)])];
    assert_eq!(play(&scenes).persons, [vec![1], vec![0, 1], vec![2]]);
}

#[test]
fn twins_who_were_seen_together_stay_apart() {
    let scenes: [Scene; 3] = [(30, &[(1, ANN)]), (2, &[(1, ANN), (2, ANN)]), (30, &[(2, ANN)])];
    assert_eq!(play(&scenes).persons, [vec![1], vec![1, 0], vec![2]]);
}

#[test]
fn a_hidden_track_that_comes_back_to_find_its_person_taken_is_someone_new() {
    let scenes: [Scene; 3] = [(15, &[(1, ANN)]), (15, &[(2, ANN)]), (60, &[(1, ANN), (2, ANN)])];
    assert_eq!(play(&scenes).persons, [vec![1], vec![1], vec![2, 1]]);
}

#[test]
fn a_weak_match_or_one_between_two_people_waits_and_is_someone_new_within_a_second() {
    for doubtful in [[0.35, 0.0, 0.93], [0.7, 0.68, 0.0]] {
        let scenes: [Scene; 3] =
            [(30, &[(1, ANN), (2, BEN)]), (10, &[(3, doubtful)]), (10, &[(3, doubtful)])];
        assert_eq!(play(&scenes).persons, [vec![1, 2], vec![0], vec![3]]);
    }
}

#[test]
fn a_track_that_passes_to_someone_else_is_split_within_a_second_and_later_ids_make_room() {
    for start in 30..60 {
        let played = play(&[(start, &[(1, ANN)]), (30, &[(1, BEN)]), (30, &[(1, BEN), (2, ANN)])]);
        assert_eq!(played.ids, [vec![1], vec![2], vec![2, 3]]);
        assert_eq!(played.persons, [vec![1], vec![2], vec![2, 1]]);
    }
}

#[test]
fn two_who_swap_tracks_keep_their_persons() {
    for start in 30..60 {
        let played = play(&[(7, &[(1, ANN)]), (start, &[(1, ANN), (2, BEN)]), (30, &[(1, BEN), (2, ANN)])]);
        assert_eq!((&played.persons[2][..], played.found[2]), (&[2, 1][..], Some(played.ids[2][1])));
    }
}

#[test]
fn a_moment_of_unlikeness_splits_nothing() {
    for start in 30..60 {
        assert_eq!(play(&[(start, &[(1, ANN)]), (4, &[(1, BEN)]), (60, &[(1, ANN)])]).ids[2], [1]);
    }
}

#[test]
fn a_poor_likeness_splits_a_track_only_if_it_is_another_tracks() {
    let alike = [0.3, 0.95, 0.0];
    assert_eq!(play(&[(30, &[(1, ANN)]), (90, &[(1, alike)])]).ids[1], [1]);
    let swapped = play(&[(7, &[(1, ANN)]), (60, &[(1, ANN), (2, alike)]), (40, &[(1, alike), (2, ANN)])]);
    assert_eq!(swapped.persons[2], [2, 1]);
}

#[test]
fn a_full_roster_forgets_whoever_was_seen_longest_ago() {
    let mut roster = Roster::default();
    for track in 1..=People::MAX as u64 + 1 {
        roster.add(Mean::of(look(ANN)), track, if track == 1 { u64::MAX } else { track });
    }
    assert_eq!(roster.people.len(), People::MAX);
    assert_eq!([1, 2, 3].map(|number| roster.people.contains_key(&number)), [true, false, true]);
}

#[test]
fn the_person_in_a_photo_is_the_best_match_in_the_frame() {
    let cousin = [0.6, 0.0, 0.8];
    let scenes: [Scene; 4] = [
        (1, &[(1, BEN), (2, cousin)]),
        (30, &[(1, BEN), (2, cousin), (3, ANN)]),
        (9, &[(1, BEN)]),
        (1, &[(4, ANN)]),
    ];
    assert_eq!(play(&scenes).found, [2, 3, 3, 4].map(Some));
}

/// A face with this similarity to Ann's, in thresholds, and none to Ben's.
fn like_ann(thresholds: f32) -> [f32; 3] {
    let similarity = thresholds * crate::Recogniser::default().threshold();
    [similarity, 0.0, (1.0 - similarity * similarity).sqrt()]
}

#[test]
fn only_a_clear_match_earns_a_name_and_more_names_ask_for_more() {
    let [one, both] = [&[("Ann", ANN)][..], &[("Ann", ANN), ("Ben", BEN)]];
    assert_eq!(names(both, &[(2, &[(1, ANN), (2, BEN)]), (9, &[(1, ANN), (2, BEN)])]), ["", "1 Ann, 2 Ben"]);
    let named = |known, thresholds| names(known, &[(300, &[(1, like_ann(thresholds))])]).concat();
    assert_eq!([named(one, 1.15), named(one, 1.25), named(both, 1.25)], ["", "1 Ann", ""]);
    assert_eq!(names(one, &[(300, &[(1, [0.1, 0.0, 0.0])])]), [""], "it is blurred");
}

#[test]
fn a_face_between_two_names_has_neither() {
    assert_eq!(names(&[("Ann", ANN), ("Ben", BEN)], &[(90, &[(1, [0.7, 0.68, 0.0])])]), [""]);
}

#[test]
fn a_track_keeps_its_name_on_a_near_match_but_a_lookalike_who_comes_later_gets_none() {
    let [clear, near, poor] = [1.5, 1.1, 0.9].map(like_ann);
    let scenes: [Scene; 3] = [(30, &[(1, clear)]), (30, &[(2, near)]), (30, &[(3, poor)])];
    assert_eq!(play(&scenes).persons, [[1]; 3]);
    assert_eq!(names(&[("Ann", ANN)], &scenes), ["1 Ann", "", ""]);
    let drifting: [Scene; 2] = [(30, &[(1, like_ann(1.25))]), (300, &[(1, near)])];
    assert_eq!(names(&[("Ann", ANN)], &drifting), ["1 Ann", "1 Ann"]);
}

#[test]
fn a_face_that_was_seen_beside_a_better_or_equal_match_never_has_that_name_again() {
    let sister = like_ann(1.6);
    let scenes: [Scene; 3] = [(30, &[(1, sister)]), (30, &[(1, sister), (2, ANN)]), (30, &[(1, sister)])];
    assert_eq!(names(&[("Ann", ANN)], &scenes), ["1 Ann", "2 Ann", ""]);
    assert_eq!(names(&[("Ann", ANN)], &[(30, &[(1, ANN), (2, ANN)]), (30, &[(2, ANN)])]), ["", ""]);
}

#[test]
fn a_track_that_passes_to_a_stranger_loses_its_name_within_a_quarter_of_a_second() {
    for start in 60..70 {
        assert_eq!(names(&[("Ann", ANN)], &[(start, &[(1, ANN)]), (7, &[(1, BEN)])]), ["1 Ann", ""]);
    }
}
