//! A place and a moment that the user should look at.

use faceswarm_core::Pose;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    NearMiss,
    Lost,
    FoundLate,
    Adrift,
    BoxEnds,
    Lifted,
    SparedFrom,
    SparedUntil,
    NearMatch,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::NearMiss => "Perhaps a face",
            Self::Lost => "A cover has ended",
            Self::FoundLate => "A cover starts late",
            Self::Adrift => "Long undetected",
            Self::BoxEnds => "Your box ends",
            Self::Lifted => "Lifted, but like a face",
            Self::SparedFrom => "Spared from here",
            Self::SparedUntil => "Spared until here",
            Self::NearMatch => "Like a kept photo",
        }
    }

    pub fn question(self) -> &'static str {
        match self {
            Self::NearMiss => "It scored just too little to be covered. Is it a face?",
            Self::Lost => "A face was lost in the last frame. Is it still in view?",
            Self::FoundLate => "A face is covered from the next frame on. Does it show before?",
            Self::Adrift => "It was followed by its look alone. Is the cover still on it?",
            Self::BoxEnds => "It is carried no further. Does what you boxed show beyond?",
            Self::Lifted => "You called this track no face. Is that so here too?",
            Self::SparedFrom | Self::SparedUntil => "Is this the person who may be shown?",
            Self::NearMatch => "It is hidden. Is it the person who may be shown?",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Doubt {
    pub kind: Kind,
    pub frame: u64,
    pub pose: Pose,
    pub track: Option<u64>,
    /// A rough chance that someone shows there who should not. It serves to order the doubts.
    pub risk: f32,
}

impl Doubt {
    /// The same whenever the log is read again.
    pub fn key(&self, input: u32) -> String {
        format!("{input}/{}/{:.0},{:.0}/{:?}", self.frame, self.pose.cx, self.pose.cy, self.kind)
    }
}
