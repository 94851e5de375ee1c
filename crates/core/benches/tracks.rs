//! Tracks clips of 320×240 at 25 frames a second for the scripts in `benches/tracks`: `tracks CLIP...`.
//!
//! Each line of its input is a seed, the tracks' settings and the numbers of some clips, in JSON. It answers with one line: those settings in
//! full, and each clip's faces and detections, frame by frame.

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

use clip::Clip;
use library::tracks::settings::TrackSettings;
use library::*;

type Frames = Vec<Vec<Face>>;

fn main() {
    let paths = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let clips: Vec<_> = paths.map(|path| Clip::read(path.as_ref(), [320, 240])).collect();
    if clips.is_empty() {
        return eprintln!("Skipped: `make fit-tracks` and `make bench-tracks` run this.");
    }
    for line in std::io::stdin().lines() {
        let (seed, settings, chosen): (u64, TrackSettings, Vec<usize>) =
            serde_json::from_str(&line.unwrap()).unwrap();
        let (faces, detections): (Vec<_>, Vec<_>) =
            chosen.into_iter().map(|clip| track(&clips[clip], seed, &settings)).unzip();
        println!("{}", serde_json::to_string(&(settings, faces, detections)).unwrap());
    }
}

fn track(clip: &Clip, seed: u64, settings: &TrackSettings) -> (Frames, Frames) {
    let mut tracker =
        Tracker::tuned(&Model::default(), &Settings { seed, ..Settings::default() }, settings.clone());
    let brief = |face: &Face| Face { landmarks: None, yaw: None, pitch: None, ..*face };
    let step = |(frame, number): (ImageView<'_>, u32)| {
        let faces = tracker.track_image(frame, f64::from(number) / 25.0).iter().map(brief).collect();
        (faces, tracker.sightings.iter().map(|sighting| brief(&sighting.face)).collect())
    };
    clip.frames().zip(0..).map(step).unzip()
}
