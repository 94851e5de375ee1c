//! A frame with what was found in it, and what takes them.

use anyhow::Result;
use faceswarm_core::flight::Flight;
use faceswarm_sources::Frame;

use crate::findings::Findings;

#[derive(Clone, Copy)]
pub struct Processed<'a> {
    pub frame: &'a Frame,
    pub found: &'a Findings,
    pub flight: &'a Flight,
}

impl<'a> Processed<'a> {
    pub fn of(frame: &'a Frame, found: &'a Findings) -> Self {
        Self { frame, found, flight: Flight::NONE }
    }
}

/// Something that the pipeline gives every processed frame to, in colour, on the worker thread.
pub trait Sink: Send {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()>;

    /// The source has stopped delivering, until the next frame.
    fn note_gap(&mut self) {}

    /// False ends the run, as if the source had ended.
    fn wants_more(&self) -> bool {
        true
    }

    /// Whether it writes the video, which is then not whole if it fails.
    fn writes_video(&self) -> bool {
        false
    }

    /// Called once at the end, also after Ctrl-C or a failure elsewhere.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// A [`Processed`] that can be kept or sent to another thread.
#[derive(Default)]
pub struct ProcessedCopy {
    pub frame: Frame,
    pub found: Findings,
    pub flight: Flight,
}

impl ProcessedCopy {
    /// Reuses the buffers that it has.
    pub fn copy_from(&mut self, from: Processed<'_>) {
        self.frame.copy_from(from.frame);
        self.found.copy_from(from.found);
        self.flight.copy_from(from.flight);
    }

    pub fn processed(&self) -> Processed<'_> {
        Processed { frame: &self.frame, found: &self.found, flight: &self.flight }
    }
}
