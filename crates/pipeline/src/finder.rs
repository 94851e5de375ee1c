//! Where a frame's faces come from.

use anyhow::Result;
use faceswarm_core::{Covers, Pose, Tracker};
use faceswarm_sinks::Findings;
use faceswarm_sources::Frame;

pub trait Finder: Send {
    /// Fills in `found`, which is empty.
    fn find(&mut self, frame: &Frame, found: &mut Findings) -> Result<()>;

    /// Where the swarms looked.
    fn particles(&self) -> &[Pose] {
        &[]
    }

    /// Called if the video has been played to its end.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Finder for Tracker {
    fn find(&mut self, frame: &Frame, found: &mut Findings) -> Result<()> {
        found.timing(|found| found.report(self.track_image(frame.view(), frame.time).iter().copied()));
        (found.is_new_shot, found.evaluations) = (self.is_new_shot(), self.evaluations());
        Ok(())
    }

    fn particles(&self) -> &[Pose] {
        Tracker::particles(self)
    }
}

impl Finder for Covers {
    fn find(&mut self, frame: &Frame, found: &mut Findings) -> Result<()> {
        found.timing(|found| found.places.extend(Covers::find(self, frame.view(), frame.time)));
        found.near_misses.extend(self.near_misses());
        (found.reported, found.is_new_shot, found.evaluations) =
            (self.reported(), self.is_new_shot(), self.evaluations());
        Ok(())
    }

    fn particles(&self) -> &[Pose] {
        Covers::particles(self)
    }
}
