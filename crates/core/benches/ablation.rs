//! What each part of the search contributes: `make ablation`. It prints the tables of docs/detector.md.

#![allow(
    clippy::wrong_self_convention,
    dead_code,
    unused_attributes,
    unused_imports,
    reason = "it varies private settings, so the library is compiled in"
)]

#[path = "../src/lib.rs"]
mod library;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use library::search::tuning::Tuning;
use library::*;
use serde_json::Value;

/// Name, then inertia, cognitive, social and guidance.
const RULES: [(&str, [f32; 4]); 4] = [
    ("Particles that stay put", [0.0, 0.0, 0.0, 0.0]),
    ("Plain PSO", [0.72, 1.49, 1.49, 0.0]),
    ("Hint alone", [0.0, 0.0, 0.0, 1.0]),
    ("Hint with swarm", [0.0, 0.0, 0.2, 1.0]),
];
const SEEDS: u64 = 3;

/// Frames in I420, each with its one labelled face as `[cx, cy, size]`.
struct Clip {
    extent: [usize; 2],
    frames: Vec<(Vec<u8>, [f32; 3])>,
}

fn main() {
    let data = PathBuf::from(std::env::var_os("FACESWARM_DATA").expect("FACESWARM_DATA names the test data"));
    let turned = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/turned");
    let turned = Clip::read(
        &["-pattern_type", "glob"],
        &turned.join("images/*.jpg"),
        &turned.join("truth.jsonl"),
        [640, 480],
    );
    println!("| From cold | `--effort 0.5` | `--effort 1` |\n|---|---|---|");
    for (name, pulls) in RULES {
        print_row(name, [0.5, 1.0].map(|effort| cold(&turned, &with_rule(pulls, Tuning::default()), effort)));
    }

    let videos = ["david", "faceocc2"].map(|name| {
        let [video, truth] = ["mp4", "truth.jsonl"].map(|ending| data.join(format!("video/{name}.{ending}")));
        Clip::read(&[], &video, &truth, [320, 240])
    });
    println!(
        "\n| For a doubtful track | Every frame | Every 8th | Every 8th, `--effort 0.5` | After a gap |\n|---|---|---|---|---|"
    );
    let alone =
        |warm_particles, proposes_nearby| Tuning { warm_particles, proposes_nearby, ..Tuning::default() };
    let rules = RULES.map(|(name, pulls)| (name, with_rule(pulls, alone(8, false))));
    let others = [("Nearby proposals alone", alone(0, true)), ("As shipped", Tuning::default())];
    for (name, tuning) in [("Nothing", alone(0, false))].into_iter().chain(rules).chain(others) {
        let every = |step, effort| tracking(&videos, &tuning, effort, |n| (n % step == 0).then_some(true));
        // Of each 24 frames, half are cut out, and only the three that follow count.
        let after_a_gap = tracking(&videos, &tuning, 1.0, |n| (n % 24 < 12).then_some(n % 24 < 3));
        print_row(name, [every(1, 1.0), every(8, 1.0), every(8, 0.5), after_a_gap]);
    }
}

fn with_rule(pulls: [f32; 4], mut tuning: Tuning) -> Tuning {
    [tuning.rule.inertia, tuning.rule.cognitive, tuning.rule.social, tuning.rule.guidance] = pulls;
    tuning
}

fn print_row<const N: usize>(name: &str, tallies: [Tally; N]) {
    let cell = |Tally { faces, found, seconds }| {
        format!("{:.1}% ({:.2})", 100.0 * found / faces, 1e3 * seconds / faces)
    };
    println!("| {name} | {} |", tallies.map(cell).join(" | "));
}

fn cold(clip: &Clip, tuning: &Tuning, effort: f32) -> Tally {
    let settings = Settings { min_face: Some(56.0), effort, ..Settings::default() };
    let (mut detector, mut tally) = (Detector::new(&Model::default(), &settings).unwrap(), Tally::default());
    detector.tuning = tuning.clone();
    for (pixels, truth) in &clip.frames {
        tally.add(Instant::now(), detector.detect_image(clip.view(pixels)), truth);
    }
    tally
}

/// `counts` says whether a frame is shown, and if so whether it is scored. Those shown are 40 ms apart, so
/// leaving frames out makes the faces move faster.
fn tracking(videos: &[Clip], tuning: &Tuning, effort: f32, counts: impl Fn(usize) -> Option<bool>) -> Tally {
    let mut tally = Tally::default();
    for (clip, seed) in videos.iter().flat_map(|clip| (0..SEEDS).map(move |seed| (clip, seed))) {
        let mut tracker =
            Tracker::new(&Model::default(), &Settings { effort, seed, ..Settings::default() }).unwrap();
        tracker.tuning = tuning.clone();
        let shown = clip
            .frames
            .iter()
            .skip(seed as usize)
            .enumerate()
            .filter_map(|(n, frame)| Some((frame, counts(n)?)));
        for (((pixels, truth), is_scored), n) in shown.zip(0..) {
            let (start, faces) =
                (Instant::now(), tracker.track_image(clip.view(pixels), 0.04 * f64::from(n)));
            if is_scored {
                tally.add(start, faces, truth);
            }
        }
    }
    tally
}

#[derive(Default)]
struct Tally {
    faces: f32,
    found: f32,
    seconds: f32,
}

impl Tally {
    fn add(&mut self, start: Instant, faces: &[Face], &[cx, cy, size]: &[f32; 3]) {
        self.seconds += start.elapsed().as_secs_f32();
        let matches = |Face { pose, .. }: &Face| {
            libm::hypotf(pose.cx - cx, pose.cy - cy) <= 0.4 * size
                && (0.5..=2.0).contains(&(pose.size / size))
        };
        (self.faces, self.found) = (self.faces + 1.0, self.found + f32::from(faces.iter().any(matches)));
    }
}

impl Clip {
    /// The labelled frames of what ffmpeg reads. Pictures come in the order of their names.
    fn read(options: &[&str], input: &Path, truth: &Path, extent: [usize; 2]) -> Self {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(options).arg("-i").arg(input).args(["-f", "rawvideo", "-pix_fmt", "yuvj420p", "-"]);
        let pixels = ffmpeg.output().expect("ffmpeg is installed").stdout;
        let text =
            std::fs::read_to_string(truth).unwrap_or_else(|error| panic!("{}: {error}", truth.display()));
        let mut records: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        records.sort_by_key(|record| record["file"].to_string());
        let frame = |(record, index): (&Value, u64)| {
            let number = record["frame"].as_u64().unwrap_or(index) as usize;
            let face = ["cx", "cy", "size"].map(|key| record["faces"][0][key].as_f64().unwrap() as f32);
            (pixels.chunks(extent[0] * extent[1] * 3 / 2).nth(number).unwrap().to_vec(), face)
        };
        Self { extent, frames: records.iter().zip(0..).map(frame).collect() }
    }

    fn view<'a>(&self, pixels: &'a [u8]) -> ImageView<'a> {
        let ([width, height], area) = (self.extent, self.extent[0] * self.extent[1]);
        let plane = |start: usize, shift: usize| {
            GrayView::new(&pixels[start..], width >> shift, height >> shift, width >> shift).unwrap()
        };
        ImageView::planar(plane(0, 0), plane(area, 1), plane(area * 5 / 4, 1)).unwrap()
    }
}
