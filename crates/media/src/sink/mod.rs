//! Where results go besides the log: the window, annotated video and pictures, and crops.

pub mod best_frames;
mod blur;
mod canvas;
pub mod crop;
pub mod crops;
#[cfg(feature = "window")]
mod letterbox;
pub mod overlay;
pub mod video;
#[cfg(feature = "window")]
pub mod window;

use anyhow::Result;

pub use canvas::Canvas;

use crate::source::Frame;
use faceswarm_core::{Face, Pose};

/// A frame and what was found in it.
#[derive(Clone, Copy)]
pub struct Processed<'a> {
    pub frame: &'a Frame,
    pub faces: &'a [Face],
    /// Where faces may be that were not reported.
    pub unreported: &'a [Pose],
    /// Where the swarms looked.
    pub particles: &'a [Pose],
}

/// Something that `run` gives every processed frame to, in colour, on the worker thread.
pub trait Sink: Send {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()>;

    /// Called once at the end, also after Ctrl-C or a failure elsewhere.
    fn finish(&mut self) -> Result<()>;
}

/// A [`Processed`] that can be kept or sent to another thread.
#[derive(Default)]
pub struct Shot {
    frame: Frame,
    faces: Vec<Face>,
    unreported: Vec<Pose>,
    particles: Vec<Pose>,
}

impl Shot {
    /// Reuses the buffers that it has.
    pub fn copy_from(&mut self, from: Processed<'_>) {
        self.frame.copy_from(from.frame);
        from.faces.clone_into(&mut self.faces);
        from.unreported.clone_into(&mut self.unreported);
        from.particles.clone_into(&mut self.particles);
    }

    fn draw(&self, canvas: &mut Canvas, style: overlay::Style) {
        canvas.load_frame(&self.frame, style.mirror);
        overlay::draw(canvas, &self.faces, &self.unreported, &self.particles, style);
    }
}
