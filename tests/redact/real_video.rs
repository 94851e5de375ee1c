//! Real video with the default flags, scored by `tools/leaks.py`.

use std::path::{Path, PathBuf};
use std::process::Command;

use faceswarm_sources::{Source, SourceOptions, SourceSpec};
use serde_json::Value;

use crate::doubts::near_misses_among_the_first_doubts;
use crate::looking::detail_left;
use crate::support::*;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn python(tool: &str) -> Command {
    let mut command = Command::new(project("target/venv/bin/python"));
    command.arg(project("tests/tools").join(tool));
    command
}

/// The share of the labelled faces that show, and of the picture that was changed.
fn leaks(scratch: &Scratch, video: &Path, truth: &Path) -> [f64; 2] {
    scratch.run("redact --output out.mp4 --log a.jsonl").arg(video).succeeds();
    let printed = python("leaks.py").args([truth, video, &scratch.path("out.mp4")]).succeeds().stdout;
    println!("{}: {printed}", video.display());
    let score: Value = serde_json::from_str(&printed).unwrap();
    let number = |name: &str| score[name].as_f64().unwrap();
    [number("leaked") / number("faces"), number("changed")]
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn an_edited_video_of_crowds_leaks_at_most_one_face_in_a_hundred_and_its_near_misses_come_first() {
    let (scratch, folder) = (Scratch::new(), project("target/edited"));
    assert!(folder.exists(), "run `make target/edited` first");
    let [leaked, changed] = leaks(&scratch, &folder.join("clip.mp4"), &folder.join("truth.jsonl"));
    assert!(leaked <= 0.01 && changed <= 0.25, "{leaked} leaked, {changed} changed");
    assert!(near_misses_among_the_first_doubts(&scratch, folder.join("clip.mp4").to_str().unwrap()) >= 8);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn profiles_darkness_and_a_book_leak_no_frame() {
    for name in ["david", "faceocc2"] {
        let [leaked, _] = leaks(
            &Scratch::new(),
            &data(&format!("video/{name}.mp4")),
            &data(&format!("video/{name}.truth.jsonl")),
        );
        assert_eq!(leaked, 0.0, "{name}");
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn keep_spares_one_of_three_people_and_nobody_else() {
    let (scratch, video) = (Scratch::new(), data("video/three-people.avi"));
    let portrait = ["-vf", "select=eq(n\\,45),crop=240:260:270:70", "-frames:v", "1", "front.png"];
    ffmpeg(&scratch.path("."), ["-i", video.to_str().unwrap()].into_iter().chain(portrait));
    let log = scratch.run("redact --output out.avi --keep front.png --log -").arg(&video).succeeds().stdout;
    let open =
        |path: PathBuf| Source::open(&SourceSpec::Video(path), SourceOptions::default(), drop).unwrap();
    let (mut sources, records) = ([open(video), open(scratch.path("out.avi"))], frames(&log));
    let (mut spared, mut others, mut others_shown) = (0, 0, 0);
    let is_in_portrait =
        |face: &&Value| face["score"].as_f64() > Some(0.9) && face["size"].as_f64() > Some(100.0);
    let front = &records[45]["faces"].as_array().unwrap().iter().find(is_in_portrait).unwrap()["id"];
    for record in &records {
        let [before, after] = sources.each_mut().map(|source| source.next_frame().unwrap().unwrap().to_rgb());
        let is_sure = |at: &usize| record["faces"][*at]["score"].as_f64().unwrap() >= 0.6;
        let all = poses(record);
        let mut sure: Vec<_> = (0..all.len()).filter(is_sure).collect();
        sure.sort_by_key(|&at| record["faces"][at]["id"] != *front);
        let faces: Vec<_> = sure.into_iter().map(|at| all[at]).collect();
        let mut shown = faces.iter().map(|face| detail_left(&before, &after, face));
        spared += usize::from(shown.next().is_some_and(|left| left > 0.75));
        others += faces.len().saturating_sub(1);
        others_shown += shown.filter(|&left| left > 0.3).count();
    }
    println!("spared in {spared} of {} frames; {others_shown} of {others} other faces show", records.len());
    assert!(spared * 100 >= records.len() * 98 && others > 1200 && others_shown == 0);
}
