//! Where results go besides the log: the window, annotated video and pictures, and crops.

pub(crate) mod best_frames;
pub(crate) mod crop;

use anyhow::Result;

use crate::source::Frame;
use crate::{Face, Pose};

/// A frame and what was found in it.
#[derive(Clone, Copy)]
pub(crate) struct Processed<'a> {
    pub frame: &'a Frame,
    pub faces: &'a [Face],
    /// Where faces may be that were not reported.
    pub unreported: &'a [Pose],
}

/// Something that `run` gives every processed frame to, in colour, on the worker thread.
pub(crate) trait Sink: Send {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()>;

    /// Called once at the end, also after Ctrl-C or a failure elsewhere.
    fn finish(&mut self) -> Result<()>;
}
