//! A folder to run the program in, and a handle on it while it runs.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use faceswarm::Pose;
use image::RgbImage;
use serde_json::Value;

pub use crate::common::*;

/// Where [`Scratch::clip`] and [`portrait`] put their one face.
pub const FACE: Pose = Pose { cx: 150.0, cy: 110.0, size: 100.0, roll: 10.0 };

/// One EXIF entry: orientation 6, "turn clockwise to view".
pub const TURN_CLOCKWISE: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";

pub fn portrait() -> RgbImage {
    Stage::new(320, 240).picture(&[FACE])
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/app/fixtures").join(name)
}

#[track_caller]
pub fn assert_holds(frame: &Value, face: &Pose) {
    assert!(
        matches!(&poses(frame)[..], [found] if is_near(found, face, 0.15, 8.0)),
        "{face:?} is not in {frame}"
    );
}

pub fn faces_of(log: &str) -> Vec<Value> {
    frames(log).iter().map(|frame| frame["faces"].clone()).collect()
}

/// Generous, since it bounds only how long a failing test takes.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program, run in this folder with these arguments, which are split at spaces.
    pub fn run(&self, arguments: &str) -> Command {
        let mut command = faceswarm();
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// A shell line run in this folder, with the program on PATH.
    pub fn shell(&self, line: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_faceswarm")).parent().unwrap().display();
        let mut command = Command::new("bash");
        command.current_dir(self.0.path()).args(["-o", "pipefail", "-c", line]).env_remove("DISPLAY");
        command.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
        command
    }

    #[track_caller]
    pub fn ffmpeg(&self, arguments: &str) {
        ffmpeg(self.0.path(), arguments.split_whitespace());
    }

    /// Empty if there is no such file.
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap_or_default()).into_owned()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.in_new_folder(name), bytes).unwrap();
    }

    pub fn save(&self, name: &str, picture: &RgbImage) {
        picture.save(self.in_new_folder(name)).unwrap();
    }

    #[track_caller]
    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Makes a video of one still face, 20 frames long, with any further options for ffmpeg.
    pub fn clip(&self, name: &str, options: &str) {
        self.save("still.png", &portrait());
        self.ffmpeg(&format!(
            "-framerate 25 -loop 1 -i still.png -frames:v 20 -pix_fmt yuv420p {options} file:{name}"
        ));
    }

    /// The frames of a video, as ffmpeg alone decodes them.
    #[track_caller]
    pub fn frames_of(&self, video: &str) -> Vec<RgbImage> {
        let folder = format!("{video}.frames");
        std::fs::create_dir(self.path(&folder)).unwrap();
        self.ffmpeg(&format!("-xerror -i {video} {folder}/%06d.bmp"));
        self.names_in(&folder).iter().map(|name| self.picture(&format!("{folder}/{name}"))).collect()
    }

    fn in_new_folder(&self, name: &str) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.path(name)
    }
}

/// A process that is killed if the test ends first.
pub struct Running(pub Child);

impl Running {
    /// It leads a process group of its own, as a shell's job does.
    pub fn start(command: &mut Command) -> Self {
        std::os::unix::process::CommandExt::process_group(command, 0);
        Self(command.stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Signals the whole group, as Ctrl-C does.
    pub fn signal(&self, name: &str) {
        Command::new("bash").args(["-c", &format!("kill -{name} -- -{}", self.0.id())]).succeeds();
    }

    /// Its status and what it said.
    #[track_caller]
    pub fn finish(&mut self) -> (Option<i32>, String) {
        wait_until("the program ends", || self.0.try_wait().unwrap().is_some());
        (self.0.wait().unwrap().code(), std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
