//! The public test sets, through the real program with default flags, scored by `tools/score.py`.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::{Run, data, faceswarm, frames, poses};

struct Scores(Value);

impl Scores {
    fn of(command: &mut Command, truth: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log.jsonl");
        command.arg("--log").arg(&log).succeeds();
        let scorer = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/score.py");
        let scores = Command::new("python3").arg(scorer).arg(truth).arg(log).succeeds().stdout;
        println!("{}: {scores}", truth.display());
        Self(serde_json::from_str(&scores).unwrap())
    }

    fn of_pictures(set: &Path, flags: &[&str]) -> Self {
        Self::of(faceswarm().arg("detect").arg(set.join("images")).args(flags), &set.join("truth.jsonl"))
    }

    #[track_caller]
    fn within(&self, measure: &str, range: impl std::ops::RangeBounds<f64>) -> &Self {
        assert!(range.contains(&self.0[measure].as_f64().unwrap()), "{measure} in {}", self.0);
        self
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn bioid() {
    let set = data("test/bioid");
    Scores::of_pictures(&set, &[])
        .within("recall", 0.995..)
        .within("tight_recall", 0.98..)
        .within("false_alarms", ..=5.0)
        .within("median_eye_error", ..=0.05);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn turned() {
    let set = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/turned");
    assert!(set.exists(), "run `make target/turned` first");
    Scores::of_pictures(&set, &[])
        .within("recall", 0.99..)
        .within("false_alarms", ..=15.0)
        .within("median_roll_error", ..=1.5);
    Scores::of_pictures(&set, &["--min-face", "56"]).within("recall", 0.97..);
    Scores::of_pictures(&set, &["--min-face", "56", "--effort", "0.5"]).within("recall", 0.97..);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn wild() {
    let set = data("test/wild");
    Scores::of_pictures(&set, &[]).within("recall", 0.9..).within("false_alarms", ..=30.0);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn empty() {
    let set = data("test/empty");
    Scores::of_pictures(&set, &[]).within("false_alarms", ..=2.0);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn labelled_videos() {
    let folder = data("video");
    for (name, recall) in [("david", 0.97), ("faceocc2", 0.9)] {
        let [video, truth] =
            ["mp4", "truth.jsonl"].map(|extension| folder.join(format!("{name}.{extension}")));
        Scores::of(faceswarm().args(["run", "--headless"]).arg(video), &truth)
            .within("recall", recall..)
            .within("track_ids", 1.0..=2.0)
            .within("unlabelled", ..=5.0);
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_video_without_faces_gives_no_track() {
    let video = data("video/no-faces.mp4");
    let frames = frames(&faceswarm().args(["run", "--headless", "--log", "-"]).arg(video).succeeds().stdout);
    assert!(frames.len() > 1000 && frames.iter().all(|frame| poses(frame).is_empty()));
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn the_group_of_29_gives_29_upright_faces_in_its_rows() {
    let photo = data("formats/group-of-29.jpg");
    let faces = poses(&frames(&faceswarm().arg("detect").arg(photo).succeeds().stdout)[0]);
    assert_eq!(faces.len(), 29);
    for face in faces {
        assert!(
            face.roll.abs() < 25.0
                && (55.0..130.0).contains(&face.size)
                && (600.0..1300.0).contains(&face.cy),
            "{face:?}"
        );
    }
}
