use std::fs;
use std::path::Path;
use std::process::Command;

use faceswarm::Pose;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::common::{Run, Stage, data, faceswarm, write_y4m};
use crate::{json_of, number, wandering};

const PAPER: [&str; 4] = ["--model", "paper", "--min-face", "40"];

fn label(Pose { cx, cy, size, roll }: Pose) -> Value {
    json!({"cx": cx, "cy": cy, "size": size, "roll": roll})
}

/// Eight pictures with one face each. The last two are labelled in the wrong place.
fn labelled_set() -> TempDir {
    let (folder, stage) = (tempdir().unwrap(), Stage::new(320, 240));
    let line = |index: usize| {
        let (file, pose) = (format!("{index}.png"), Pose { roll: 0.0, ..wandering(9 * index) });
        stage.picture(&[pose]).save(folder.path().join(&file)).unwrap();
        let cx = if index < 6 { pose.cx } else { pose.cx + 150.0 };
        format!("{}\n", json!({"file": file, "faces": [label(Pose { cx, ..pose })]}))
    };
    fs::write(folder.path().join("truth.jsonl"), (0..8).map(line).collect::<String>()).unwrap();
    folder
}

fn eval(truth: &Path) -> Command {
    let mut command = faceswarm();
    command.arg("eval").arg(truth);
    command
}

/// Asserts that `eval` gives every figure that the independent scorer gives for the log of `command`.
fn assert_scorer_agrees(truth: &Path, command: &mut Command, flags: &[&str]) {
    let folder = tempdir().unwrap();
    let log = folder.path().join("log.jsonl");
    command.args(flags).arg("--log").arg(&log).succeeds();
    let scorer = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/score.py");
    let scored = Command::new("python3").arg(scorer).arg(truth).arg(&log).succeeds().stdout;
    let (theirs, ours): (Value, _) =
        (serde_json::from_str(&scored).unwrap(), json_of(eval(truth).args(flags)));
    for (name, value) in
        theirs.as_object().unwrap().iter().filter(|(name, _)| *name != "frames_missing_from_log")
    {
        // The log rounds to a hundredth, which can tip one face over a limit.
        let slack = if name == "median_roll_error" { 0.011 } else { 0.0021 };
        let agrees = ours[name] == *value || (number(&ours[name]) - number(value)).abs() < slack;
        assert!(agrees, "{name}: {ours} against {theirs}");
    }
}

#[test]
fn misses_and_false_alarms_are_counted_at_any_scale_and_turn() {
    let set = labelled_set();
    for warp in [["1", "0"], ["0.6", "-20"]] {
        let figures = json_of(eval(set.path()).args(PAPER).args(["--scale", warp[0], "--turn", warp[1]]));
        assert_eq!(
            (&figures["tight_recall"], &figures["false_alarms"]),
            (&json!(0.75), &json!(2)),
            "{figures}"
        );
        assert!(number(&figures["median_roll_error"]) < 4.0 && number(&figures["fda"]) > 0.55, "{figures}");
        assert!(number(&figures["fixed_box"]["fda"]) < 0.4, "{figures}");
    }
    assert!(eval(set.path()).args(PAPER).succeeds().stdout.contains("75.00%"));
}

#[test]
fn it_agrees_with_the_independent_scorer_on_pictures() {
    let set = labelled_set();
    assert_scorer_agrees(&set.path().join("truth.jsonl"), faceswarm().arg("detect").arg(set.path()), &PAPER);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn it_agrees_with_the_independent_scorer_on_news_photos() {
    let wild = data("test/wild");
    assert_scorer_agrees(&wild.join("truth.jsonl"), faceswarm().arg("detect").arg(wild.join("images")), &[]);
}

#[test]
fn it_agrees_with_the_independent_scorer_on_the_video_beside_a_truth_file() {
    let (folder, stage) = (tempdir().unwrap(), Stage::new(320, 240));
    let (video, truth) = (folder.path().join("a.b.y4m"), folder.path().join("a.b.truth.jsonl"));
    write_y4m(&video, (0..30).map(|frame| stage.picture(&[wandering(frame)])));
    let line = |frame| format!("{}\n", json!({"frame": frame, "faces": [label(wandering(frame))]}));
    fs::write(&truth, (10..30).step_by(2).map(line).collect::<String>()).unwrap();
    assert_scorer_agrees(&truth, faceswarm().args(["run", "--headless"]).arg(&video), &PAPER);
    assert_eq!(json_of(eval(&truth).args(PAPER))["recall"], 1.0);

    fs::write(&truth, line(30)).unwrap();
    eval(&truth).fails(1, "frame 30 is labelled");
}

#[test]
fn an_unreadable_picture_is_named_and_the_rest_are_scored() {
    let set = labelled_set();
    fs::write(set.path().join("7.png"), "not a picture").unwrap();
    let figures: Value =
        serde_json::from_str(&eval(set.path()).arg("--json").fails(1, "7.png").stdout).unwrap();
    assert_eq!((&figures["frames"], &figures["unreadable"]), (&json!(7), &json!(1)));
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn bioids_own_folder_is_read() {
    let folder = data("formats/bioid-original");
    let outcome =
        eval(&folder).args(["--model", "paper", "--min-face", "90", "--json"]).fails(1, "BioID_1516.pgm");
    let figures: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((&figures["frames"], &figures["recall"]), (&json!(3), &json!(1.0)));
    assert!(number(&figures["median_roll_error"]) < 5.0, "{figures}");
}

#[test]
fn bad_input_is_explained() {
    let folder = tempdir().unwrap();
    eval(folder.path()).fails(1, "neither truth.jsonl nor");
    eval(&folder.path().join("absent.jsonl")).fails(1, "absent.jsonl");
    eval(folder.path()).args(["--scale", "0"]).fails(2, "from 0.01 to 10");
    eval(folder.path()).args(["--turn", "nan"]).fails(2, "--turn");
}
