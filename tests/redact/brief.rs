//! Faces that a search could pass over: shown briefly, lit by a flash, beside a tracked face, or larger than the frame.

use std::ops::Range;

use faceswarm::Pose;
use image::{RgbImage, imageops};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::looking::*;
use crate::support::*;

const COMMANDS: [&str; 2] = ["redact in.y4m", "run in.y4m --headless --blur --draw none"];

/// Each face is to be hidden in its frames, by both ways of hiding.
fn assert_all_hidden(pictures: &[RgbImage], shown: &[(Range<usize>, Pose)]) {
    for command in COMMANDS {
        let scratch = Scratch::new();
        write_y4m(&scratch.path("in.y4m"), pictures.to_vec());
        scratch.run(&format!("{command} --output out.y4m")).succeeds();
        let copies = scratch.frames_of("out.y4m");
        for (frame, face) in
            shown.iter().flat_map(|(frames, face)| frames.clone().map(move |frame| (frame, face)))
        {
            let left = detail_left(&pictures[frame], &copies[frame], face);
            assert!(left < 0.12, "`{command}` leaves {left} of {face:?} in frame {frame}");
        }
    }
}

/// Faces of any size and place, each for 1 to 5 frames, and long enough apart for the last cover to have gone.
fn assert_glimpses_hidden(seed: u64, [width, height]: [f32; 2], draw: impl Fn(&[Pose]) -> RgbImage) {
    let (mut rng, empty) = (Pcg32::seed_from_u64(seed), draw(&[]));
    let (mut pictures, mut shown) = (Vec::new(), Vec::new());
    for _ in 0..12 {
        let size = 24.0 * (0.7 * height / 24.0).powf(rng.random());
        let [cx, cy] = [width, height].map(|side| rng.random_range(0.6 * size..side - 0.6 * size));
        let face = Pose { cx, cy, size, roll: rng.random_range(-20.0..20.0) };
        let start = pictures.len() + rng.random_range(32..40);
        pictures.resize(start, empty.clone());
        pictures.resize(start + rng.random_range(1..=5), draw(&[face]));
        shown.push((start..pictures.len(), face));
    }
    pictures.push(empty);
    assert_all_hidden(&pictures, &shown);
}

#[test]
fn a_face_of_any_size_and_place_that_shows_for_one_to_five_frames_is_hidden() {
    let stage = Stage::new(320, 240);
    (0..2).for_each(|seed| assert_glimpses_hidden(seed, [320.0, 240.0], |faces| stage.picture(faces)));
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn so_is_a_real_face_in_a_real_room() {
    let open = |path: &std::path::Path| image::open(path).unwrap().to_rgb8();
    let (portrait, own) =
        (open(&data("formats/portrait-exif-1.jpg")), Pose { cx: 133.0, cy: 112.0, size: 105.0, roll: 0.0 });
    let mut rooms: Vec<_> =
        data("test/empty/images").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    rooms.sort();
    for (seed, room) in (0..3).zip(rooms) {
        let room = imageops::thumbnail(&open(&room), 400, 300);
        assert_glimpses_hidden(seed, [400.0, 300.0], |faces| {
            let mut picture = room.clone();
            for face in faces {
                let zoom = face.size / own.size;
                let [width, height] =
                    [portrait.width(), portrait.height()].map(|side| (side as f32 * zoom) as u32);
                let small = imageops::resize(&portrait, width, height, imageops::Triangle);
                imageops::replace(
                    &mut picture,
                    &small,
                    (face.cx - own.cx * zoom) as i64,
                    (face.cy - own.cy * zoom) as i64,
                );
            }
            picture
        });
    }
}

#[test]
fn a_face_lit_by_a_flash_is_hidden() {
    let face = Pose { cx: 230.0, cy: 80.0, size: 30.0, roll: 0.0 };
    let lit = Stage::new(320, 240).picture(&[face]);
    let mut pictures = vec![RgbImage::from_pixel(320, 240, [2; 3].into()); 30];
    (pictures[11], pictures[21]) = (lit.clone(), lit);
    assert_all_hidden(&pictures, &[(11..12, face), (21..22, face)]);
}

#[test]
fn a_small_face_held_in_front_of_a_tracked_body_is_hidden_at_once() {
    let (large, small) = (
        Pose { cx: 160.0, cy: 70.0, size: 90.0, roll: 0.0 },
        Pose { cx: 175.0, cy: 190.0, size: 28.0, roll: 0.0 },
    );
    let stage = Stage::new(320, 240);
    let mut pictures = vec![stage.picture(&[large]); 40];
    pictures[18..22].fill(stage.picture(&[large, small]));
    assert_all_hidden(&pictures, &[(0..40, large), (18..22, small)]);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_face_larger_than_the_picture_is_hidden() {
    let (scratch, portrait) = (Scratch::new(), image::open(data("formats/portrait-exif-1.jpg")).unwrap());
    let close_up = portrait.crop_imm(71, 78, 124, 70).resize_exact(640, 360, imageops::CatmullRom).to_rgb8();
    let middle = Pose { cx: 320.0, cy: 180.0, size: 480.0, roll: 0.0 };
    scratch.save("in.png", &close_up);
    scratch.run("redact in.png --output out.png").succeeds();
    assert_hidden(&close_up, &scratch.picture("out.png"), &middle);
    assert_all_hidden(&vec![close_up; 3], &[(0..3, middle)]);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn no_face_that_detect_is_sure_of_shows_in_a_photo_of_a_crowd() {
    let (scratch, crowds) = (Scratch::new(), data("test/crowds/images"));
    let found = frames(&scratch.run("detect").arg(&crowds).succeeds().stdout);
    let hidden = frames(&scratch.run("redact --output out --log -").arg(&crowds).succeeds().stdout);
    let mut sure = 0;
    for picture in &found {
        let covers = poses(hidden.iter().find(|other| other["file"] == picture["file"]).unwrap());
        let scores = picture["faces"].as_array().unwrap().iter().map(|face| face["score"].as_f64().unwrap());
        for (face, _) in poses(picture).into_iter().zip(scores).filter(|(_, score)| *score >= 0.9) {
            let is_under = |cover: &Pose| face.distance(cover) + 0.25 * face.size <= 0.72 * cover.size;
            assert!(covers.iter().any(is_under), "{face:?} shows in {}", picture["file"]);
            sure += 1;
        }
    }
    assert!(sure > 300);
}
