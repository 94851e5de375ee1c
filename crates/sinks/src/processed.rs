//! A frame with what was found in it, and what takes them.

use anyhow::Result;
use faceswarm_core::{Face, Pose};
use faceswarm_sources::Frame;

/// A frame and what was found in it.
#[derive(Clone, Copy)]
pub struct Processed<'a> {
    pub frame: &'a Frame,
    pub faces: &'a [Face],
    /// The person of each face. It may be shorter than `faces`.
    pub persons: &'a [Option<u64>],
    /// Where faces may be that were not reported.
    pub unreported: &'a [Pose],
    /// Where the swarms looked.
    pub particles: &'a [Pose],
}

impl<'a> Processed<'a> {
    /// A frame with nothing in it.
    pub fn bare(frame: &'a Frame) -> Self {
        Self { frame, faces: &[], persons: &[], unreported: &[], particles: &[] }
    }

    pub fn faces_and_persons(self) -> impl Iterator<Item = (&'a Face, Option<u64>)> {
        self.faces.iter().zip(self.persons.iter().copied().chain(std::iter::repeat(None)))
    }
}

/// Something that `run` gives every processed frame to, in colour, on the worker thread.
pub trait Sink: Send {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()>;

    /// False ends the run, as if the source had ended.
    fn wants_more(&self) -> bool {
        true
    }

    /// Whether it writes the video, which is then not whole if it fails.
    fn writes_video(&self) -> bool {
        false
    }

    /// Called once at the end, also after Ctrl-C or a failure elsewhere.
    fn finish(&mut self) -> Result<()>;
}

/// A [`Processed`] that can be kept or sent to another thread.
#[derive(Default)]
pub struct ProcessedCopy {
    pub(super) frame: Frame,
    pub(super) faces: Vec<Face>,
    persons: Vec<Option<u64>>,
    pub(super) unreported: Vec<Pose>,
    pub(super) particles: Vec<Pose>,
}

impl ProcessedCopy {
    /// Reuses the buffers that it has.
    pub fn copy_from(&mut self, from: Processed<'_>) {
        self.frame.copy_from(from.frame);
        from.faces.clone_into(&mut self.faces);
        from.persons.clone_into(&mut self.persons);
        from.unreported.clone_into(&mut self.unreported);
        from.particles.clone_into(&mut self.particles);
    }

    pub fn processed(&self) -> Processed<'_> {
        Processed {
            frame: &self.frame,
            faces: &self.faces,
            persons: &self.persons,
            unreported: &self.unreported,
            particles: &self.particles,
        }
    }
}
