//! Tracks the same frames on each back end in turn: `tracking WIDTH HEIGHT ROUNDS [BACKEND...] < frames.i420`.
//!
//! It needs only the standard streams, so it also runs under WASI and under emulation.

#![allow(
    clippy::wrong_self_convention,
    dead_code,
    unused_attributes,
    unused_imports,
    reason = "back ends are private, so the library is compiled in"
)]

#[path = "../src/lib.rs"]
mod library;

use std::hint::black_box;
use std::io::Read;
use std::time::{Duration, Instant};

use library::kernels::Backend;
use library::*;

const FRAMES_A_SECOND: f64 = 30.0;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [width, height, rounds, wanted @ ..] = arguments.as_slice() else {
        return eprintln!(
            "Skipped: tracking needs WIDTH HEIGHT ROUNDS [BACKEND...], and I420 frames on its input."
        );
    };
    let [width, height, rounds] =
        [width, height, rounds].map(|word| word.parse::<usize>().expect("a number"));
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).expect("frames on the standard input");
    let frames: Vec<_> = bytes.chunks_exact(width * height * 3 / 2).collect();
    for backend in Backend::available() {
        if !wanted.is_empty() && !wanted.contains(&backend.to_string()) {
            continue;
        }
        let model = Model::default().packed_for(backend);
        // Every round does the same work, so each frame's best time is the one with the least noise.
        let (mut best, mut faces) = (vec![Duration::MAX; frames.len()], 0);
        for round in 0..rounds {
            let mut tracker = Tracker::new(&model, &Settings::default()).unwrap();
            faces = 0;
            for ((frame, best), index) in frames.iter().zip(&mut best).zip(0..) {
                if round > 0 {
                    // A frame that has just been decoded is in the cache.
                    black_box(frame.iter().step_by(64).max());
                }
                let start = Instant::now();
                faces +=
                    tracker.track_image(i420(frame, width, height), f64::from(index) / FRAMES_A_SECOND).len();
                *best = start.elapsed().min(*best);
            }
        }
        let total = best.into_iter().fold(Duration::ZERO, Duration::saturating_add);
        let each = 1e3 * total.as_secs_f64() / frames.len() as f64;
        println!("{backend}: {faces} faces in {} frames, {each:.3} ms a frame", frames.len());
    }
}

fn i420(frame: &[u8], width: usize, height: usize) -> ImageView<'_> {
    let plane = |start: usize, shrink: usize| {
        GrayView::new(&frame[start..], width / shrink, height / shrink, width / shrink).unwrap()
    };
    ImageView::planar(plane(0, 1), plane(width * height, 2), plane(width * height * 5 / 4, 2)).unwrap()
}
