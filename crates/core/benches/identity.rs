//! Prints the milliseconds that one embedding takes, for `python -m identity race`.

use std::hint::black_box;
use std::time::Instant;

use faceswarm_core::{Face, ImageView, Pose, Recogniser};

const FACES: u32 = 2000;

fn main() {
    let pixels: Vec<u8> =
        (0..3 * 640 * 480_u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    let (picture, mut recogniser) =
        (ImageView::rgb(&pixels, 640, 480, 3 * 640).unwrap(), Recogniser::default());
    let (face, start) =
        (Face::new(Pose { cx: 320.0, cy: 240.0, size: 150.0, roll: 20.0 }, 1.0), Instant::now());
    for _ in 0..FACES {
        black_box(recogniser.embed(picture, black_box(&face)));
    }
    println!("{}", 1e3 * start.elapsed().as_secs_f64() / f64::from(FACES));
}
