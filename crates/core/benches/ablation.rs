//! What each part of the search contributes: `make ablation`. It prints the tables of docs/detector.md.

#![allow(
    clippy::wrong_self_convention,
    dead_code,
    unused_attributes,
    unused_imports,
    reason = "it varies private settings, so the library is compiled in"
)]

#[path = "support/clip.rs"]
mod clip;
#[path = "../src/lib.rs"]
mod library;
#[path = "support/optimisers.rs"]
mod optimisers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clip::Clip;
use library::tracks::settings::TrackSettings;
use library::*;
use serde_json::Value;

/// Name, then inertia, cognitive, social and guidance.
const RULES: [(&str, [f32; 4]); 4] = [
    ("They stay put", [0.0, 0.0, 0.0, 0.0]),
    ("Plain PSO", [0.72, 1.49, 1.49, 0.0]),
    ("Hint alone", [0.0, 0.0, 0.0, 1.0]),
    ("Hint with swarm", [0.0, 0.0, 0.2, 1.0]),
];
const SEEDS: u64 = 8;

/// With the one face of each labelled frame.
struct Labelled(Clip, BTreeMap<usize, Pose>);

fn main() {
    let data = PathBuf::from(std::env::var_os("FACESWARM_DATA").expect("FACESWARM_DATA names the test data"));
    let girl = [Labelled::pictures(&data.join("test/girl"), [128, 96])];
    let videos = ["david", "faceocc2"].map(|name| {
        let [video, truth] = ["mp4", "truth.jsonl"].map(|ending| data.join(format!("video/{name}.{ending}")));
        Labelled::read(&video, &truth, [320, 240])
    });
    println!(
        "| How a head's look is searched for | `girl` | `david` and `faceocc2`, every 8th frame |\n|---|---|---|"
    );
    let unfollowed = TrackSettings { least_correlation: 2.0, ..TrackSettings::default() };
    let not_at_all = ("Not at all", (|_, _, _| ()) as optimisers::Optimiser, unfollowed);
    let others = optimisers::ALL.map(|(name, optimiser)| (name, optimiser, TrackSettings::default()));
    for (name, optimiser, settings) in [not_at_all].into_iter().chain(others) {
        let tracker = |seed| {
            let mut tracker = Tracker::tuned(
                &Model::default(),
                &Settings { seed, ..Settings::default() },
                settings.clone(),
            );
            tracker.follower.optimise = optimiser;
            tracker
        };
        print_row(name, [tracking(&girl, 1, tracker), tracking(&videos, 8, tracker)]);
    }

    let turned =
        Labelled::pictures(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/turned"), [640, 480]);
    println!("\n| How particles move | `--effort 0.5` | `--effort 1` |\n|---|---|---|");
    for (name, pulls) in RULES {
        print_row(name, [0.5, 1.0].map(|effort| cold(&turned, pulls, effort)));
    }
}

fn print_row<const N: usize>(name: &str, tallies: [Tally; N]) {
    let cell = |Tally { faces, found, seconds }| {
        format!("{:.1}% ({:.2})", 100.0 * found / faces, 1e3 * seconds / faces)
    };
    println!("| {name} | {} |", tallies.map(cell).join(" | "));
}

fn cold(Labelled(clip, truth): &Labelled, pulls: [f32; 4], effort: f32) -> Tally {
    let settings = Settings { min_face: Some(56.0), effort, ..Settings::default() };
    let (mut detector, mut tally) = (Detector::new(&Model::default(), &settings).unwrap(), Tally::default());
    let rule = &mut detector.tuning.rule;
    [rule.inertia, rule.cognitive, rule.social, rule.guidance] = pulls;
    for (picture, truth) in clip.frames().zip(truth.values()) {
        tally.add(Instant::now(), detector.detect_image(picture), truth);
    }
    tally
}

/// The frames that are shown are 40 ms apart, so a longer `step` makes the faces move faster. Each seed starts at
/// another frame.
fn tracking(clips: &[Labelled], step: usize, new_tracker: impl Fn(u64) -> Tracker) -> Tally {
    let mut tally = Tally::default();
    for (Labelled(clip, truth), seed) in
        clips.iter().flat_map(|clip| (0..SEEDS).map(move |seed| (clip, seed)))
    {
        let mut tracker = new_tracker(seed);
        let labelled = clip.frames().zip(0..).filter_map(|(frame, n)| Some((frame, truth.get(&n)?)));
        for ((frame, truth), n) in labelled.skip(seed as usize % step).step_by(step).zip(0..) {
            tally.add(Instant::now(), tracker.track_image(frame, 0.04 * f64::from(n)), truth);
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
    fn add(&mut self, start: Instant, faces: &[Face], truth: &Pose) {
        self.seconds += start.elapsed().as_secs_f32();
        let matches = |Face { pose, .. }: &Face| {
            pose.distance(truth) <= 0.4 * truth.size && (0.5..=2.0).contains(&(pose.size / truth.size))
        };
        (self.faces, self.found) = (self.faces + 1.0, self.found + f32::from(faces.iter().any(matches)));
    }
}

impl Labelled {
    fn pictures(set: &Path, extent: [usize; 2]) -> Self {
        Self::read(&set.join("images/*.jpg"), &set.join("truth.jsonl"), extent)
    }

    fn read(input: &Path, truth: &Path, extent: [usize; 2]) -> Self {
        let text =
            std::fs::read_to_string(truth).unwrap_or_else(|error| panic!("{}: {error}", truth.display()));
        let mut records: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        records.sort_by_key(|record| record["file"].to_string());
        let label = |(record, index): (&Value, u64)| {
            let [cx, cy, size] =
                ["cx", "cy", "size"].map(|key| record["faces"][0][key].as_f64().unwrap() as f32);
            (record["frame"].as_u64().unwrap_or(index) as usize, Pose { cx, cy, size, roll: 0.0 })
        };
        Self(Clip::read(input, extent), records.iter().zip(0..).map(label).collect())
    }
}
