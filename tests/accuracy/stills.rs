//! The detector's settings and limits, on made-up pictures.

use faceswarm::{Detector, Face, GrayView, ImageView, Model, Pose, Settings};
use image::GrayImage;

use crate::common::{Stage, is_near};
use crate::scenes::{at, casts, view};

fn detect(picture: &GrayImage, change: impl FnOnce(&mut Settings)) -> Vec<Face> {
    let mut settings = Settings::default();
    change(&mut settings);
    Detector::new(&Model::default(), &settings).unwrap().detect(view(picture)).to_vec()
}

fn is_only(faces: &[Face], truth: &Pose) -> bool {
    matches!(faces, [face] if is_near(&face.pose, truth, 0.2, 6.0))
}

#[test]
fn a_face_is_found_at_every_roll_from_small_to_frame_filling() {
    for cast in casts() {
        for step in 0..12 {
            let truth = at(310.0, 235.0, 30.0 * 1.29f32.powi(step), 150.0 * step as f32);
            let faces = detect(&cast.frame(&[truth]), |_| {});
            assert!(is_only(&faces, &truth), "{truth:?} gave {faces:?}");
        }
    }
}

#[test]
fn dark_and_cut_off_faces_are_found() {
    for cast in casts() {
        let truth = at(300.0, 240.0, 130.0, 20.0);
        let mut dark = cast.frame(&[truth]);
        dark.iter_mut().for_each(|pixel| *pixel /= 8);
        let cut = at(40.0, 240.0, 150.0, 0.0);
        for (picture, truth) in [(dark, truth), (cast.frame(&[cut]), cut)] {
            let faces = detect(&picture, |_| {});
            assert!(is_only(&faces, &truth), "{truth:?} gave {faces:?}");
        }
    }
}

#[test]
fn landmarks_turn_with_the_face() {
    let picture = casts()[0].frame(&[at(300.0, 240.0, 130.0, 180.0)]);
    let [left_eye, right_eye, nose, left_corner, right_corner] =
        detect(&picture, |_| {})[0].landmarks.unwrap();
    assert!(left_eye[0] > nose[0] && nose[0] > right_eye[0] && left_corner[0] > right_corner[0]);
    assert!(left_eye[1] > nose[1] && nose[1] > left_corner[1]);
}

#[test]
fn size_and_roll_limits_leave_out_the_faces_beyond_them() {
    let (small, large) = (at(120.0, 240.0, 50.0, 0.0), at(420.0, 240.0, 180.0, 100.0));
    let picture = casts()[0].frame(&[small, large]);
    assert_eq!(detect(&picture, |_| {}).len(), 2);
    assert!(is_only(&detect(&picture, |settings| settings.min_face = Some(90.0)), &large));
    assert!(is_only(&detect(&picture, |settings| settings.max_face = Some(90.0)), &small));
    assert!(is_only(&detect(&picture, |settings| settings.max_roll = Some(30.0)), &small));
}

#[test]
fn threads_change_nothing_even_where_they_are_used() {
    let picture = casts()[0].frame(&[at(120.0, 240.0, 50.0, 0.0), at(420.0, 240.0, 180.0, 100.0)]);
    let [one, two] = [1, 2]
        .map(|threads| detect(&picture, |settings| (settings.effort, settings.threads) = (5.0, threads)));
    assert!(one == two && one.len() == 2);
}

#[test]
fn any_shape_of_picture_gives_a_result() {
    let mut settings = Settings::default();
    (settings.min_face, settings.threshold) = (Some(8.0), Some(0.0));
    let mut detector = Detector::new(&Model::default(), &settings).unwrap();
    let pixels: Vec<u8> = (0..1u32 << 20).map(|i| (i.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    for (width, height) in [(1, 1), (2, 2), (1, 900), (7, 7), (8, 9), (17, 15), (9, 3000), (65_535, 7)] {
        let faces = detector.detect(GrayView::new(&pixels, width, height, width).unwrap());
        assert!(faces.iter().all(|face| face.pose.clipped_bounds(width, height).is_some()));
    }
}

#[test]
fn a_model_of_each_format_opens_and_finds_a_face() {
    let truth = at(300.0, 240.0, 130.0, 75.0);
    let picture = casts()[0].frame(&[truth]);
    for bytes in [
        &include_bytes!("../fixtures/guided-format-1.safetensors")[..],
        include_bytes!("../fixtures/guided-format-2.safetensors"),
        include_bytes!("../fixtures/guided-format-3.safetensors"),
        include_bytes!("../fixtures/guided-format-4.safetensors"),
    ] {
        let model = Model::from_bytes(bytes).unwrap();
        assert!(is_only(Detector::new(&model, &Settings::default()).unwrap().detect(view(&picture)), &truth));
    }
}

#[test]
fn every_layout_of_a_picture_gives_the_same_face() {
    let (truth, width, height) = (at(150.0, 110.0, 90.0, 130.0), 320, 240);
    let picture = Stage::new(320, 240).picture(&[truth]);
    // Each row has 5 bytes of padding.
    let rows = |step: usize, bytes: &dyn Fn(usize, [u8; 3]) -> Vec<u8>| -> Vec<u8> {
        let row = |y: usize| {
            (0..width)
                .step_by(step)
                .flat_map(|x| bytes(x, picture[(x as u32, y as u32)].0))
                .chain([0; 5])
                .collect::<Vec<_>>()
        };
        (0..height).step_by(step).flat_map(row).collect()
    };
    let yuv = |pixel: [u8; 3]| {
        let [r, g, b] = pixel.map(f32::from);
        let y = 0.299 * r + 0.587 * g + 0.114 * b;
        [y, 128.0 + 0.564 * (b - y), 128.0 + 0.713 * (r - y)].map(|value| value.round() as u8)
    };
    let [rgb, bgr] =
        [[0, 1, 2], [2, 1, 0]].map(|order| rows(1, &|_, pixel| order.map(|at| pixel[at]).to_vec()));
    let [rgba, bgra] =
        [[0, 1, 2, 1], [2, 1, 0, 1]].map(|order| rows(1, &|_, pixel| order.map(|at| pixel[at]).to_vec()));
    let (yuyv, pairs) = (
        rows(1, &|x, pixel| vec![yuv(pixel)[0], yuv(pixel)[1 + x % 2]]),
        rows(2, &|_, pixel| yuv(pixel)[1..].to_vec()),
    );
    let planes =
        [(0, 1), (1, 2), (2, 2)].map(|(plane, step)| (rows(step, &|_, pixel| vec![yuv(pixel)[plane]]), step));
    let [luma, cb, cr] = planes
        .each_ref()
        .map(|(bytes, step)| GrayView::new(bytes, width / step, height / step, width / step + 5).unwrap());
    let mut detector = Detector::new(&Model::default(), &Settings::default()).unwrap();
    let faces = [
        ImageView::rgb(&rgb, width, height, 3 * width + 5),
        ImageView::bgr(&bgr, width, height, 3 * width + 5),
        ImageView::rgba(&rgba, width, height, 4 * width + 5),
        ImageView::bgra(&bgra, width, height, 4 * width + 5),
        ImageView::yuyv(&yuyv, width, height, 2 * width + 5),
        ImageView::nv12(luma, &pairs, width + 5),
        ImageView::planar(luma, cb, cr),
    ]
    .map(|image| detector.detect_image(image.unwrap()).to_vec());
    assert!(faces[..4].iter().all(|each| *each == faces[0]) && faces[5] == faces[6], "{faces:?}");
    assert!(is_only(&faces[0], &truth), "{faces:?}");
    assert!(
        faces.iter().all(|each| each.len() == 1 && is_near(&each[0].pose, &faces[0][0].pose, 0.02, 1.5)),
        "{faces:?}"
    );
    assert_ne!(detector.detect(luma), faces[6], "colour is used");
}
