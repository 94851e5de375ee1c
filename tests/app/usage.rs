use crate::support::*;

#[test]
fn a_flag_out_of_range_gets_one_line_and_status_2() {
    let scratch = Scratch::new();
    for flag in [
        "--min-face 2",
        "--max-face 20 --min-face 50",
        "--max-roll 181",
        "--threshold 1.5",
        "--effort nan",
        "--threads 0",
        "--smoothing -1",
        "--fps 0",
        "--frames 0",
        "--size 640",
        "--size 99999x4",
    ] {
        let outcome =
            scratch.run(&format!("run demo --headless {flag}")).fails(2, flag.split(' ').next().unwrap());
        assert_eq!((outcome.stderr.lines().count(), outcome.stdout.as_str()), (1, ""), "{outcome:?}");
    }
}

#[test]
fn bad_input_gets_one_line_and_status_1() {
    let scratch = Scratch::new();
    scratch.write("broken.safetensors", "not a model");
    scratch.write("bare/notes.txt", "");
    std::fs::File::create(scratch.path("vast.safetensors")).unwrap().set_len(1 << 33).unwrap();
    for (flags, words) in [
        ("gone.mp4", "no file or folder called gone.mp4"),
        ("bare", "holds no pictures"),
        ("-", "standard input: it is empty"),
        ("demo --model broken.safetensors", "not a usable faceswarm model"),
        ("demo --model vast.safetensors", "64"),
        ("demo --model papr", "`default`, `paper`"),
        ("demo --replay gone.jsonl", "cannot open gone.jsonl"),
        ("demo --log bare", "is a folder"),
    ] {
        let outcome = scratch.run(&format!("run --headless {flags}")).fails(1, words);
        assert_eq!((outcome.stderr.lines().count(), outcome.stdout.as_str()), (1, ""), "{outcome:?}");
    }
}

#[test]
fn with_no_working_display_a_run_says_so_and_logs_every_frame() {
    let scratch = Scratch::new();
    write_y4m(&scratch.path("clip.y4m"), vec![image::RgbImage::new(8, 8); 200]);
    for display in ["", "not a display"] {
        let outcome =
            scratch.shell(&format!("DISPLAY='{display}' faceswarm run - --log - < clip.y4m")).succeeds();
        assert!(
            outcome.stderr.contains("running headless") && frames(&outcome.stdout).len() == 200,
            "{}",
            outcome.stderr
        );
    }
}

/// A test must not switch on the camera of whoever runs it. The virtual machine covers the other case.
fn may_have_a_camera() -> bool {
    let is_camera = |node: std::fs::DirEntry| node.file_name().as_encoded_bytes().starts_with(b"video");
    !cfg!(target_os = "linux") || std::fs::read_dir("/dev").unwrap().flatten().any(is_camera)
}

#[test]
fn with_no_camera_run_fails_and_the_bare_command_plays_the_demo() {
    if may_have_a_camera() {
        return;
    }
    let scratch = Scratch::new();
    scratch.run("run --log out.jsonl").fails(1, "no working camera");
    assert!(!scratch.path("out.jsonl").exists());
    let mut bare = Running::start(&mut scratch.shell("exec faceswarm 2> said.txt"));
    wait_until("it is playing", || scratch.read("said.txt").contains("Ctrl-C stops"));
    bare.signal("INT");
    assert_eq!(bare.finish().0, Some(0));
    let said = scratch.read("said.txt");
    assert!(said.contains("playing the demo") && said.contains("running headless"), "{said}");
    if cfg!(feature = "camera") {
        scratch.run("run 3").fails(1, "no camera 3");
        assert!(scratch.run("cameras").succeeds().stderr.contains("no camera is connected"));
    }
}

#[test]
fn a_run_says_how_small_a_face_it_looks_for() {
    for (flags, words) in [
        ("", "faces of 24 pixels"),
        ("--min-face 30", "faces of 30 pixels"),
        ("--min-face 900", "none is looked for"),
    ] {
        let said = Scratch::new()
            .run(&format!("run demo --headless --size 160x120 --frames 1 {flags}"))
            .succeeds()
            .stderr;
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn help_has_examples() {
    for command in ["", "run", "detect", "completions"] {
        assert!(
            Scratch::new()
                .run(&format!("{command} --help"))
                .succeeds()
                .stdout
                .contains("Examples:\n  faceswarm ")
        );
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let scratch = Scratch::new();
    let complete = |words: &str, last: usize| {
        let ask = format!(
            "COMP_WORDS=({words}); COMP_CWORD={last}; _faceswarm faceswarm ${{COMP_WORDS[{last}]}} ${{COMP_WORDS[{last}-1]}}"
        );
        scratch
            .shell(&format!("eval \"$(faceswarm completions bash)\"; {ask}; echo ${{COMPREPLY[@]}}"))
            .succeeds()
            .stdout
    };
    assert_eq!(
        [complete("faceswarm det", 1), complete("faceswarm run --head", 2)],
        ["detect\n", "--headless\n"]
    );
}

#[test]
fn help_sets_research_apart_and_offers_the_published_detector_only_where_it_helps() {
    let help = |arguments: &[&str]| faceswarm().args(arguments).arg("--help").succeeds().stdout;
    let all = help(&[]);
    let places = ["Commands:", "  run ", "  report ", "Research:", "  bench ", "  train ", "Options:"]
        .map(|words| all.find(words));
    assert!(places.is_sorted() && places[0].is_some(), "{all}");
    assert!(help(&["run"]).contains("`paper`") && !help(&["redact"]).contains("paper"));
}

#[test]
fn a_misplaced_broker_address_is_not_quoted_back() {
    for arguments in [
        &["run", "demo", "mqtt://me:SECRET@127.0.0.1"][..],
        &["run", "demo", "--mqtt", "mqtt://me:a", "SECRET@127.0.0.1"],
    ] {
        let outcome = faceswarm().args(arguments).outcome();
        assert!(outcome.status == Some(2) && !outcome.stderr.contains("SECRET"), "{outcome:?}");
    }
}
