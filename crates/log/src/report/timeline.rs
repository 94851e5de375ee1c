//! Time cut into a bounded number of slices, which widen as the log goes on.

use faceswarm_core::wrap_degrees;

use super::spread::Mean;
use crate::FrameRecord;

/// About one a pixel. A finished timeline has from half this many up, unless the log is short.
const MAX_SLICES: usize = 900;
/// Degrees per bit of [`Slice::rolls`].
pub(super) const ROLL_STEP: f32 = 3.0;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Slice {
    pub frames: u64,
    /// How long those frames lasted.
    pub seconds: f64,
    pub faces: Mean,
    pub search: Mean,
    pub latency: Mean,
    pub window_latency: Mean,
    /// Bit `n` is set if a face had a roll within `n` to `n + 1` steps above −180°.
    pub rolls: u128,
}

impl Slice {
    pub fn of(frame: &FrameRecord, seconds: f64) -> Self {
        let mut slice = Self { frames: 1, seconds, ..Self::default() };
        slice.faces.add(frame.faces.len() as f32);
        slice.search.add(frame.search_ms);
        frame.latency_ms.inspect(|&ms| slice.latency.add(ms));
        frame.window_latency_ms.inspect(|&ms| slice.window_latency.add(ms));
        for face in &frame.faces {
            slice.rolls |= 1 << ((wrap_degrees(face.roll) + 180.0).min(359.0) / ROLL_STEP) as u32;
        }
        slice
    }

    fn absorb(&mut self, other: &Self) {
        self.frames += other.frames;
        self.seconds += other.seconds;
        self.faces.absorb(other.faces);
        self.search.absorb(other.search);
        self.latency.absorb(other.latency);
        self.window_latency.absorb(other.window_latency);
        self.rolls |= other.rolls;
    }
}

#[derive(Debug, Default)]
pub(super) struct Timeline {
    pub start: f64,
    /// When the last frame began, and when it ended.
    pub latest: f64,
    pub end: f64,
    /// Of one slice.
    pub width: f64,
    pub slices: Vec<Slice>,
}

impl Timeline {
    /// Enters a frame no earlier than the last. Returns its slice, and how often the slices had to be halved in number.
    pub fn add(&mut self, time: f64, frame: Slice) -> (usize, u32) {
        if self.slices.is_empty() {
            (self.start, self.width) = (time, frame.seconds.clamp(0.01, 1.0));
        }
        (self.latest, self.end) = (time, time + frame.seconds);
        // The middle of the frame, as its start may round to either side of a slice's edge.
        let since = time - self.start + frame.seconds.min(self.width) / 2.0;
        let mut halvings = 0;
        while since / self.width >= MAX_SLICES as f64 {
            let merged = |pair: &[Slice]| {
                let mut slice = pair[0];
                pair[1..].iter().for_each(|next| slice.absorb(next));
                slice
            };
            self.slices = self.slices.chunks(2).map(merged).collect();
            self.width *= 2.0;
            halvings += 1;
        }
        let index = (since / self.width) as usize;
        self.slices.resize(self.slices.len().max(index + 1), Slice::default());
        self.slices[index].absorb(&frame);
        (index, halvings)
    }

    pub fn start_of(&self, slice: usize) -> f64 {
        self.start + slice as f64 * self.width
    }

    /// Whether nothing but the spacing of frames lies between two slices. A slow camera leaves slices empty.
    pub fn joins(&self, earlier: usize, later: usize) -> bool {
        let lasted = self.slices[earlier].seconds;
        self.slices[earlier + 1..later].iter().all(|slice| slice.frames == 0)
            && (later - earlier - 1) as f64 * self.width <= lasted
    }
}
