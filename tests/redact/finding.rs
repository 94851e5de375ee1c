//! What is hidden, and when.

use faceswarm::Pose;
use image::{RgbImage, imageops};

use crate::looking::*;
use crate::support::*;

fn redacted(pictures: &[RgbImage], flags: &str) -> (Vec<RgbImage>, Vec<serde_json::Value>) {
    let scratch = Scratch::new();
    write_y4m(&scratch.path("in.y4m"), pictures.to_vec());
    let log = scratch.run(&format!("redact in.y4m --output out.y4m --log - {flags}")).succeeds().stdout;
    (scratch.frames_of("out.y4m"), frames(&log))
}

#[test]
fn a_face_of_70_pixels_in_a_1080p_frame_is_hidden() {
    let face = Pose { cx: 1400.0, cy: 300.0, size: 70.0, roll: 5.0 };
    let picture = Stage::new(1920, 1080).picture(&[face]);
    let (copies, _) = redacted(&[picture.clone(), picture.clone()], "");
    assert_eq!(copies.len(), 2);
    copies.iter().for_each(|copy| assert_hidden(&picture, copy, &face));
}

#[test]
fn a_face_is_followed_backwards_and_forwards_from_where_it_is_detected() {
    // Only in the middle of its way is it upright enough for this search.
    let face = |frame: usize| Pose {
        cx: 50.0 + 5.0 * frame as f32,
        cy: 90.0,
        size: 60.0,
        roll: 6.0 * frame as f32 - 90.0,
    };
    let stage = Stage::new(240, 180);
    let pictures: Vec<_> = (0..31).map(|frame| stage.picture(&[face(frame)])).collect();
    let (copies, log) = redacted(&pictures, "--max-roll 5 --threshold 0.9");
    assert!([0, 30].iter().all(|&frame| log[frame]["faces"][0]["score"] == 0.0), "{log:?}");
    (0..31).for_each(|frame| assert_hidden(&pictures[frame], &copies[frame], &face(frame)));
}

#[test]
fn a_cover_starts_and_ends_at_a_cut() {
    let other =
        RgbImage::from_fn(320, 240, |x, y| [if (x / 40 + y / 60) % 2 == 0 { 10 } else { 245 }; 3].into());
    let pictures: Vec<_> =
        (0..12).map(|frame| if (4..8).contains(&frame) { portrait() } else { other.clone() }).collect();
    let (copies, _) = redacted(&pictures, "--style solid --threshold 0.9");
    let gray = |picture| imageops::grayscale(picture);
    for (frame, (picture, copy)) in pictures.iter().zip(&copies).enumerate() {
        match frame {
            4..8 => assert_hidden(picture, copy, &FACE),
            _ => assert!(gray(picture) == gray(copy), "frame {frame} was changed"),
        }
    }
}

#[test]
fn each_style_leaves_at_most_sixteen_colours_worth_of_a_face() {
    let scratch = Scratch::new();
    scratch.save("in.png", &portrait());
    for (style, colours) in [("solid", 1..=1), ("mosaic", 2..=16), ("blur", 17..=usize::MAX)] {
        scratch.run(&format!("redact in.png --style {style} --output {style}.png")).succeeds();
        let copy = scratch.picture(&format!("{style}.png"));
        let middle = imageops::crop_imm(&copy, 110, 70, 80, 80).to_image();
        let distinct: std::collections::HashSet<_> = middle.pixels().collect();
        assert!(colours.contains(&distinct.len()), "{style} has {}", distinct.len());
        assert_hidden(&portrait(), &copy, &FACE);
        assert_eq!(change_elsewhere(&portrait(), &copy), 0.0);
    }
}

#[test]
fn detect_hides_a_face_too_small_for_its_log_and_draws_nothing_if_asked() {
    let (scratch, face) = (Scratch::new(), Pose { cx: 900.0, cy: 700.0, size: 22.0, roll: 0.0 });
    let picture = Stage::new(1600, 1600).picture(&[face]);
    scratch.save("in.bmp", &picture);
    scratch.run("detect in.bmp --blur --draw none --output out").succeeds();
    assert_hidden(&picture, &scratch.picture("out/in.png"), &face);
    scratch.save("large.png", &portrait());
    scratch.run("detect large.png --draw none --output out").succeeds();
    assert!(scratch.picture("out/large.png") == portrait());
}
