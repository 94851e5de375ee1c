//! Runs that are interrupted, starved or very long.

use std::io::Write;
use std::process::Stdio;

use crate::support::*;

fn start_recording(scratch: &Scratch, source: &str) -> Running {
    let program = Running::start(
        &mut scratch.run(&format!("run {source} --headless --log out.jsonl --output out.mp4")),
    );
    wait_until("frames are logged", || scratch.read("out.jsonl").lines().count() > 10);
    program
}

#[test]
fn ctrl_c_or_a_polite_kill_leaves_a_whole_log_and_a_playable_video() {
    for (signal, source) in [("INT", "long.mkv"), ("TERM", "demo --size 96x64")] {
        let scratch = Scratch::new();
        scratch.ffmpeg("-f lavfi -i testsrc=s=96x64:d=1 short.mkv");
        scratch.ffmpeg("-stream_loop 2000 -i short.mkv -c copy long.mkv");
        let mut program = start_recording(&scratch, source);
        program.signal(signal);
        let (status, words) = program.finish();
        assert_eq!(status, Some(0), "{words}");
        let log = scratch.read("out.jsonl");
        assert_eq!(records(&log).last().unwrap()["frames"], frames(&log).len());
        assert_eq!(scratch.frames_of("out.mp4").len(), frames(&log).len());
    }
}

#[test]
fn after_kill_9_the_log_has_every_frame_and_the_video_plays() {
    let scratch = Scratch::new();
    write_y4m(&scratch.path("clip.y4m"), vec![portrait(); 12]);
    let mut program = Running::start(
        scratch.run("run - --headless --log out.jsonl --output out.mp4").stdin(Stdio::piped()),
    );
    // The pipe stays open, so only a log that is written as it goes can get this far.
    program.0.stdin.as_mut().unwrap().write_all(&std::fs::read(scratch.path("clip.y4m")).unwrap()).unwrap();
    wait_until("every frame is logged", || scratch.read("out.jsonl").matches('\n').count() == 13);
    program.signal("KILL");
    assert_eq!(program.finish().0, None);
    assert_eq!(frames(&scratch.read("out.jsonl")).len(), 12);
    scratch.run("report out.jsonl --output page.html").succeeds();
    scratch.run("run clip.y4m --headless --replay out.jsonl").succeeds();
    wait_until("the encoder has finished", || {
        scratch.shell("ffmpeg -v error -i out.mp4 -f null -").outcome().status == Some(0)
    });
    assert!(scratch.frames_of("out.mp4").len() >= 11);
}

#[test]
fn ctrl_c_ends_a_run_whose_pipe_has_gone_quiet() {
    let scratch = Scratch::new();
    let mut program = Running::start(scratch.run("run - --headless --log out.jsonl").stdin(Stdio::piped()));
    program.0.stdin.as_mut().unwrap().write_all(b"YUV4MPEG2 W1 H1 Cmono\nFRAME\nx").unwrap();
    wait_until("the frame is logged", || scratch.read("out.jsonl").contains("faces"));
    program.signal("INT");
    assert_eq!(program.finish().0, Some(0));
    assert_eq!(records(&scratch.read("out.jsonl"))[2]["type"], "end");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let scratch = Scratch::new();
    scratch.save("a.png", &image::RgbImage::new(4, 4));
    for line in [
        "faceswarm run demo --headless --frames 1000000 --log - | head -n 2",
        "faceswarm detect --files-from <(yes a.png 2>/dev/null) | head -n 2",
    ] {
        let outcome = scratch.shell(line).succeeds();
        let complaints = outcome.stderr.lines().filter(|line| !line.contains("looking for faces"));
        assert_eq!((outcome.stdout.lines().count(), complaints.count()), (2, 0), "{}", outcome.stderr);
    }
}

#[test]
fn a_disk_that_fills_is_an_error_and_leaves_whole_lines() {
    let scratch = Scratch::new();
    // A limit on file size makes a write fall short in the middle, as a full disk does.
    scratch
        .shell("trap '' XFSZ; ulimit -f 8; faceswarm run demo --headless --log out.jsonl")
        .fails(1, "cannot write the log to out.jsonl");
    let log = scratch.read("out.jsonl");
    assert!(log.ends_with("}\n") && frames(&log).len() > 5);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_for_every_output() {
    let scratch = Scratch::new();
    scratch.save("a.png", &portrait());
    scratch
        .shell("mkdir out; for name in full.csv full.mkv out/a.png; do ln -s /dev/full $name; done")
        .succeeds();
    for flags in [
        "run demo --headless --frames 3 --log full.csv",
        "run demo --headless --frames 3 --output full.mkv",
        "detect a.png --output out",
    ] {
        scratch.run(flags).fails(1, "No space left");
    }
    scratch.shell("faceswarm detect a.png > /dev/full").fails(1, "No space left");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat_and_small() {
    use std::io::{BufRead, BufReader};

    let scratch = Scratch::new();
    let mut program =
        Running::start(scratch.run("run demo --headless --size 320x240 --log -").stdout(Stdio::piped()));
    let mut lines = BufReader::new(program.0.stdout.take().unwrap()).lines();
    let mut peak_kb_after = |frames: usize| {
        lines.nth(frames).unwrap().unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", program.0.id())).unwrap();
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<u64>().unwrap()
    };
    let (warm, later) = (peak_kb_after(1000), peak_kb_after(8000));
    // The allowance is for frame buffers that are only called for once the two threads fall out of step.
    assert!(later < warm + 600 && later < 40_000, "{warm} kB, then {later} kB");
}
