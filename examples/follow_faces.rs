//! Follows faces in raw grey frames on standard input. It needs none of the crate's features:
//!
//! ```sh
//! ffmpeg -i clip.mp4 -s 640x480 -r 30 -f rawvideo -pix_fmt gray - |
//!     cargo run --release --no-default-features --example follow_faces
//! ```

use std::io::Read;

use faceswarm::{GrayView, Model, Settings, Tracker};

const WIDTH: usize = 640;
const HEIGHT: usize = 480;

fn main() -> Result<(), faceswarm::Error> {
    let mut tracker = Tracker::new(&Model::default(), &Settings::default())?;
    let (mut pixels, mut time) = (vec![0; WIDTH * HEIGHT], 0.0);
    while std::io::stdin().read_exact(&mut pixels).is_ok() {
        for face in tracker.track(GrayView::new(&pixels, WIDTH, HEIGHT, WIDTH)?, time) {
            println!("{time:.2} s: face {} at {:?}", face.id.unwrap_or_default(), face.pose);
        }
        time += 1.0 / 30.0;
    }
    Ok(())
}
