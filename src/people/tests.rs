use std::collections::BTreeMap;

use faceswarm_core::identity::Measurement;
use faceswarm_core::{Embedding, Face, Pose};

use super::identifier::Naming;
use super::roster::{MAX_PEOPLE, Roster};
use super::sampler::Sampler;
use super::{Everyone, OnePerson};

const THRESHOLD: f32 = 0.4;

/// A face that is these shares of three strangers. If they are faint, it is blurred.
fn look(shares: [f32; 3]) -> Embedding {
    Embedding::from_values(std::array::from_fn(|i| shares.get(i).copied().unwrap_or(0.0))).unwrap()
}

const ANN: [f32; 3] = [1.0, 0.0, 0.0];
const BEN: [f32; 3] = [0.0, 1.0, 0.0];

/// So many frames at 30 a second, with these tracks and their looks.
type Scene<'a> = (u32, &'a [(u64, [f32; 3])]);

/// Gives each scene's last persons, with 0 for none, and how many faces were embedded.
fn play(mut naming: impl Naming, scenes: &[Scene]) -> (Vec<Vec<u64>>, u32) {
    let (mut sampler, mut time, mut embedded) = (Sampler::default(), 0.0, 0);
    let play_scene = |&(frames, tracks): &Scene| {
        let face = |&(id, _): &(u64, _)| {
            let mut face = Face::new(Pose::default(), 1.0);
            face.id = Some(id);
            face
        };
        let (faces, looks): (Vec<_>, BTreeMap<_, _>) =
            (tracks.iter().map(face).collect(), tracks.iter().copied().collect());
        let mut persons = Vec::new();
        for _ in 0..frames {
            time += 1.0 / 30.0;
            let measure = |face: &Face| {
                embedded += 1;
                let shares = looks[&face.id.unwrap()];
                Measurement { embedding: look(shares), is_reliable: shares.iter().sum::<f32>() > 0.5 }
            };
            naming.name(&mut sampler.update(time, &faces, measure), THRESHOLD);
            persons = faces.iter().map(|face| sampler.person_of(face).unwrap_or(0)).collect();
            let is_alone = |person: &u64| persons.iter().filter(|other| *other == person).count() == 1;
            assert!(persons.iter().all(|person| *person == 0 || is_alone(person)), "{persons:?}");
        }
        persons
    };
    (scenes.iter().map(play_scene).collect(), embedded)
}

#[test]
fn people_who_return_are_known_from_a_few_samples() {
    let (persons, embedded) =
        play(Everyone::default(), &[(900, &[(1, ANN), (2, BEN)]), (200, &[]), (8, &[(3, BEN), (4, ANN)])]);
    assert_eq!(persons, [vec![1, 2], vec![], vec![2, 1]]);
    assert!(embedded <= 40, "{embedded}");
}

#[test]
fn a_blurred_face_may_be_someone_known_but_is_never_someone_new() {
    let [blurred_ann, blurred_ben] = [ANN, BEN].map(|shares| shares.map(|share| share / 10.0));
    let scenes: [Scene; 3] =
        [(15, &[(1, ANN)]), (300, &[(2, blurred_ben), (3, blurred_ann)]), (60, &[(2, BEN)])];
    assert_eq!(play(Everyone::default(), &scenes).0, [vec![1], vec![0, 1], vec![2]]);
}

#[test]
fn twins_who_were_seen_together_stay_apart() {
    let scenes: [Scene; 3] = [(30, &[(1, ANN)]), (2, &[(1, ANN), (2, ANN)]), (30, &[(2, ANN)])];
    assert_eq!(play(Everyone::default(), &scenes).0, [vec![1], vec![1, 0], vec![2]]);
}

#[test]
fn a_hidden_track_that_comes_back_to_find_its_person_taken_is_someone_new() {
    let scenes: [Scene; 3] = [(15, &[(1, ANN)]), (15, &[(2, ANN)]), (60, &[(1, ANN), (2, ANN)])];
    assert_eq!(play(Everyone::default(), &scenes).0, [vec![1], vec![1], vec![2, 1]]);
}

#[test]
fn a_weak_match_or_one_between_two_people_waits_and_then_is_someone_new() {
    for doubtful in [[0.35, 0.0, 0.93], [0.7, 0.68, 0.0]] {
        let scenes: [Scene; 3] =
            [(30, &[(1, ANN), (2, BEN)]), (15, &[(3, doubtful)]), (30, &[(3, doubtful)])];
        assert_eq!(play(Everyone::default(), &scenes).0, [vec![1, 2], vec![0], vec![3]]);
    }
}

#[test]
fn a_track_that_slips_to_another_face_does_not_merge_the_two() {
    let scenes: [Scene; 3] = [(30, &[(1, ANN)]), (3000, &[(1, BEN)]), (60, &[(2, BEN)])];
    assert_eq!(play(Everyone::default(), &scenes).0[2], [2]);
}

#[test]
fn a_full_roster_forgets_whoever_was_seen_longest_ago_and_asks_more_of_a_match() {
    let mut roster = Roster::default();
    assert_eq!(roster.threshold(THRESHOLD), THRESHOLD);
    for track in 1..=MAX_PEOPLE as u64 + 1 {
        roster.add(look(ANN), 1.0, track, if track == 1 { u64::MAX } else { track });
    }
    assert_eq!(roster.people.len(), MAX_PEOPLE);
    assert_eq!([1, 2, 3].map(|number| roster.people.contains_key(&number)), [true, false, true]);
    assert!(roster.threshold(THRESHOLD) > 1.5 * THRESHOLD);
}

#[test]
fn the_person_in_a_photo_is_the_best_match_in_the_frame() {
    let cousin = [0.6, 0.0, 0.8];
    let scenes: [Scene; 3] =
        [(1, &[(1, BEN), (2, cousin)]), (30, &[(1, BEN), (2, cousin), (3, ANN)]), (1, &[(4, ANN)])];
    assert_eq!(play(OnePerson::new(look(ANN)), &scenes).0, [vec![0, 1], vec![2, 3, 1], vec![1]]);
}
