//! The public test sets, through the real program with default flags, scored by `tools/score.py`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::{Run, data, faceswarm, frames, poses, records};

/// The scorer's figures, and the log's frames.
struct Scores(Value, Vec<Value>);

impl Scores {
    fn of(command: &mut Command, truth: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log.jsonl");
        command.arg("--log").arg(&log).succeeds();
        let scorer = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/score.py");
        let scores = Command::new("python3").arg(scorer).arg(truth).arg(&log).succeeds().stdout;
        println!("{}: {scores}", truth.display());
        Self(serde_json::from_str(&scores).unwrap(), frames(&std::fs::read_to_string(log).unwrap()))
    }

    fn of_pictures(set: &Path, flags: &[&str]) -> Self {
        Self::of(faceswarm().arg("detect").arg(set.join("images")).args(flags), &set.join("truth.jsonl"))
    }

    /// Each true face of a set with one in each picture, and the face found there.
    fn pairs(&self, set: &Path) -> Vec<(Value, Option<Value>)> {
        let pair = |record: Value| {
            let (name, truth) = (record["file"].as_str().unwrap(), &record["faces"][0]);
            let frame = self
                .1
                .iter()
                .find(|frame| Path::new(frame["file"].as_str().unwrap()).ends_with(name))
                .unwrap();
            let is_near = |face: &&Value| {
                gap(face, truth, "cx").hypot(gap(face, truth, "cy")) <= 0.4 * truth["size"].as_f64().unwrap()
            };
            (truth.clone(), frame["faces"].as_array().unwrap().iter().find(is_near).cloned())
        };
        records(&std::fs::read_to_string(set.join("truth.jsonl")).unwrap()).into_iter().map(pair).collect()
    }

    #[track_caller]
    fn within(&self, measure: &str, range: impl std::ops::RangeBounds<f64>) -> &Self {
        assert!(range.contains(&self.0[measure].as_f64().unwrap()), "{measure} in {}", self.0);
        self
    }
}

fn gap(face: &Value, other: &Value, key: &str) -> f64 {
    (face[key].as_f64().unwrap() - other[key].as_f64().unwrap()).abs()
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn bioid() {
    let set = data("test/bioid");
    Scores::of_pictures(&set, &[])
        .within("recall", 0.997..)
        .within("tight_recall", 0.995..)
        .within("false_alarms", ..=8.0)
        .within("median_eye_error", ..=0.045);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn turned() {
    let set = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/turned");
    assert!(set.exists(), "run `make target/turned` first");
    Scores::of_pictures(&set, &[])
        .within("recall", 0.993..)
        .within("false_alarms", ..=9.0)
        .within("median_roll_error", ..=1.5);
    Scores::of_pictures(&set, &["--min-face", "56"]).within("recall", 0.98..);
    Scores::of_pictures(&set, &["--min-face", "56", "--effort", "0.5"]).within("recall", 0.98..);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn wild() {
    let set = data("test/wild");
    Scores::of_pictures(&set, &[]).within("recall", 0.925..).within("false_alarms", ..=22.0);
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
    for (name, recall) in [("david", 0.995), ("faceocc2", 0.97)] {
        let [video, truth] =
            ["mp4", "truth.jsonl"].map(|extension| folder.join(format!("{name}.{extension}")));
        Scores::of(faceswarm().args(["run", "--headless"]).arg(video), &truth)
            .within("recall", recall..)
            .within("track_ids", 1.0..=1.0)
            .within("unlabelled", ..=5.0);
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_head_that_turns_right_round_keeps_its_id() {
    let set = data("test/girl");
    let mut run = faceswarm();
    run.args(["run", "--headless", "--fps", "25"]).arg(set.join("images"));
    Scores::of(&mut run, &set.join("truth.jsonl")).within("recall", 0.93..).within("track_ids", 1.0..=1.0);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_video_without_faces_gives_no_track_whatever_the_seed() {
    for seed in 0..10 {
        let flags = ["run", "--headless", "--log", "-", "--seed", &seed.to_string()];
        let frames = frames(&faceswarm().args(flags).arg(data("video/no-faces.mp4")).succeeds().stdout);
        assert!(frames.len() > 1000 && frames.iter().all(|frame| poses(frame).is_empty()), "seed {seed}");
    }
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

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn masks() {
    Scores::of_pictures(&data("test/masks"), &[]).within("recall", 0.90..);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn backlit() {
    let set = data("test/backlit");
    let pairs = Scores::of_pictures(&set, &[]).within("recall", 0.97..).pairs(&set);
    for group in pairs.iter().map(|(truth, _)| truth["group"].as_str().unwrap()).collect::<BTreeSet<_>>() {
        let found = pairs.iter().filter(|(truth, found)| truth["group"] == group && found.is_some()).count();
        println!("{group}: {found} of 100");
        assert!(found >= 95);
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn crowds() {
    Scores::of_pictures(&data("test/crowds"), &[]).within("recall", 0.82..).within("false_alarms", ..=12.0);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn pets() {
    Scores::of_pictures(&data("test/pets"), &[]).within("false_alarms", ..=6.0);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn head_directions() {
    let set = data("test/poses");
    let pairs = Scores::of_pictures(&set, &[]).within("recall", 0.98..).pairs(&set);
    let is_moderate = |truth: &Value| {
        truth["yaw"].as_f64().unwrap().abs() <= 60.0 && truth["pitch"].as_f64().unwrap().abs() <= 30.0
    };
    let pairs: Vec<_> = pairs
        .into_iter()
        .filter(|(truth, _)| is_moderate(truth))
        .filter_map(|(truth, found)| Some((truth, found?)))
        .collect();
    let [yaw, pitch] = ["yaw", "pitch"].map(|key| {
        pairs.iter().map(|(truth, found)| gap(truth, found, key)).sum::<f64>() / pairs.len() as f64
    });
    println!("mean errors on {} faces: yaw {yaw:.1}, pitch {pitch:.1}", pairs.len());
    assert!(yaw <= 12.0 && pitch <= 13.0);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn three_people_give_three_tracks_whatever_the_seed() {
    for seed in 0..10 {
        let flags = ["run", "--headless", "--log", "-", "--seed", &seed.to_string()];
        let frames = frames(&faceswarm().args(flags).arg(data("video/three-people.avi")).succeeds().stdout);
        let ids: BTreeSet<_> = frames
            .iter()
            .flat_map(|frame| frame["faces"].as_array().unwrap())
            .map(|face| face["id"].as_u64())
            .collect();
        assert_eq!(ids.len(), 3, "seed {seed}");
    }
}
