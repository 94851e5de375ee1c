use std::ops::Range;

use super::{Event, Visits};
use crate::face::Face;
use crate::pose::Pose;

/// A track's id, its frames at 8 a second, its `cx`, and its person from its fifth frame on.
/// Left of 0 it is faint.
type Track = (u64, Range<u32>, f32, Option<u64>);

/// Each event after its frame's number, for a run of 100 frames with a gap before `gap`.
fn story(tracks: &[Track], gap: Option<u32>) -> String {
    let mut visits = Visits::new(3.0, tracks.iter().any(|track| track.3.is_some())).unwrap();
    let mut events = Vec::new();
    for number in 0..100 {
        let in_view = tracks.iter().filter(|track| track.1.contains(&number));
        let faces: Vec<_> = in_view
            .map(|(id, frames, cx, person)| {
                let mut face = Face::new(
                    Pose { cx: *cx, cy: 0.0, size: 50.0, roll: 0.0 },
                    if *cx < 0.0 { 0.2 } else { 1.0 },
                );
                (face.id, face.person) = (Some(*id), person.filter(|_| number >= frames.start + 4));
                face
            })
            .collect();
        if gap == Some(number) {
            visits.note_gap();
        }
        let new = visits.update(&faces, f64::from(number) / 8.0);
        events.extend(new.into_iter().map(|event| (number, event)));
    }
    events.extend(visits.finish().into_iter().map(|event| (100, event)));
    let who = |id, person: Option<u64>| person.map_or(format!("#{id}"), |person| format!("#{id} P{person}"));
    let words = events.into_iter().map(|(number, event)| match event {
        Event::Occupied => "occupied".into(),
        Event::Arrive { id, person } => format!("{number} arrive {}", who(id, person)),
        Event::Leave { id, person, seconds } => format!("{number} leave {} {seconds:.1}", who(id, person)),
        Event::Vacant => "vacant".into(),
    });
    words.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_new_track_near_a_lost_one_continues_its_visit() {
    assert_eq!(
        story(&[(1, 8..20, 0.0, None), (2, 40..49, 60.0, None)], None),
        "occupied, 10 arrive #1, 72 leave #1 5.0, vacant"
    );
}

#[test]
fn a_track_that_is_far_off_or_late_or_beside_it_is_someone_else() {
    assert_eq!(
        story(
            &[
                (1, 0..9, 0.0, None),
                (2, 12..21, 900.0, None),
                (3, 60..100, 900.0, None),
                (4, 70..100, 910.0, None)
            ],
            None
        ),
        "occupied, 0 arrive #1, 14 arrive #2, 32 leave #1 1.0, 44 leave #2 1.0, vacant, \
         occupied, 62 arrive #3, 72 arrive #4, 100 leave #3 4.9, 100 leave #4 3.6, vacant"
    );
}

#[test]
fn a_stranger_who_is_known_only_late_does_not_keep_the_visit_of_whoever_stood_there() {
    assert_eq!(
        story(&[(1, 0..9, 0.0, Some(1)), (2, 16..36, 0.0, None), (2, 36..100, 0.0, Some(2))], None),
        "occupied, 4 arrive #1 P1, 40 leave #1 P1 1.0, vacant, occupied, 42 arrive #2 P2, 100 leave #2 P2 7.4, vacant"
    );
}

#[test]
fn a_flicker_is_no_arrival() {
    assert_eq!(story(&[(1, 8..10, 0.0, None)], None), "");
}

#[test]
fn someone_who_passes_in_front_arrives_once_the_hidden_face_is_back() {
    assert_eq!(
        story(&[(1, 0..10, 0.0, None), (2, 11..29, 20.0, None), (1, 20..100, 0.0, None)], None),
        "occupied, 0 arrive #1, 25 arrive #2, 52 leave #2 0.6, 100 leave #1 12.4, vacant"
    );
}

#[test]
fn a_track_that_lingers_faintly_after_its_face_went_on_as_another_is_nobody() {
    assert_eq!(
        story(&[(1, 0..10, 0.0, None), (2, 11..100, 20.0, None), (1, 20..30, -50.0, None)], None),
        "occupied, 0 arrive #1, 100 leave #1 12.4, vacant"
    );
}

#[test]
fn after_a_gap_a_visitor_may_be_anywhere() {
    assert_eq!(
        story(&[(1, 0..50, 0.0, None), (2, 50..100, 900.0, None)], Some(50)),
        "occupied, 0 arrive #1, 100 leave #1 12.2, vacant"
    );
}

#[test]
fn the_person_counts_and_not_the_place() {
    // The return is in time, though its person is known only after the three seconds.
    assert_eq!(
        story(&[(1, 0..9, 0.0, Some(1)), (2, 30..41, 900.0, Some(1)), (3, 44..100, 900.0, Some(2))], None),
        "occupied, 4 arrive #1 P1, 48 arrive #3 P2, 64 leave #1 P1 5.0, 100 leave #3 P2 6.9, vacant"
    );
}

#[test]
fn someone_who_is_never_identified_arrives_all_the_same() {
    assert_eq!(
        story(&[(1, 8..100, 0.0, None), (2, 200..201, 0.0, Some(1))], None),
        "occupied, 20 arrive #1, 100 leave #1 11.4, vacant"
    );
}

#[test]
fn a_face_that_was_moving_may_turn_up_further_off() {
    let arrivals = |step: f32| {
        let mut tracks: Vec<Track> =
            (0..8).map(|frame| (1, frame..frame + 1, step * (frame as f32 - 7.0), None)).collect();
        tracks.push((2, 15..100, 300.0, None));
        story(&tracks, None).matches("arrive").count()
    };
    assert_eq!([arrivals(0.0), arrivals(30.0)], [2, 1]);
}
