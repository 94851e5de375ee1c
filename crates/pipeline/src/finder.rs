//! Where a frame's faces come from.

use anyhow::Result;
use faceswarm_core::flight::{Flight, Watch};
use faceswarm_core::{Covers, Tracker};
use faceswarm_sinks::Findings;
use faceswarm_sources::Frame;

pub trait Finder: Send {
    /// Fills in `found`, which is empty.
    fn find(&mut self, frame: &Frame, found: &mut Findings) -> Result<()>;

    fn watch_swarms(&mut self, _: Watch) {}

    /// What the swarms did in the last frame.
    fn flight(&self) -> &Flight {
        Flight::NONE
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

    fn watch_swarms(&mut self, watch: Watch) {
        Tracker::watch_swarms(self, watch);
    }

    fn flight(&self) -> &Flight {
        Tracker::flight(self)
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

    fn watch_swarms(&mut self, watch: Watch) {
        Covers::watch_swarms(self, watch);
    }

    fn flight(&self) -> &Flight {
        Covers::flight(self)
    }
}
