//! Helpers for tests that drive the real program. Use with `#[path = "../common/mod.rs"] mod common;`.

#![allow(dead_code, reason = "each test binary uses its own share")]

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use faceswarm::Pose;
use faceswarm_pictures::pixels::Size;
use faceswarm_sources::Frame;
use faceswarm_sources::demo::{self, Demo};
use image::RgbImage;
use serde_json::Value;

/// The program, with no display to open a window on.
pub fn faceswarm() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_faceswarm"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// The folder of real data that `FACESWARM_DATA` names.
pub fn data_folder() -> Option<PathBuf> {
    std::env::var_os("FACESWARM_DATA").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// A path in that folder. Mark the test `#[ignore = "needs FACESWARM_DATA"]`; `make test` then runs it if it can.
pub fn data(path: &str) -> PathBuf {
    let path = data_folder().expect("this test needs FACESWARM_DATA").join(path);
    path.canonicalize().unwrap_or_else(|_| panic!("FACESWARM_DATA is set, but {} is missing", path.display()))
}

/// Where the demo's three faces truly are at `time` seconds. Frame `n` is at `n / 30`.
pub fn demo_poses(width: u32, height: u32, time: f64) -> [Pose; 3] {
    demo::poses(Size { width, height }, time)
}

/// Draws the demo's faces wherever a test wants them.
pub struct Stage(Demo);

impl Stage {
    /// A stage of this many pixels.
    pub fn new(width: u32, height: u32) -> Self {
        Self(Demo::new(Size { width, height }, 30.0))
    }

    /// The demo's background with a different face at each of up to three poses.
    pub fn picture(&self, poses: &[Pose]) -> RgbImage {
        let mut frame = Frame::default();
        self.0.draw(poses, &mut frame);
        frame.to_rgb()
    }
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
pub fn write_y4m(path: &Path, pictures: impl IntoIterator<Item = RgbImage>) {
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

/// Fails if `done` does not come true within a minute.
#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !done() {
        assert!(start.elapsed().as_secs() < 60, "timed out waiting for {what}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
