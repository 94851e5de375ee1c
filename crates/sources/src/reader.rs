//! What each kind of source gives the capture thread.

use anyhow::Result;

use super::frame::Frame;
use super::note::Note;

/// What a source said of itself on opening.
#[derive(Debug, Clone)]
pub struct SourceInfo {
    /// For the log and the window's title. It holds no password.
    pub name: String,
    /// The stated rate. Frames' own times are the truth.
    pub fps: f64,
    /// How many frames there are, roughly, if that is known.
    pub frames: Option<u64>,
    pub(super) delivery: Delivery,
}

/// Who sets the pace.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Delivery {
    /// We do: the frames wait for us.
    Recorded,
    /// Either side may: it could be a file or a camera. No frame is dropped unless someone is watching.
    Buffered,
    /// The source does. Only the newest frame counts, and silence is a stall.
    Live,
}

/// Why a live source has stopped delivering.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Gap {
    Stalled,
    Disconnected,
    #[cfg_attr(not(feature = "camera"), allow(dead_code))]
    Unplugged,
}

impl Gap {
    /// The word in the log.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Stalled => "stalled",
            Self::Disconnected => "disconnected",
            Self::Unplugged => "unplugged",
        }
    }
}

pub(super) enum Step {
    Filled,
    /// This frame cannot be read. The rest follow.
    Unreadable(anyhow::Error),
    /// The source is lost for now.
    Lost(Gap, Note),
    /// No frame yet. The caller may give up, or ask again.
    Waiting,
    End,
}

/// A reader lives on the capture thread from its opening on, as cameras on Windows require.
pub(super) trait FrameReader {
    fn info(&self) -> SourceInfo;

    /// Sets the frame's pixels and time.
    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step>;
}
