//! Sparing someone and covering what was missed, by flags.

use faceswarm::Pose;
use serde_json::{Value, json};

use crate::looking::*;
use crate::support::*;

/// So close that the cover of either would reach the other's face.
const PAIR: [Pose; 2] = [
    Pose { cx: 110.0, cy: 110.0, size: 90.0, roll: 0.0 },
    Pose { cx: 205.0, cy: 120.0, size: 100.0, roll: 0.0 },
];

fn with_pair() -> Scratch {
    let scratch = Scratch::new();
    scratch.save("pair.png", &Stage::new(320, 240).picture(&PAIR));
    scratch.ffmpeg("-framerate 10 -loop 1 -i pair.png -frames:v 8 -pix_fmt yuv420p -crf 5 in.mp4");
    scratch
}

#[test]
fn keep_spares_the_person_in_the_photo_and_keeps_the_neighbours_cover_off_them() {
    let scratch = with_pair();
    scratch.save("reporter.png", &portrait());
    scratch.run("redact in.mp4 --output out.mp4 --keep reporter.png --style solid").succeeds();
    let (before, copies) = (scratch.picture("pair.png"), scratch.frames_of("out.mp4"));
    assert_eq!(copies.len(), 8);
    for copy in &copies {
        assert_shown(&before, copy, &PAIR[0]);
        assert_hidden(&before, copy, &PAIR[1]);
        // On the cheek, 63 pixels from the middle of a cover that reaches 72.
        assert!(copy.get_pixel(142, 115)[0].abs_diff(before.get_pixel(142, 115)[0]) < 20);
    }
}

/// Rewrites each frame line of a log.
fn edit_log(scratch: &Scratch, name: &str, edit: impl Fn(&mut Value)) {
    let mut lines = records(&scratch.read(name));
    lines.iter_mut().filter(|line| line["type"] == "frame").for_each(edit);
    scratch.write(name, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
}

#[test]
fn a_log_fits_its_file_under_any_name_and_no_other_file_of_that_name_and_size() {
    let (scratch, moved) = (Scratch::new(), image::imageops::flip_vertical(&portrait()));
    ["in/a.bmp", "in/b.bmp", "copy.bmp"].iter().for_each(|name| scratch.save(name, &portrait()));
    scratch.run("redact in --output first --log all.jsonl").succeeds();
    scratch.run("redact in/a.bmp --output first.bmp --log one.jsonl").succeeds();
    scratch.save("in/a.bmp", &moved);
    let refusal = "is not the log of in/a.bmp, or that file has changed";
    scratch.run("redact in/a.bmp --output out.bmp --replay one.jsonl").fails(1, refusal);
    scratch.run("redact in copy.bmp --output out --replay all.jsonl").fails(1, refusal);
    assert!(scratch.names_in("out") == ["b.bmp", "copy.bmp"] && !scratch.path("out.bmp").exists());
    assert_hidden(&portrait(), &scratch.picture("out/copy.bmp"), &FACE);
    // Of two copies, each has the number that its own lines give it.
    scratch.run("redact ./in/b.bmp --output spared.bmp --replay all.jsonl --keep-id 2").succeeds();
    assert_shown(&portrait(), &scratch.picture("spared.bmp"), &FACE);
}

#[test]
fn a_log_without_a_digest_is_replayed_only_once_it_is_given_one() {
    let scratch = with_pair();
    scratch.run("redact in.mp4 --output first.mp4 --log a.jsonl").succeeds();
    edit_log(&scratch, "a.jsonl", |frame| drop(frame.as_object_mut().unwrap().remove("digest")));
    scratch.run("redact in.mp4 --output out.mp4 --replay a.jsonl").fails(1, "has no digest");
    let sum = scratch.shell("sha256sum in.mp4").succeeds().stdout;
    edit_log(&scratch, "a.jsonl", |frame| frame["digest"] = sum[..64].into());
    scratch.run("redact in.mp4 --output out.mp4 --replay a.jsonl").succeeds();
    assert!(scratch.frames_of("first.mp4") == scratch.frames_of("out.mp4"));
}

#[test]
fn the_search_flags_of_a_log_may_be_repeated_and_pass_to_the_log_of_its_replay() {
    let scratch = with_pair();
    let redact = |flags: &str| scratch.run(&format!("redact pair.png --output out.png --overwrite {flags}"));
    redact("--seed 3 --effort 0.7 --log a.jsonl").succeeds();
    redact("--replay a.jsonl --log b.jsonl --threads 1").succeeds();
    redact("--seed 3 --effort 0.7 --replay b.jsonl").succeeds();
    redact("--seed 0 --replay b.jsonl").fails(2, "not made with --seed 0");
}

#[test]
fn sparing_what_is_no_face_leaves_its_neighbours_cover_whole() {
    let scratch = Scratch::new();
    scratch.save("in.png", &portrait());
    let redact = |flags: &str| scratch.run(&format!("redact in.png --style solid --overwrite {flags}"));
    for (face_score, stray_score) in [(0.99, 0.1), (0.99, 0.9), (0.2, 0.9)] {
        redact("--output first.png --log a.jsonl").succeeds();
        edit_log(&scratch, "a.jsonl", |frame| frame["faces"][0]["score"] = face_score.into());
        redact("--output first.png --replay a.jsonl").succeeds();
        let stray = json!({"id": 99, "cx": FACE.cx + 50.0, "cy": FACE.cy, "size": 90, "score": stray_score});
        edit_log(&scratch, "a.jsonl", |frame| frame["faces"].as_array_mut().unwrap().push(stray.clone()));
        redact("--output out.png --replay a.jsonl --keep-id 99").succeeds();
        assert!(scratch.picture("out.png") == scratch.picture("first.png"), "{face_score} {stray_score}");
    }
}

#[test]
fn a_replay_knows_the_cuts_and_takes_no_face_for_lost_at_one() {
    let scratch = Scratch::new();
    let bars = image::RgbImage::from_fn(320, 240, |x, _| [if x / 80 % 2 == 0 { 250 } else { 5 }; 3].into());
    write_y4m(
        &scratch.path("in.y4m"),
        (0..16).map(|frame| if frame < 8 { portrait() } else { bars.clone() }),
    );
    for flags in ["--log a.jsonl --review a.html", "--replay a.jsonl --log b.jsonl --review b.html"] {
        scratch.run(&format!("redact in.y4m --output out.y4m --overwrite {flags}")).succeeds();
    }
    for name in ["a", "b"] {
        let cuts = frames(&scratch.read(&format!("{name}.jsonl"))).into_iter().filter(|it| it["cut"] == true);
        assert_eq!(cuts.map(|frame| frame["frame"].clone()).collect::<Vec<_>>(), [8]);
        let page = scratch.read(&format!("{name}.html"));
        assert!(
            !page.contains("A cover has ended") && page.contains("--replay a.jsonl --keep-id N"),
            "{name}"
        );
    }
}

#[test]
fn a_replay_takes_corrections_and_does_not_search() {
    let scratch = with_pair();
    scratch.run("redact in.mp4 --output first.mp4 --log a.jsonl").succeeds();
    let first = &frames(&scratch.read("a.jsonl"))[0];
    let at = poses(first).iter().position(|pose| pose.distance(&PAIR[1]) < 15.0).unwrap();
    let id = &first["faces"][at]["id"];
    let again = "redact in.mp4 --replay a.jsonl --output";
    let log = scratch.run(&format!("{again} same.mp4 --log -")).succeeds().stdout;
    assert!(frames(&log).iter().all(|frame| frame["evaluations"] == 0));
    assert!(scratch.frames_of("first.mp4") == scratch.frames_of("same.mp4"));
    scratch
        .run(&format!("{again} out.mp4 --keep-id {id} --style solid --hide 0,200,60,40@0.25-0.5"))
        .succeeds();
    let (before, copies) = (scratch.picture("pair.png"), scratch.frames_of("out.mp4"));
    assert_hidden(&before, &copies[3], &PAIR[0]);
    assert_shown(&before, &copies[3], &PAIR[1]);
    let is_covered = |frame: &usize| copies[*frame].get_pixel(30, 220).0.iter().all(|&level| level < 6);
    assert_eq!((0..8).filter(is_covered).collect::<Vec<_>>(), [2, 3, 4, 5]);
}

#[test]
fn a_correction_that_would_do_nothing_or_the_wrong_thing_is_refused() {
    let scratch = with_pair();
    scratch.clip("other.mp4", "-frames:v 8");
    scratch.run("redact in.mp4 --output first.mp4 --log a.jsonl").succeeds();
    scratch.write("cut.jsonl", scratch.read("a.jsonl").lines().take(5).collect::<Vec<_>>().join("\n"));
    scratch.write("two.jsonl", scratch.read("a.jsonl").repeat(2));
    for (flags, status, words) in [
        ("in.mp4 --replay two.jsonl", 1, "more than one run"),
        ("in.mp4 --keep-id 1", 2, "--keep-id needs --replay"),
        ("in.mp4 --replay a.jsonl --min-face 20", 2, "not made with --min-face 20"),
        ("in.mp4 --replay a.jsonl --effort 2", 2, "not made with --effort 2"),
        ("in.mp4 --replay a.jsonl --model paper", 2, "not made with --model"),
        ("in.mp4 --replay cut.jsonl", 1, "frame 4 is missing"),
        ("other.mp4 --replay a.jsonl", 1, "not the log of other.mp4"),
        ("in.mp4 --replay a.jsonl --hide 0,0,9,9@60-61", 1, "covers nothing"),
        ("in.mp4 --replay a.jsonl --keep-id 99", 1, "names no track"),
        ("in.mp4 --hide 1,2,3", 2, "left, top, width and height"),
        ("in.mp4 other.mp4 --hide 1,2,3,4", 2, "just that one"),
    ] {
        scratch.run(&format!("redact {flags} --output out.mp4")).fails(status, words);
        assert!(!scratch.path("out.mp4").exists());
    }
}
