//! Time cut into a bounded number of slices, which widen as the log goes on.

use super::angles::{Angle, AngleSet};
use super::statistics::MeanAndMax;
use crate::FrameRecord;

/// About one a pixel. A finished timeline has from half this many up, unless the log is short.
const MAX_SLICES: usize = 900;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Slice {
    pub frames: u64,
    /// The frames of the source that they stand for, the dropped ones included.
    pub source_frames: f64,
    /// How long they lasted.
    pub seconds: f64,
    pub faces: MeanAndMax,
    pub evaluations: MeanAndMax,
    pub search: MeanAndMax,
    pub latency: MeanAndMax,
    pub window_latency: MeanAndMax,
    /// In the order of [`Angle::ALL`].
    pub angles: [AngleSet; 3],
}

impl Slice {
    /// It stands for so many processed `frames`, of which a thinned log has only this one.
    pub fn of(frame: &FrameRecord, frames: u64, source_frames: u64, seconds: f64) -> Self {
        let mut slice = Self { frames, source_frames: source_frames as f64, seconds, ..Self::default() };
        slice.faces.add(frame.faces.len() as f32);
        slice.evaluations.add(frame.evaluations as f32);
        slice.search.add(frame.search_ms);
        frame.latency_ms.inspect(|&ms| slice.latency.add(ms));
        frame.window_latency_ms.inspect(|&ms| slice.window_latency.add(ms));
        for face in &frame.faces {
            for angle in Angle::ALL {
                angle.of(face).inspect(|&degrees| slice.angles[angle as usize].insert(degrees));
            }
        }
        slice
    }

    fn merge(&mut self, other: &Self) {
        self.frames += other.frames;
        self.source_frames += other.source_frames;
        self.seconds += other.seconds;
        self.faces.merge(other.faces);
        self.evaluations.merge(other.evaluations);
        self.search.merge(other.search);
        self.latency.merge(other.latency);
        self.window_latency.merge(other.window_latency);
        self.angles.iter_mut().zip(other.angles).for_each(|(angles, other)| angles.merge(other));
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
            (self.start, self.width) = (time, (frame.seconds / frame.frames as f64).clamp(0.01, 1.0));
        }
        (self.latest, self.end) = (time, time + frame.seconds);
        // The middle of the frame, as its start may round to either side of a slice's edge.
        let since = time - self.start + frame.seconds.min(self.width) / 2.0;
        let mut halvings = 0;
        while since / self.width >= MAX_SLICES as f64 {
            let merged = |pair: &[Slice]| {
                let mut slice = pair[0];
                pair[1..].iter().for_each(|next| slice.merge(next));
                slice
            };
            self.slices = self.slices.chunks(2).map(merged).collect();
            self.width *= 2.0;
            halvings += 1;
        }
        let index = (since / self.width) as usize;
        self.slices.resize(self.slices.len().max(index + 1), Slice::default());
        self.slices[index].merge(&frame);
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
