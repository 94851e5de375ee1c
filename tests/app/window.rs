//! The real window, on a virtual screen.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use image::RgbImage;

use crate::support::*;

struct Desktop {
    program: Running,
    scratch: Scratch,
    display: String,
    window: String,
    _server: Running,
}

impl Desktop {
    /// Runs a shell line that opens the window, with a stale input method as some desktops leave.
    fn open(scratch: Scratch, line: &str) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1000x800x24"]);
        let mut server = Running::start(xvfb.stdout(Stdio::piped()));
        let display =
            format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let program = Running::start(
            scratch.shell(line).stdin(Stdio::piped()).env("DISPLAY", &display).env("XMODIFIERS", "@im=ibus"),
        );
        let mut desktop = Self { program, scratch, display, window: String::new(), _server: server };
        wait_until("the window opens", || {
            desktop.window = desktop
                .command("xdotool search --onlyvisible --name faceswarm")
                .outcome()
                .stdout
                .trim()
                .into();
            !desktop.window.is_empty()
        });
        desktop.command("xdotool windowmove $WINDOW 0 0 windowfocus --sync $WINDOW").succeeds();
        desktop
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.scratch.shell(line);
        command.env("DISPLAY", &self.display).env("WINDOW", &self.window);
        command
    }

    /// Each key is down for about a millisecond.
    fn tap(&self, keys: &str) {
        self.command(&format!("xdotool key --delay 2 {keys}")).succeeds();
    }

    fn screen(&self) -> RgbImage {
        self.command(
            "ffmpeg -v error -y -f x11grab -draw_mouse 0 -i $DISPLAY -frames:v 1 -pix_fmt bgr24 screen.bmp",
        )
        .succeeds();
        self.scratch.picture("screen.bmp")
    }

    /// Waits until the middle of the first track's box is at `[x, y]` on the screen.
    #[track_caller]
    fn expect_box_at(&self, [x, y]: [f32; 2]) {
        wait_until("the box is where the face is", || {
            let screen = self.screen();
            let inked: Vec<_> = screen
                .enumerate_pixels()
                .filter(|(_, _, pixel)| pixel.0 == [0x3d, 0xdc, 0x84])
                .map(|(x, y, _)| [x, y])
                .collect();
            let middle = |axis: usize| {
                let places = || inked.iter().map(|place| place[axis]);
                Some((places().min()? + places().max()?) as f32 / 2.0)
            };
            middle(0).zip(middle(1)).is_some_and(|(at_x, at_y)| (at_x - x).hypot(at_y - y) < 0.08 * x)
        });
    }

    fn logged(&self) -> usize {
        self.scratch.read("out.jsonl").lines().count()
    }

    #[track_caller]
    fn quit(&mut self, key: &str) -> String {
        self.tap(key);
        let (status, words) = self.program.finish();
        assert_eq!(status, Some(0), "{words}");
        self.scratch.read("out.jsonl")
    }
}

fn with_long_clip() -> Scratch {
    let scratch = Scratch::new();
    scratch.clip("short.mp4", "-vf crop=256:240:64:0");
    scratch.ffmpeg("-stream_loop 400 -i short.mp4 -c copy clip.mp4");
    scratch
}

#[test]
fn the_box_is_on_the_face_through_mirroring_and_resizing_and_the_log_stays_clean() {
    let mut desktop = Desktop::open(with_long_clip(), "exec faceswarm run clip.mp4 --log - > out.jsonl");
    // A frame this small is shown at twice its size.
    let (x, y) = (FACE.cx - 64.0, FACE.cy);
    desktop.expect_box_at([2.0 * x, 2.0 * y]);
    desktop.tap("m");
    desktop.expect_box_at([2.0 * (256.0 - x), 2.0 * y]);
    desktop.command("xdotool windowsize $WINDOW 968 720").succeeds();
    desktop.expect_box_at([100.0 + 3.0 * (256.0 - x), 3.0 * y]);
    let log = desktop.quit("Escape");
    assert_eq!(records(&log).last().unwrap()["type"], "end");
    let frames = frames(&log);
    assert_holds(frames.last().unwrap(), &faceswarm::Pose { cx: x, ..FACE });
    assert!(frames.iter().any(|frame| frame["window_latency_ms"].as_f64() > Some(0.0)));
}

#[test]
fn a_photo_stays_open_and_a_key_steps_through_its_swarm() {
    let scratch = with_long_clip();
    scratch.ffmpeg("-i short.mp4 -frames:v 1 photo.png");
    let mut desktop =
        Desktop::open(scratch, "exec faceswarm run photo.png --model paper --min-face 60 --log out.jsonl");
    wait_until("the photo is searched", || desktop.logged() > 2);
    wait_until("a first snapshot is saved", || {
        desktop.tap("s");
        desktop.scratch.path("faceswarm-1.png").exists()
    });
    desktop.tap("n s n s");
    desktop.quit("q");
    let saved =
        (1..).map_while(|number| image::open(desktop.scratch.path(&format!("faceswarm-{number}.png"))).ok());
    let mut saved: Vec<_> = saved.collect();
    saved.dedup();
    assert_eq!(saved.len(), 3);
}

#[test]
fn every_quick_tap_counts_and_a_paused_file_loses_no_frame() {
    let mut desktop = Desktop::open(Scratch::new(), "exec faceswarm run demo --log out.jsonl");
    wait_until("it is playing", || desktop.logged() > 20);
    desktop.tap("space s s s p s p s");
    wait_until("five snapshots are saved", || image::open(desktop.scratch.path("faceswarm-5.png")).is_ok());
    let [plain, with_particles, plain_again] =
        [3, 4, 5].map(|number| desktop.scratch.picture(&format!("faceswarm-{number}.png")));
    assert!(plain != with_particles && plain == plain_again);
    let paused_at = desktop.logged();
    std::thread::sleep(Duration::from_millis(400));
    assert_eq!(desktop.logged(), paused_at);
    desktop.tap("space");
    wait_until("it plays on", || desktop.logged() > paused_at + 5);
    let frames = frames(&desktop.quit("q"));
    assert_eq!(frames.last().unwrap()["frame"], frames.len() - 1);
}

#[test]
fn a_held_key_counts_once_and_keys_go_by_their_letters_on_azerty() {
    let mut desktop = Desktop::open(Scratch::new(), "exec faceswarm run demo --size 160x120 --log out.jsonl");
    wait_until("it is playing", || desktop.logged() > 5);
    // The server starts to repeat after two thirds of a second. Key 24 is Q on QWERTY, and A here.
    desktop.command("setxkbmap fr && xdotool key 24 keydown s sleep 1.5 keyup s key s").succeeds();
    desktop.quit("q");
    assert_eq!(desktop.scratch.names_in(""), ["faceswarm-1.png", "faceswarm-2.png", "out.jsonl"]);
}

#[test]
fn a_held_up_worker_drops_a_pipes_old_frames_and_the_window_outlives_a_stall() {
    let scratch = Scratch::new();
    scratch.ffmpeg("-f lavfi -i color=s=64x64:r=1000:d=2 -pix_fmt gray clip.y4m");
    // Nobody reads the log until the whole clip has gone in, and then the pipe stays open and silent.
    let feed = "cat clip.y4m; echo > fed; exec cat <&3";
    let line = format!(
        "mkfifo fed; exec 3<&0; exec faceswarm run - --log - < <({feed}) > >(read < fed; cat > out.jsonl)"
    );
    let mut desktop = Desktop::open(scratch, &line);
    wait_until("the last frame is logged", || desktop.scratch.read("out.jsonl").contains("\"frame\":1999,"));
    desktop.quit("q");
    wait_until("the log is ended", || desktop.scratch.read("out.jsonl").contains("dropped"));
    let end = records(&desktop.scratch.read("out.jsonl")).pop().unwrap();
    let [done, dropped] = ["frames", "dropped"].map(|key| end[key].as_u64().unwrap());
    assert!(dropped > 500 && done + dropped == 2000, "{end}");
}
