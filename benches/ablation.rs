//! What each part of the guided swarm contributes: `make ablation`. It prints the tables of docs/detector.md.

use std::path::{Path, PathBuf};
use std::process::Command;

use faceswarm::{Detector, Face, Model, Settings, Tracker};
use image::GrayImage;
use serde_json::Value;

/// A picture or frame, and its one labelled face as `[cx, cy, size]`.
type Case = (GrayImage, [f32; 3]);

/// Name, then inertia, cognitive, social and guidance.
const STRATEGIES: [(&str, [f32; 4]); 4] = [
    ("Random places", [0.0, 0.0, 0.0, 0.0]),
    ("Plain PSO", [0.72, 1.49, 1.49, 0.0]),
    ("Hint alone", [0.0, 0.0, 0.0, 1.0]),
    ("Hint with swarm", [0.0, 0.0, 0.2, 1.0]),
];
/// Scout steps, and a shift of the bars. Each strategy is given the one that suits it best.
const VARIANTS: [(usize, f32); 6] = [(0, 0.0), (1, 0.0), (1, -1.0), (2, 0.0), (2, -1.0), (4, -1.0)];

fn main() {
    let Some(data) = std::env::var_os("FACESWARM_DATA").map(PathBuf::from) else {
        return eprintln!("skipped: FACESWARM_DATA is not set");
    };
    let turned = pictures(Path::new("target/turned"));
    println!("| Cold | 250 calls | 500 calls | 1,000 calls |\n|---|---|---|---|");
    table(|settings| [250.0, 500.0, 1000.0].map(|calls| cold(&turned, settings.clone(), calls)));
    let videos = ["david", "faceocc2"].map(|name| video(&data.join("video"), name));
    println!("\n| Tracking | Every frame | Every 4th | Every 8th |\n|---|---|---|---|");
    table(|settings| [1, 4, 8].map(|every| tracking(&videos, settings, every)));
    let shipped = [1, 4, 8].map(|every| tracking(&videos, &Settings::default(), every));
    println!("| As shipped, judge first | {} |", cells(shipped));
}

fn table(measure: impl Fn(&Settings) -> [(f32, f32); 3]) {
    for (name, pulls) in STRATEGIES {
        let mut best = [(0.0, 0.0); 3];
        for (steps, shift) in VARIANTS {
            let mut settings = Settings::default();
            let plan = &mut settings.plan;
            [plan.flight.inertia, plan.flight.cognitive, plan.flight.social, plan.flight.guidance] = pulls;
            (plan.steps, plan.bars, plan.shortcut) = (steps, [shift, shift, 0.0], false);
            plan.doubt *= plan.flight.guidance;
            for (best, result) in best.iter_mut().zip(measure(&settings)) {
                *best = if result.0 > best.0 { result } else { *best };
            }
        }
        println!("| {name} | {} |", cells(best));
    }
}

fn cells(results: [(f32, f32); 3]) -> String {
    results.map(|(recall, calls)| format!("{:.1}% ({calls:.0})", 100.0 * recall)).join(" | ")
}

/// Recall and calls a picture, with the effort set so that the search takes about `budget` calls.
fn cold(cases: &[Case], mut settings: Settings, budget: f32) -> (f32, f32) {
    settings.min_face = Some(56.0);
    let run = |settings: &Settings, every| {
        let mut detector = Detector::new(&Model::default(), settings).unwrap();
        tally(cases.iter().step_by(every), |picture| {
            (detector.detect(picture.try_into().unwrap()).to_vec(), detector.evaluations())
        })
    };
    for _ in 0..3 {
        settings.effort = (settings.effort * budget / run(&settings, 12).1).max(0.05);
    }
    run(&settings, 1)
}

/// The same over both videos with frames left out, which makes the faces move faster.
fn tracking(videos: &[Vec<Case>; 2], settings: &Settings, every: usize) -> (f32, f32) {
    let run = |settings: &Settings| {
        let [a, b] = videos.each_ref().map(|cases| {
            let (mut tracker, mut time) = (Tracker::new(&Model::default(), settings).unwrap(), 0.0);
            tally(cases.iter().step_by(every), |frame| {
                time += 0.04;
                (tracker.track(frame.try_into().unwrap(), time).to_vec(), tracker.evaluations())
            })
        });
        ((a.0 + b.0) / 2.0, (a.1 + b.1) / 2.0)
    };
    let mut settings = settings.clone();
    settings.effort = 150.0 / run(&settings).1;
    run(&settings)
}

fn tally<'a>(
    cases: impl Iterator<Item = &'a Case>,
    mut search: impl FnMut(&GrayImage) -> (Vec<Face>, u64),
) -> (f32, f32) {
    let (mut count, mut found, mut calls) = (0.0, 0.0, 0.0);
    for (picture, [cx, cy, size]) in cases {
        let (faces, evaluations) = search(picture);
        let matches = |Face { pose, .. }: &Face| {
            (pose.cx - cx).hypot(pose.cy - cy) <= 0.4 * size && (0.5..=2.0).contains(&(pose.size / size))
        };
        found += f32::from(faces.iter().any(matches));
        (count, calls) = (count + 1.0, calls + evaluations as f32);
    }
    (found / count, calls / count)
}

fn truth(file: &Path) -> Vec<(Value, [f32; 3])> {
    let text = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    let with_face = |record: Value| {
        let face = ["cx", "cy", "size"].map(|key| record["faces"][0][key].as_f64().unwrap() as f32);
        (record, face)
    };
    text.lines().map(|line| with_face(serde_json::from_str(line).unwrap())).collect()
}

/// Every second picture of a set.
fn pictures(folder: &Path) -> Vec<Case> {
    let open =
        |record: Value| image::open(folder.join(record["file"].as_str().unwrap())).unwrap().into_luma8();
    truth(&folder.join("truth.jsonl"))
        .into_iter()
        .step_by(2)
        .map(|(record, face)| (open(record), face))
        .collect()
}

/// The labelled frames of a 320×240 video.
fn video(folder: &Path, name: &str) -> Vec<Case> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg
        .arg("-i")
        .arg(folder.join(format!("{name}.mp4")))
        .args(["-f", "rawvideo", "-pix_fmt", "gray", "-"]);
    let pixels = ffmpeg.output().expect("ffmpeg is installed").stdout;
    let frame = |record: Value| {
        let frame = pixels.chunks(320 * 240).nth(record["frame"].as_u64().unwrap() as usize).unwrap();
        GrayImage::from_raw(320, 240, frame.to_vec()).unwrap()
    };
    truth(&folder.join(format!("{name}.truth.jsonl")))
        .into_iter()
        .map(|(record, face)| (frame(record), face))
        .collect()
}
