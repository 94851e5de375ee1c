use super::{Crop, Framer, FramingSettings, Who};
use crate::face::Face;
use crate::pose::Pose;

const WIDE: FramingSettings = FramingSettings { who: Who::Main, aspect: None, speed: 1.0, max_zoom: 3.0 };
const TALL: FramingSettings = FramingSettings { aspect: Some(9.0 / 16.0), ..WIDE };
/// The frame of [`film`] that begins a new shot.
const CUT: usize = 600;

fn face(id: u64, cx: f64, cy: f64, size: f64) -> Face {
    let mut face = Face::new(Pose { cx: cx as f32, cy: cy as f32, size: size as f32, roll: 0.0 }, 1.0);
    face.id = Some(id);
    face
}

/// The crops of a 1920×1080 video at 30 frames a second, whose faces are `scene(seconds)`.
/// Track 3 is the chosen one.
fn film(who: Who, settings: FramingSettings, seconds: usize, scene: impl Fn(f64) -> Vec<Face>) -> Vec<Crop> {
    let mut framer = Framer::new(&FramingSettings { who, ..settings }).unwrap();
    framer.choose(Some(3));
    let aim = |number: usize| {
        let time = number as f64 / 30.0;
        framer.aim(&scene(time), [1920, 1080], time, number == CUT)
    };
    let crops: Vec<_> = (0..30 * seconds).map(aim).collect();
    for crop in &crops {
        assert!(crop.left >= 0.0 && crop.left + crop.width <= 1920.001, "{crop:?}");
        assert!(crop.top >= 0.0 && crop.top + crop.height <= 1080.001, "{crop:?}");
        assert!(crop.height >= 1079.999 / f64::from(settings.max_zoom), "{crop:?}");
    }
    crops
}

/// Where a point is in a crop, from 0 to 1 each way.
fn within(crop: &Crop, x: f64, y: f64) -> [f64; 2] {
    [(x - crop.left) / crop.width, (y - crop.top) / crop.height]
}

fn differences(values: &[f64]) -> Vec<f64> {
    values.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

fn greatest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| value.abs().max(most))
}

#[test]
fn a_face_that_fidgets_and_leans_in_moves_nothing() {
    let crops = film(Who::Main, WIDE, 15, |time| {
        let lean = if (5.0..5.5).contains(&time) { 1.4 } else { 1.0 + 0.1 * time.sin() };
        vec![face(1, 900.0 + 60.0 * (3.0 * time).sin(), 400.0 + 25.0 * (5.0 * time).sin(), 150.0 * lean)]
    });
    assert!(crops.iter().all(|crop| *crop == crops[0]));
    let [_, hair] = within(&crops[0], 900.0, 400.0 - 0.85 * 150.0);
    assert!((0.1..0.2).contains(&hair), "the headroom is {hair}");
}

#[test]
fn a_walk_is_followed_with_eased_ends_and_no_swinging_back() {
    let x_at = |time: f64| 500.0 + 300.0 * (time - 1.0).clamp(0.0, 3.0);
    for settings in [WIDE, TALL] {
        let crops = film(Who::Main, settings, 10, |time| vec![face(1, x_at(time), 500.0, 150.0)]);
        for (number, crop) in crops.iter().enumerate() {
            let [across, _] = within(crop, x_at(number as f64 / 30.0), 500.0);
            assert!((0.25..0.75).contains(&across), "{number}: {across}");
        }
        let speeds = differences(&crops.iter().map(|crop| crop.left).collect::<Vec<_>>());
        assert!(speeds.iter().all(|&speed| speed >= 0.0) && greatest(&speeds[240..]) < 0.01);
        // The face goes from rest to 10 pixels a frame at once.
        assert!(greatest(&differences(&speeds)) < 2.0, "{speeds:?}");
    }
}

#[test]
fn the_zoom_is_slower_than_the_pan_and_speed_quickens_both() {
    let frames_to_halfway = |speed| {
        let scene = |time| {
            vec![if time < 1.0 { face(1, 800.0, 500.0, 130.0) } else { face(1, 1000.0, 500.0, 200.0) }]
        };
        let crops = film(Who::Main, FramingSettings { speed, ..WIDE }, 19, scene);
        [|crop: &Crop| crop.left + crop.width / 2.0, |crop: &Crop| crop.width].map(|measure| {
            let halfway = (measure(&crops[0]) + measure(&crops[crops.len() - 1])) / 2.0;
            crops.iter().position(|crop| measure(crop) > halfway).unwrap() - 30
        })
    };
    let ([pan, zoom], [quick_pan, quick_zoom]) = (frames_to_halfway(1.0), frames_to_halfway(2.0));
    assert!(zoom > 2 * pan && quick_pan < pan && quick_zoom < zoom, "{pan} {zoom} {quick_pan} {quick_zoom}");
}

#[test]
fn a_lost_face_is_waited_for_and_then_the_crop_widens_slowly() {
    let crops =
        film(Who::Main, WIDE, 19, |time| Vec::from_iter((time < 1.0).then(|| face(1, 200.0, 200.0, 40.0))));
    assert!(crops[..115].iter().all(|crop| *crop == crops[0]) && crops[0].height < 360.001);
    let growth = differences(&crops.iter().map(|crop| crop.width.ln()).collect::<Vec<_>>());
    assert!(greatest(&growth) < 0.01 && crops[crops.len() - 1].width > 1910.0);
}

#[test]
fn a_tiny_face_in_a_corner_stays_in_view_while_the_crop_closes_in() {
    let crops =
        film(Who::Main, WIDE, 12, |time| Vec::from_iter((time > 2.0).then(|| face(1, 1850.0, 70.0, 50.0))));
    assert!(crops.iter().all(|crop| within(crop, 1875.0, 45.0).iter().all(|at| (0.0..1.0).contains(at))));
    assert!(crops[crops.len() - 1].height < 370.0);
}

#[test]
fn a_larger_passer_by_is_ignored_even_while_hiding_the_main_face() {
    let crops = film(Who::Main, WIDE, 10, |time| {
        let passer_by = (2.0..6.0).contains(&time).then(|| face(2, 450.0 * (time - 2.0), 500.0, 250.0));
        let lecturer =
            (!(3.0..5.0).contains(&time)).then(|| face(if time < 4.0 { 1 } else { 3 }, 900.0, 500.0, 150.0));
        passer_by.into_iter().chain(lecturer).collect()
    });
    assert!(crops.iter().all(|crop| *crop == crops[0]));
}

#[test]
fn the_crop_glides_to_another_face_and_jumps_only_at_a_cut() {
    let scene = |time| match time {
        ..2.0 => vec![face(1, 300.0, 500.0, 160.0), face(2, 1600.0, 500.0, 150.0)],
        ..20.0 => vec![face(2, 1600.0, 500.0, 150.0)],
        _ => vec![face(3, 600.0, 500.0, 150.0)],
    };
    let crops = film(Who::Main, TALL, 21, scene);
    for (number, x) in [(140, 300.0), (CUT - 1, 1600.0), (CUT, 600.0)] {
        assert!((within(&crops[number], x, 0.0)[0] - 0.5).abs() < 0.05, "{number}: {:?}", crops[number]);
    }
    let steps = differences(&crops[..CUT].iter().map(|crop| crop.left).collect::<Vec<_>>());
    assert!(greatest(&steps) < 0.025 * crops[0].width);
}

#[test]
fn everyone_is_shown_who_fits_or_else_the_one_who_was_asked_for() {
    let scene =
        |_| vec![face(1, 500.0, 500.0, 160.0), face(2, 700.0, 400.0, 120.0), face(3, 1500.0, 600.0, 120.0)];
    let shown = |who, settings| {
        let crop = film(who, settings, 2, scene)[59];
        let is_whole = |face: &Face| {
            let places = face.pose.corners().map(|[x, y]| within(&crop, x.into(), y.into()));
            places.as_flattened().iter().all(|at| (0.0..1.0).contains(at))
        };
        scene(0.0).iter().filter(|face| is_whole(face)).filter_map(|face| face.id).collect::<Vec<_>>()
    };
    assert_eq!(shown(Who::All, WIDE), [1, 2, 3]);
    assert_eq!(shown(Who::All, TALL), [1, 2]);
    assert_eq!(shown(Who::Chosen, WIDE), [3]);
}

#[test]
fn a_small_face_that_moves_takes_over_from_a_large_one_that_never_has() {
    for (entry, shown_by) in [(0.0, 11.0), (11.0, 18.9)] {
        let crops = film(Who::Main, TALL, 19, |time| {
            let speaker = (time >= entry).then(|| face(2, 1500.0 + 20.0 * (3.0 * time).sin(), 500.0, 100.0));
            [face(1, 400.0, 500.0, 200.0)].into_iter().chain(speaker).collect()
        });
        assert!((0.0..1.0).contains(&within(&crops[0], 400.0, 0.0)[0]));
        assert!((0.2..0.8).contains(&within(&crops[(30.0 * shown_by) as usize], 1500.0, 0.0)[0]), "{entry}");
    }
}

#[test]
fn whoever_is_pointed_at_is_followed_from_then_on_as_any_track_and_after_a_cut() {
    let x_at = |time: f64| 1700.0 - 40.0 * time;
    let crops = film(Who::At { x: 1600.0, y: 520.0, time: 2.0 }, TALL, 22, |time| {
        vec![face(1, 300.0, 500.0, 200.0), face(2 + time as u64 / 7, x_at(time), 500.0, 60.0)]
    });
    assert!(crops[59].height > 1079.0);
    for number in [300, CUT - 1, CUT, CUT + 50] {
        assert!((0.2..0.8).contains(&within(&crops[number], x_at(number as f64 / 30.0), 0.0)[0]), "{number}");
    }
}
