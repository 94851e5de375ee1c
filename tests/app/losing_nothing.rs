//! No command costs an input, or an earlier result that it has nothing to replace with.

use std::process::Stdio;

use crate::support::*;

const TINY_RUN: &str = "run demo --headless --size 64x48";

#[test]
fn nothing_is_replaced_without_overwrite() {
    let scratch = Scratch::new();
    scratch.save("a.png", &portrait());
    for (command, name) in [
        ("run demo --headless --frames 2 --log old.jsonl", "old.jsonl"),
        ("run demo --headless --frames 2 --output old.mp4", "old.mp4"),
        ("detect a.png --log old.csv", "old.csv"),
    ] {
        scratch.write(name, "precious");
        scratch.run(command).fails(1, "--overwrite");
        assert_eq!(scratch.read(name), "precious");
        scratch.run(command).arg("--overwrite").succeeds();
        assert!(!scratch.read(name).contains("precious"));
    }
    scratch.write("crops/track-1-frame-9.png", "precious");
    scratch.run("run demo --headless --frames 2 --crops crops").fails(1, "--overwrite");
}

#[test]
fn not_even_overwrite_replaces_an_input() {
    let scratch = Scratch::new();
    scratch.write("clip.mp4", "precious");
    scratch.write("log.jsonl", "precious");
    for flags in ["--output ./clip.mp4", "--replay log.jsonl --log log.jsonl", "--log x.mp4 --output x.mp4"] {
        scratch.run(&format!("run clip.mp4 --headless --overwrite {flags}")).fails(2, "named twice");
    }
    assert_eq!([scratch.read("clip.mp4"), scratch.read("log.jsonl")], ["precious"; 2]);
}

#[test]
fn a_hard_link_to_an_input_is_that_input() {
    let scratch = Scratch::new();
    scratch.write("in.mp4", std::fs::read(fixture("format-1.jsonl")).unwrap());
    let before = scratch.read("in.mp4");
    scratch.shell("ln in.mp4 link.mp4; ln in.mp4 link.html").succeeds();
    for line in [
        "run in.mp4 --headless --output link.mp4",
        "run in.mp4 --headless --log link.mp4",
        "run - --headless --log link.mp4 < in.mp4",
        "detect in.mp4 --log link.mp4",
        "detect --files-from in.mp4 --log link.mp4",
        "detect --files-from <(echo in.mp4) --log link.mp4",
        "report in.mp4 --output link.html",
    ] {
        scratch.shell(&format!("faceswarm {line} --overwrite")).fails(2, "the input itself");
        assert_eq!(scratch.read("in.mp4"), before, "{line}");
    }
}

#[test]
fn a_copy_never_lands_on_another_input() {
    let scratch = Scratch::new();
    ["x/a.png", "y/a.png"].iter().for_each(|name| scratch.save(name, &portrait()));
    for inputs in ["x/a.png y/a.png", "x y", "--files-from <(ls x/* y/*)"] {
        scratch
            .shell(&format!("faceswarm detect {inputs} --output y --overwrite"))
            .fails(1, "the input itself");
        assert!(scratch.names_in("y") == ["a.png"] && scratch.picture("y/a.png") == portrait());
    }
}

#[test]
fn a_name_that_stands_for_many_files_guards_them_all() {
    let scratch = Scratch::new();
    scratch.save("fr/001.png", &portrait());
    scratch.run("run fr --headless --overwrite --output fr/%03d.png").fails(2, "the input itself");
    assert_eq!(scratch.picture("fr/001.png"), portrait());
    for (output, earlier) in [("%03d.png", "002.png"), ("o.m3u8", "o0.ts")] {
        scratch.write(earlier, "precious");
        let mut run = scratch.run(&format!("{TINY_RUN} --frames 3 --output {output}"));
        run.fails(1, &format!("{earlier} already exists"));
        assert_eq!(scratch.read(earlier), "precious");
        run.arg("--overwrite").succeeds();
        assert!(scratch.read(earlier).len() > 100);
    }
    assert_eq!(scratch.names_in("."), ["001.png", "002.png", "003.png", "fr", "o.m3u8", "o0.ts"]);
}

#[test]
fn a_command_that_fails_leaves_the_earlier_result() {
    let scratch = Scratch::new();
    write_y4m(&scratch.path("cut.y4m"), vec![image::RgbImage::new(64, 48); 4]);
    scratch.shell("truncate -s -100 cut.y4m").succeeds();
    for (line, earlier) in [
        ("detect absent.jpg --log old.jsonl", "old.jsonl"),
        ("detect absent.jpg --log old.csv", "old.csv"),
        ("run demo --headless --frames 2 --output old.xyz", "old.xyz"),
        ("run cut.y4m --headless --output old.mp4", "old.mp4"),
    ] {
        scratch.write(earlier, "precious");
        scratch.run(line).arg("--overwrite").fails(1, "");
        assert_eq!(scratch.read(earlier), "precious", "{line}");
    }
    let kept: Vec<_> =
        scratch.names_in(".").into_iter().filter(|name| name.starts_with("unfinished-")).collect();
    assert_eq!((kept.len(), scratch.frames_of(&format!("{}/old.mp4", kept[0])).len()), (1, 3));
}

#[test]
fn what_one_run_is_writing_is_refused_to_another() {
    let scratch = Scratch::new();
    let mut first =
        Running::start(scratch.run("run - --headless --log a.jsonl --output a.mkv").stdin(Stdio::piped()));
    std::io::Write::write_all(first.0.stdin.as_mut().unwrap(), b"YUV4MPEG2 W2 H2 Cmono\nFRAME\nxxxx")
        .unwrap();
    wait_until("the frame is logged", || scratch.read("a.jsonl").contains("faces"));
    for flags in ["--log a.jsonl", "--output a.mkv"] {
        scratch.run(&format!("{TINY_RUN} --frames 2 --overwrite {flags}")).fails(1, "being written");
    }
    drop(first.0.stdin.take());
    assert_eq!((first.finish().0, records(&scratch.read("a.jsonl")).len()), (Some(0), 3));
}

#[test]
fn a_full_disk_leaves_no_debris_and_the_earlier_file() {
    let scratch = Scratch::new();
    scratch.save("a.png", &portrait());
    scratch.write("a.jsonl", std::fs::read(fixture("format-1.jsonl")).unwrap());
    scratch.write("out/a.html", "precious");
    for line in ["detect a.png --crops out", "report a.jsonl --output out/a.html --overwrite"] {
        // A limit on file size makes a write fall short in the middle, as a full disk does.
        scratch.shell(&format!("trap '' XFSZ; ulimit -f 1; faceswarm {line}")).fails(1, "cannot write out/a");
        assert!(scratch.names_in("out") == ["a.html"] && scratch.read("out/a.html") == "precious");
    }
    scratch.run("detect a.png --crops out").succeeds();
}

#[test]
fn a_closed_terminal_ends_a_run_whole_unless_it_is_under_nohup() {
    for (launcher, goes_on) in [("env --default-signal=HUP", false), ("nohup", true)] {
        let scratch = Scratch::new();
        let line = format!(
            "exec {launcher} faceswarm run demo --headless --size 160x120 --log a.jsonl --crops c >&2"
        );
        let mut program = Running::start(&mut scratch.shell(&line));
        wait_until("a face is logged", || scratch.read("a.jsonl").contains("cx"));
        program.signal("HUP");
        if goes_on {
            let lines = || scratch.read("a.jsonl").lines().count();
            let before = lines();
            wait_until("it has gone on", || lines() > before + 20);
            program.signal("TERM");
        }
        assert_eq!(program.finish().0, Some(0));
        assert_eq!(records(&scratch.read("a.jsonl")).last().unwrap()["type"], "end");
        assert!(!scratch.names_in("c").is_empty());
    }
}

#[test]
fn a_closed_pipe_does_not_stop_the_other_outputs() {
    let scratch = Scratch::new();
    (0..6).for_each(|number| scratch.save(&format!("in/{number}.bmp"), &portrait()));
    // The reader is gone before the first line.
    let unread =
        |line: &str| scratch.shell(&format!("exec 3> >(:); wait $!; faceswarm {line} >&3")).succeeds();
    assert!(unread("detect in --min-face 60 --crops c").stderr.contains("reader has gone"));
    unread("run in --headless --log - --output out.y4m");
    assert_eq!((scratch.names_in("c").len(), scratch.frames_of("out.y4m").len()), (6, 6));
}

#[test]
fn ctrl_c_ends_the_wait_for_a_list_and_the_log_says_so() {
    let scratch = Scratch::new();
    let mut program =
        Running::start(scratch.run("detect --files-from - --log a.jsonl").stdin(Stdio::piped()));
    wait_until("the log is begun", || !scratch.read("a.jsonl").is_empty());
    program.signal("INT");
    assert_eq!(program.finish().0, Some(1));
    assert_eq!(records(&scratch.read("a.jsonl"))[1]["error"], "stopped after 0 pictures");
}
