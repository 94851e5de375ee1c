//! The evidence on who one track shows.

use std::ops::RangeInclusive;

use super::verdict::{Likeness, Segment};

/// Frames that are judged together, by every other one.
const SEGMENT_FRAMES: u64 = 6;
/// A track is broken by more frames than this without a detection.
const LONGEST_GAP: u64 = 2;

pub(super) struct Evidence {
    /// Its first and last frame, detected or not.
    pub seen: RangeInclusive<u64>,
    pub segments: Vec<Segment>,
    /// For each portrait, the sum of its similarities.
    sums: Vec<f32>,
    samples: usize,
}

impl Evidence {
    pub fn new(frame: u64, portraits: usize) -> Self {
        Self { seen: frame..=frame, segments: Vec::new(), sums: vec![0.0; portraits], samples: 0 }
    }

    /// Notes a detection. `compare` gives its similarity to each portrait, if the face can be known.
    pub fn detect(&mut self, frame: u64, is_crossing: bool, compare: impl FnOnce() -> Option<Vec<f32>>) {
        let last = self.segments.last().map(|last| last.frames.clone());
        let continues =
            !is_crossing && last.as_ref().is_some_and(|last| frame <= last.end() + LONGEST_GAP + 1);
        if !continues || last.is_some_and(|last| frame >= last.start() + SEGMENT_FRAMES) {
            self.segments.push(Segment { frames: frame..=frame, samples: Vec::new(), continues });
        }
        let segment = self.segments.last_mut().expect("a track's first detection starts one");
        segment.frames = *segment.frames.start()..=frame;
        if (frame - segment.frames.start()).is_multiple_of(2)
            && let Some(similarities) = compare()
        {
            self.samples += 1;
            self.sums.iter_mut().zip(&similarities).for_each(|(sum, similarity)| *sum += similarity);
            let best = similarities.into_iter().enumerate().max_by(|one, other| one.1.total_cmp(&other.1));
            segment.samples.extend(best.map(|(portrait, similarity)| Likeness { portrait, similarity }));
        }
    }

    /// Whether it was ever compared with the portraits.
    pub fn is_known(&self) -> bool {
        self.samples > 0
    }

    /// The portraits that it matches on average.
    pub fn matches(&self, threshold: f32) -> Vec<usize> {
        let matches =
            |portrait: &usize| self.is_known() && self.sums[*portrait] >= threshold * self.samples as f32;
        (0..self.sums.len()).filter(matches).collect()
    }
}
