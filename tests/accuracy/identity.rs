//! Telling people apart: `Recogniser` and `faceswarm compare`.

use std::path::Path;

use faceswarm::{Detector, Embedding, Face, GrayView, ImageView, Model, Pose, Recogniser, Settings};
use image::RgbImage;
use image::imageops::{fast_blur, grayscale};
use rayon::prelude::*;
use serde_json::Value;

use crate::common::{Run, Stage, data, faceswarm};

pub const MIDDLE: Pose = Pose { cx: 160.0, cy: 120.0, size: 100.0, roll: 0.0 };
const AWAY: Pose = Pose { cx: -900.0, ..MIDDLE };

/// One of the demo's three people.
pub fn photo(person: usize, pose: Pose) -> RgbImage {
    Stage::new(320, 240).picture(&[&[AWAY; 2][..person], &[pose]].concat())
}

fn embed(picture: ImageView<'_>) -> Embedding {
    let mut detector = Detector::new(&Model::default(), &Settings::default()).unwrap();
    Recogniser::default().embed(picture, &detector.detect_image(picture)[0]).unwrap()
}

pub fn compare(a: &Path, b: &Path) -> std::process::Command {
    let mut command = faceswarm();
    command.arg("compare").args([a, b]);
    command
}

#[test]
fn a_person_is_known_at_any_roll_and_in_grey_and_is_not_taken_for_another() {
    let upright = [0, 1, 2].map(|person| embed((&photo(person, MIDDLE)).try_into().unwrap()));
    for (person, roll) in [(0, 170.0), (1, -95.0), (2, 40.0)] {
        let turned = photo(person, Pose { roll, size: 70.0, ..MIDDLE });
        for seen in [
            embed((&turned).try_into().unwrap()),
            embed(GrayView::try_from(&grayscale(&turned)).unwrap().into()),
        ] {
            let mut similarities = upright.each_ref().map(|known| known.similarity(&seen)).to_vec();
            let own = similarities.remove(person);
            assert!(
                own > 0.75 && similarities.iter().all(|&other| other < own - 0.2),
                "{own}, {similarities:?}"
            );
        }
    }
}

#[test]
fn a_small_blurred_turned_or_cut_off_face_gets_no_answer() {
    let answers = |picture: &RgbImage, face: Face| {
        Recogniser::default().embed(picture.try_into().unwrap(), &face).is_some()
    };
    let (clear, face) = (photo(0, MIDDLE), Face::new(MIDDLE, 1.0));
    assert!(answers(&clear, face));
    assert!(!answers(&fast_blur(&clear, 8.0), face));
    let mut turned = face;
    turned.yaw = Some(-70.0);
    assert!(!answers(&clear, turned));
    for pose in [Pose { size: 22.0, ..MIDDLE }, Pose { cx: 8.0, ..MIDDLE }] {
        assert!(!answers(&photo(0, pose), Face::new(pose, 1.0)), "{pose:?}");
    }
}

#[test]
fn compare_takes_the_large_face_near_the_middle_and_names_a_photo_without_one() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, picture: RgbImage| {
        let path = folder.path().join(name);
        picture.save(&path).unwrap();
        path
    };
    let aside = Pose { cx: 50.0, size: 60.0, ..MIDDLE };
    let pair = save("pair.png", Stage::new(320, 240).picture(&[aside, MIDDLE]));
    let second = save("second.png", photo(1, Pose { roll: 30.0, ..MIDDLE }));
    let answer: Value =
        serde_json::from_str(&compare(&pair, &second).arg("--json").succeeds().stdout).unwrap();
    assert!(answer["same"] == true && answer["similarity"].as_f64().unwrap() > 0.85, "{answer}");
    assert!(compare(&pair, &second).succeeds().stdout.starts_with("Probably the same person"));

    compare(&pair, &save("room.png", photo(0, AWAY))).fails(1, "no face was found in");
    compare(&save("far.png", photo(0, Pose { size: 25.0, ..MIDDLE })), &pair)
        .fails(1, "far.png is too small");
    compare(&pair, Path::new("absent.jpg")).fails(1, "absent.jpg");
}

/// A pair that gets no answer counts as wrong.
#[test]
#[ignore = "needs FACESWARM_DATA"]
fn lfw() {
    let (set, list) = (data("test/lfw/images"), std::fs::read_to_string(data("test/lfw/pairs.csv")).unwrap());
    let judge = |line: &str| {
        let [a, b, is_same] = line.split(',').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let answer = serde_json::from_str::<Value>(
            &compare(&set.join(a), &set.join(b)).arg("--json").outcome().stdout,
        );
        (is_same == "1", answer.ok().and_then(|answer| answer["same"].as_bool()))
    };
    let pairs: Vec<_> = list.par_lines().map(judge).collect();
    let count =
        |wanted: fn(bool, Option<bool>) -> bool| pairs.iter().filter(|pair| wanted(pair.0, pair.1)).count();
    let (right, wrong_matches) =
        (count(|truth, said| said == Some(truth)), count(|truth, said| !truth && said == Some(true)));
    let unanswered = count(|_, said| said.is_none());
    println!("lfw: {right} of {} right, {wrong_matches} wrong matches, {unanswered} unanswered", pairs.len());
    assert!(right as f64 >= 0.92 * pairs.len() as f64 && wrong_matches == 0);
}
