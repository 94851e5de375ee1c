//! What the editor's page is told.

use serde::Serialize;

use crate::edits::{Bounds, Mark};
use crate::survey::Kind;

#[derive(Serialize)]
pub struct Overview {
    pub edits_file: String,
    pub inputs: Vec<InputView>,
    /// Of all the inputs, the likeliest leak first.
    pub doubts: Vec<DoubtView>,
    /// The title and the question of each kind among them.
    pub kinds: Vec<(Kind, &'static str, &'static str)>,
    pub place: Option<(u32, u64)>,
    /// The input and the frames that an undo would change.
    pub last_change: Option<(u32, [u64; 2])>,
    pub corrections: usize,
    pub is_exported: bool,
}

#[derive(Serialize)]
pub struct InputView {
    pub input: u32,
    pub name: String,
    pub is_video: bool,
    pub frames: usize,
    pub shots: Vec<u64>,
    pub looked_at: Vec<[u64; 2]>,
}

#[derive(Serialize)]
pub struct DoubtView {
    pub key: String,
    pub kind: Kind,
    pub input: u32,
    pub frame: u64,
    /// The centre and the size.
    pub place: [f32; 3],
    pub track: Option<u64>,
    pub is_checked: bool,
}

/// What can be pointed at in one frame.
#[derive(Serialize)]
pub struct FrameView {
    pub covers: Vec<CoverView>,
    pub boxes: Vec<BoxView>,
}

#[derive(Serialize)]
pub struct CoverView {
    pub track: Option<u64>,
    /// The centre and the radius.
    pub circle: [f32; 3],
    pub mark: Mark,
    /// Whether its track was ever surely a face.
    pub is_sure: bool,
}

#[derive(Serialize)]
pub struct BoxView {
    pub id: u64,
    pub bounds: Bounds,
}

/// A track that may show the same person as another.
#[derive(Serialize)]
pub struct AlikeView {
    pub track: u64,
    pub input: u32,
    pub time: f64,
    pub similarity: f32,
}
