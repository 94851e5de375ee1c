//! Helpers for tests that drive the real program. Use with `#[path = "../common/mod.rs"] mod common;`.

#![allow(dead_code, reason = "each test binary uses its own share")]

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use faceswarm::Pose;
pub use faceswarm::cli::testing::Stage;
use serde_json::Value;

/// The program, with no display to open a window on.
pub fn faceswarm() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_faceswarm"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// A path in the folder of real data that `FACESWARM_DATA` names. Without it, the caller skips its check.
pub fn data(path: &str) -> Option<PathBuf> {
    let Some(folder) = std::env::var_os("FACESWARM_DATA").filter(|folder| !folder.is_empty()) else {
        eprintln!("skipped: FACESWARM_DATA is not set");
        return None;
    };
    let path = Path::new(&folder).join(path);
    Some(
        path.canonicalize()
            .unwrap_or_else(|_| panic!("FACESWARM_DATA is set, but {} is missing", path.display())),
    )
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

pub trait Run {
    fn outcome(&mut self) -> Outcome;

    /// Asserts status 0.
    #[track_caller]
    fn succeeds(&mut self) -> Outcome {
        let outcome = self.outcome();
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        outcome
    }

    /// Asserts this status, no panic, and a message that holds `words`.
    #[track_caller]
    fn fails(&mut self, status: i32, words: &str) -> Outcome {
        let outcome = self.outcome();
        assert_eq!(outcome.status, Some(status), "{}", outcome.stderr);
        assert!(outcome.stderr.contains(words) && !outcome.stderr.contains("panicked"), "{}", outcome.stderr);
        outcome
    }
}

impl Run for Command {
    fn outcome(&mut self) -> Outcome {
        self.output().unwrap_or_else(|error| panic!("cannot run {self:?}: {error}")).into()
    }
}

/// Every line of a JSON Lines log.
#[track_caller]
pub fn records(log: &str) -> Vec<Value> {
    log.lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}")))
        .collect()
}

/// The frame lines of a log.
#[track_caller]
pub fn frames(log: &str) -> Vec<Value> {
    records(log).into_iter().filter(|record| record["type"] == "frame").collect()
}

/// The faces of a frame line.
pub fn poses(frame: &Value) -> Vec<Pose> {
    let pose = |face: &Value| {
        let [cx, cy, size, roll] = ["cx", "cy", "size", "roll"].map(|key| face[key].as_f64().unwrap() as f32);
        Pose { cx, cy, size, roll }
    };
    frame["faces"].as_array().unwrap().iter().map(pose).collect()
}

/// Whether `found` is within `share` of the true size in place and in size, and within `degrees` in roll.
pub fn is_near(found: &Pose, truth: &Pose, share: f32, degrees: f32) -> bool {
    (found.cx - truth.cx).hypot(found.cy - truth.cy) <= share * truth.size
        && (found.size - truth.size).abs() <= share * truth.size
        && ((found.roll - truth.roll + 180.0).rem_euclid(360.0) - 180.0).abs() <= degrees
}

/// Writes pictures as a grey y4m video at 30 frames a second.
pub fn write_y4m(path: &Path, pictures: impl IntoIterator<Item = image::RgbImage>) {
    let mut file = std::fs::File::create(path).unwrap();
    for (number, picture) in pictures.into_iter().enumerate() {
        if number == 0 {
            writeln!(
                file,
                "YUV4MPEG2 W{} H{} F30:1 Cmono XCOLORRANGE=FULL",
                picture.width(),
                picture.height()
            )
            .unwrap();
        }
        file.write_all(b"FRAME\n").unwrap();
        file.write_all(&image::imageops::grayscale(&picture)).unwrap();
    }
}

/// Runs ffmpeg in `folder`, and asserts that it succeeds.
#[track_caller]
pub fn ffmpeg(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) {
    Command::new("ffmpeg").current_dir(folder).args(["-nostdin", "-v", "error"]).args(arguments).succeeds();
}
