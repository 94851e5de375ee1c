//! Steadiness, lag and identity, on made-up video.

use std::collections::BTreeSet;

use faceswarm::{Face, GrayView, Pose};
use rand::SeedableRng;

use crate::scenes::{at, casts, median, offset, track, track_with_seed, tracker, view, with_noise};

fn ids(frames: &[Vec<Face>]) -> BTreeSet<u64> {
    frames.iter().flatten().filter_map(|face| face.id).collect()
}

fn id_near(faces: &[Face], truth: &Pose) -> Option<u64> {
    faces.iter().find(|face| offset(&face.pose, truth) < 0.2).and_then(|face| face.id)
}

#[test]
fn a_still_face_under_sensor_noise_barely_moves() {
    let mut rng = rand_pcg::Pcg32::seed_from_u64(0);
    for cast in casts() {
        let still = cast.frame(&[at(300.0, 220.0, 110.0, 5.0)]);
        let noisy: Vec<_> = (0..90).map(|_| with_noise(still.clone(), &mut rng)).collect();
        for seed in 0..10 {
            let frames = track_with_seed(noisy.clone(), seed);
            let corner_moves = frames[5..].windows(2).flat_map(|pair| {
                let corners = pair[0][0].pose.corners().into_iter().zip(pair[1][0].pose.corners());
                corners.map(|([x0, y0], [x1, y1])| (x1 - x0).hypot(y1 - y0) / 110.0)
            });
            let jitter = corner_moves.sum::<f32>() / (4.0 * 84.0);
            println!("corners move {:.3}% of the size a frame", 100.0 * jitter);
            assert!(jitter < 0.002);
        }
    }
}

#[test]
fn a_flown_face_is_held_without_lag() {
    // At its fastest it moves 15 px and turns 3 degrees a frame.
    let path = |n: f32| {
        at(
            320.0 + 200.0 * (0.06 * n).sin(),
            240.0 + 100.0 * (0.09 * n).sin(),
            100.0 + 35.0 * (0.04 * n).sin(),
            200.0 * (0.015 * n).sin(),
        )
    };
    for cast in casts() {
        let frames = track((0..300).map(|n| cast.frame(&[path(n as f32)])));
        assert!(frames[5..].iter().all(|faces| faces.len() == 1) && ids(&frames).len() == 1);
        let pairs = || (5..300).map(|n| (frames[n][0].pose, path(n as f32)));
        let lag = median(pairs().map(|(found, truth)| offset(&found, &truth)));
        let roll = median(
            pairs().map(|(found, truth)| ((found.roll - truth.roll + 180.0).rem_euclid(360.0) - 180.0).abs()),
        );
        println!("median offset {lag:.3}, median roll error {roll:.1}");
        assert!(lag <= 0.05 && roll <= 3.0);
    }
}

#[test]
fn a_newcomer_is_reported_within_ten_frames_but_not_in_its_first() {
    for (cast, entry) in casts().iter().flat_map(|cast| (10..16).map(move |entry| (cast, entry))) {
        let both = [
            at(180.0, 240.0, 130.0, 0.0),
            at(480.0, 40.0 * entry as f32 - 260.0, 24.0 * entry as f32 - 180.0, 55.0 * entry as f32),
        ];
        let frames = track((0..entry + 10).map(|n| cast.frame(&both[..if n < entry { 1 } else { 2 }])));
        assert_eq!(frames[entry].len(), 1);
        assert_eq!(both.map(|pose| id_near(&frames[entry + 9], &pose)), [Some(1), Some(2)], "{:?}", both[1]);
    }
}

#[test]
fn two_faces_that_cross_keep_their_ids() {
    for cast in casts() {
        for (speed, apart) in [(4.0, 0.0), (9.0, 0.0), (6.0, 35.0)] {
            let pair = |n: usize| {
                let travelled = speed * n as f32;
                [at(120.0 + travelled, 230.0, 100.0, 0.0), at(520.0 - travelled, 230.0 + apart, 105.0, 0.0)]
            };
            let last = (400.0 / speed) as usize;
            let frames = track((0..=last).map(|n| cast.frame(&pair(n))));
            let [before, after] = [8, last].map(|n| pair(n).map(|pose| id_near(&frames[n], &pose)));
            assert!(
                before == after && ids(&frames).len() == 2,
                "{before:?} became {after:?} at speed {speed}"
            );
        }
    }
}

#[test]
fn a_face_hidden_for_a_second_keeps_its_id_and_one_long_gone_does_not() {
    for cast in casts() {
        for (gap, expected) in [(30, 1), (90, 2)] {
            let mut tracker = tracker();
            let mut last = Vec::new();
            for n in 0..gap + 35 {
                let pose = at(200.0 + 1.5 * n as f32, 240.0, 120.0, 0.0);
                let hidden = (20..20 + gap).contains(&n);
                last = tracker
                    .track(view(&cast.frame(&[pose][usize::from(hidden)..])), f64::from(n) / 30.0)
                    .to_vec();
                assert!(!hidden || last.is_empty(), "frame {n} has {last:?}");
                assert!(
                    !(20..50).contains(&n) || tracker.unreported().any(|cover| offset(&cover, &pose) < 0.5)
                );
            }
            assert_eq!(ids(&[last]), [expected].into());
        }
    }
}

#[test]
fn a_track_ends_when_its_face_leaves_the_frame() {
    for cast in casts() {
        let (mut tracker, mut seen) = (tracker(), 0);
        for n in 0..45 {
            let frame = cast.frame(&[at(400.0 + 10.0 * n as f32, 240.0, 100.0, 0.0)]);
            seen += tracker.track(view(&frame), f64::from(n) / 30.0).len();
        }
        assert!((18..=28).contains(&seen), "{seen}");
        assert_eq!(tracker.unreported().count(), 0);
    }
}

#[test]
fn times_that_stall_or_jump_and_a_change_of_size_do_no_harm() {
    let frame = casts()[0].frame(&[at(200.0, 200.0, 120.0, 30.0)]);
    let mut tracker = tracker();
    for time in [0.0, 0.0, -5.0, f64::NAN, 1e300, f64::INFINITY, 2.0] {
        tracker.track(view(&frame), time);
    }
    assert_eq!(id_near(tracker.track(view(&frame), 2.1), &at(200.0, 200.0, 120.0, 30.0)), Some(1));
    for is_first_of_its_size in [true, false] {
        assert_eq!(tracker.track(GrayView::new(&[0], 1, 1, 1).unwrap(), 2.2), []);
        assert_eq!((tracker.unreported().count(), tracker.is_new_shot()), (0, is_first_of_its_size));
    }
    let corner = GrayView::new(&frame, 400, 400, 640).unwrap();
    assert_eq!(tracker.track(corner, 2.3)[0].id, Some(2));
}

#[test]
fn a_face_in_the_first_frame_is_reported_in_that_frame() {
    let truth = at(300.0, 240.0, 130.0, 40.0);
    for cast in casts() {
        assert_eq!(id_near(&track([cast.frame(&[truth])])[0], &truth), Some(1));
    }
}

#[test]
fn a_hard_cut_ends_the_tracks_even_if_a_face_is_in_the_same_place() {
    let (truth, mut cast) = (at(300.0, 240.0, 130.0, 0.0), casts().pop().unwrap());
    let before = cast.frame(&[truth]);
    image::imageops::invert(&mut cast.room);
    let after = cast.frame(&[truth]);
    let frames = track((0..20).map(|n| [&before, &after][n / 10].clone()));
    assert_eq!([9, 10, 19].map(|n| id_near(&frames[n], &truth)), [Some(1), Some(2), Some(2)]);
}

#[test]
fn the_score_is_the_frames_own() {
    let clear = casts()[0].frame(&[at(300.0, 240.0, 130.0, 0.0)]);
    let blurred = |n: usize| image::imageops::fast_blur(&clear, n.saturating_sub(10) as f32 + 0.1);
    let scores: Vec<_> = track((0..40).map(blurred)).iter().flatten().map(|face| face.score).collect();
    assert!(scores[5] > 0.9 && scores.iter().any(|&score| score < 0.6), "{scores:?}");
}
