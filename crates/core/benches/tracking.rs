//! Tracks the same frames on each back end in turn: `tracking WIDTH HEIGHT [BACKEND] < frames.i420`.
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

use std::io::Read;
use std::time::Instant;

use library::kernels::Backend;
use library::*;

const FRAMES_A_SECOND: f64 = 30.0;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [width, height, wanted @ ..] = arguments.as_slice() else {
        return eprintln!("Skipped: tracking needs WIDTH HEIGHT [BACKEND], and I420 frames on its input.");
    };
    let [width, height] = [width, height].map(|side| side.parse::<usize>().expect("a side in pixels"));
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).expect("frames on the standard input");
    let frames: Vec<_> =
        bytes.chunks_exact(width * height * 3 / 2).map(|frame| i420(frame, width, height)).collect();
    for backend in
        Backend::available().filter(|backend| wanted.iter().all(|name| *name == backend.to_string()))
    {
        let mut tracker = Tracker::new(&Model::default().packed_for(backend), &Settings::default()).unwrap();
        let (start, mut faces) = (Instant::now(), 0);
        for (&frame, index) in frames.iter().zip(0..) {
            faces += tracker.track_image(frame, f64::from(index) / FRAMES_A_SECOND).len();
        }
        let each = 1e3 * start.elapsed().as_secs_f64() / frames.len() as f64;
        println!("{backend}: {faces} faces in {} frames, {each:.3} ms a frame", frames.len());
    }
}

fn i420(frame: &[u8], width: usize, height: usize) -> ImageView<'_> {
    let plane = |start: usize, shrink: usize| {
        GrayView::new(&frame[start..], width / shrink, height / shrink, width / shrink).unwrap()
    };
    ImageView::planar(plane(0, 1), plane(width * height, 2), plane(width * height * 5 / 4, 2)).unwrap()
}
