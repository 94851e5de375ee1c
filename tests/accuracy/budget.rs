//! Counts that stand in for speed, since they are exact: classifier calls and allocations.

use faceswarm::{Detector, Model, Settings};
use image::imageops::{FilterType, resize};

use crate::scenes::{at, casts, tracker, view};

#[test]
fn tracking_takes_few_evaluations_at_any_resolution() {
    for cast in casts() {
        let small = cast.frame(&[at(300.0, 240.0, 140.0, 0.0)]);
        for frame in [resize(&small, 1920, 1440, FilterType::Triangle), small] {
            let mut tracker = tracker();
            let mut spend = |n: u32| {
                let faces = tracker.track(view(&frame), f64::from(n) / 30.0).len();
                assert!(n < 3 || faces == 1);
                tracker.evaluations()
            };
            let each = (0..61).map(&mut spend).skip(1).sum::<u64>() / 60;
            assert!((1..=200).contains(&each), "{each}");
        }
    }
}

#[test]
fn effort_scales_the_search() {
    let room = casts().pop().unwrap().room;
    let [usual, fourfold] = [1.0, 4.0].map(|effort| {
        let mut settings = Settings::default();
        settings.effort = effort;
        let mut detector = Detector::new(&Model::default(), &settings).unwrap();
        detector.detect(view(&room));
        detector.evaluations() as f32
    });
    assert!((3.3..4.5).contains(&(fourfold / usual)), "{usual} {fourfold}");
}

#[test]
fn a_warm_tracker_or_detector_does_not_allocate() {
    let cast = casts().pop().unwrap();
    let poses =
        |n: usize| [at(150.0 + 3.0 * n as f32, 200.0, 90.0, 2.0 * n as f32), at(500.0, 360.0, 70.0, 0.0)];
    // Faces come and go after the warm-up, too.
    let frames: Vec<_> = (0..100).map(|n| cast.frame(&poses(n)[..[1, 2, 0, 2][n / 25]])).collect();
    let (mut tracker, mut detector) =
        (tracker(), Detector::new(&Model::default(), &Settings::default()).unwrap());
    let mut run = |numbers: std::ops::Range<usize>| {
        let counts = allocation_counter::measure(|| {
            for n in numbers {
                tracker.track(view(&frames[n]), n as f64 / 30.0);
                detector.detect(view(&frames[n]));
            }
        });
        counts.count_total
    };
    assert!(run(0..10) > 0);
    assert_eq!(run(10..100), 0);
}
