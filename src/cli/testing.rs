//! What the project's own tests and benchmarks need from inside the program. Not a stable interface.

use image::RgbImage;

use crate::Pose;
use crate::source::demo::{self, Demo};
use crate::source::{Frame, Size};

/// Where the demo's three faces truly are at `time` seconds. Frame `n` is at `n / 30`.
pub fn demo_poses(width: u32, height: u32, time: f64) -> [Pose; 3] {
    demo::poses(Size { width, height }, time)
}

/// Draws the demo's faces wherever a test wants them.
pub struct Stage(Demo);

impl Stage {
    /// A stage of this many pixels.
    pub fn new(width: u32, height: u32) -> Self {
        Self(Demo::new(Size { width, height }, 30.0, true))
    }

    /// The demo's background with a different face at each of up to three poses.
    pub fn picture(&self, poses: &[Pose]) -> RgbImage {
        let mut frame = Frame::default();
        self.0.draw(poses, &mut frame);
        frame.to_rgb()
    }
}
