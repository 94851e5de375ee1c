use crate::common::{Run, faceswarm};

const SEARCH: &str =
    "--model paper --min-face 20 --max-face 90 --max-roll 10 --threshold 0.5 --effort 2 --seed 1 --threads 1";

/// A command line is read up to `--help`, so this checks each name and value and does no work.
#[track_caller]
fn assert_understood(line: &str) {
    let command = |last: &[&str]| {
        let mut command = faceswarm();
        command.args(line.split_whitespace()).args(last);
        command
    };
    command(&["--help"]).succeeds();
    command(&["--no-such-flag", "--help"]).fails(2, "--no-such-flag");
}

#[test]
fn every_flag_is_understood() {
    for line in [
        "run a --log a --headless --output a.mp4 --crops a --blur --particles --replay a --overwrite",
        "run a --frames 1 --size 8x8 --fps 1.5 --smoothing 0",
        "detect a b --files-from a --log a --output a --crops a --blur --overwrite",
        "bench a --frames 1 --scan-frames 1 --size 8x8 --json",
        "eval a --video a --scale 0.5 --turn -20 --json",
    ] {
        assert_understood(&format!("{line} {SEARCH}"));
    }
    assert_understood("train --faces a b --others a b --non-faces a --output a --cost 1,2 --folds 3");
    assert_understood("train --threshold 0.5 --threads 1 --overwrite");
    assert_understood("report a --output a --overwrite");
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert_understood(&format!("completions {shell}"));
    }
    for short in ["-h", "-V", "--version"] {
        faceswarm().arg(short).succeeds();
    }
    if cfg!(feature = "camera") {
        assert_understood("cameras");
    }
}

#[cfg(feature = "gallery")]
#[test]
fn every_flag_of_the_gallery_is_understood() {
    for line in [
        "run --gallery a",
        "gallery --gallery a add a b",
        "gallery train a --gallery a --class a --class b --classifier svm",
        "gallery bench a --gallery a --json --trials 2 --study",
    ] {
        assert_understood(&format!("{line} {SEARCH}"));
    }
    assert_understood("gallery forget a b --gallery a --face 1 --face 2 --class a");
    for (engine, classifier) in [("default", "default"), ("picsom", "svm"), ("random", "default")] {
        assert_understood(&format!(
            "gallery serve --gallery a --port 1 --engine {engine} --classifier {classifier}"
        ));
    }
}
