use std::path::{Path, PathBuf};

use faceswarm::{Detector, GrayView, Model, Pose, Settings};
use serde_json::Value;

use crate::common::{Run, Stage, faceswarm, frames, is_near};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/stored").join(name)
}

#[test]
fn both_forms_of_a_log_open_whole() {
    let faces =
        |log: &str| frames(log).into_iter().map(|frame| frame["faces"].clone()).collect::<Vec<Value>>();
    let written = faces(&std::fs::read_to_string(stored("run.jsonl")).unwrap());
    assert_eq!(written[7].as_array().unwrap().len(), 3);
    for log in ["run.jsonl", "run.csv"].map(stored) {
        let replay = "run demo --headless --frames 8 --size 320x240 --log - --replay".split(' ');
        assert_eq!(faces(&faceswarm().args(replay).arg(&log).succeeds().stdout), written);
        faceswarm().args(["report", "--output", "-"]).arg(&log).succeeds();
    }
}

#[test]
fn the_models_still_find_a_face() {
    let truth = Pose { cx: 150.0, cy: 110.0, size: 100.0, roll: 10.0 };
    let picture = image::imageops::grayscale(&Stage::new(320, 240).picture(&[truth]));
    let mut settings = Settings::default();
    settings.min_face = Some(60.0);
    for name in ["default.safetensors", "paper.safetensors"] {
        let model = Model::from_bytes(&std::fs::read(stored(name)).unwrap()).unwrap();
        let mut detector = Detector::new(&model, &settings).unwrap();
        let faces = detector.detect(GrayView::try_from(&picture).unwrap());
        assert!(matches!(faces, [face] if is_near(&face.pose, &truth, 0.15, 8.0)), "{name}: {faces:?}");
    }
}
