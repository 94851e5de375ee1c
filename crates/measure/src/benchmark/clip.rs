//! Decoded frames in memory, so that decoding is never timed.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use faceswarm_core::{Detector, ImageView, Tracker};
use faceswarm_sources::{Frame, Source};

use super::row::Trace;
use crate::error::Error;

/// The most pixels held in memory.
const MAX_PIXELS: usize = 2 << 30;

pub struct Clip(Vec<Frame>);

impl Clip {
    /// The first `most` frames.
    pub fn read(mut source: Source, most: usize) -> Result<Self> {
        let size = (source.current().width(), source.current().height());
        let fitting = MAX_PIXELS / (size.0 * size.1);
        ensure!(most <= fitting, Error::TooManyFrames { asked: most, fitting });
        let mut frames = Vec::new();
        while frames.len() < most
            && let Some(frame) = source.next_frame()?
        {
            ensure!((frame.width(), frame.height()) == size, Error::MixedSizes);
            frames.push(frame.clone());
        }
        Ok(Self(frames))
    }

    pub(super) fn frame(&self, index: usize) -> ImageView<'_> {
        self.0[index].view()
    }

    pub(super) fn extent(&self) -> [usize; 2] {
        [self.0[0].width(), self.0[0].height()]
    }

    /// Up to `count` frames, evenly spread.
    pub(super) fn spread(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let (length, count) = (self.0.len(), count.min(self.0.len()));
        (0..count).map(move |index| (2 * index + 1) * length / (2 * count))
    }

    pub(super) fn follow(&self, mut tracker: Tracker) -> Trace {
        let mut trace = Trace::default();
        for (index, frame) in self.0.iter().enumerate() {
            trace.time(index, || {
                (tracker.track_image(frame.view(), frame.time).to_vec(), tracker.evaluations())
            });
        }
        trace
    }

    pub(super) fn detect(&self, detector: &mut Detector, index: usize, trace: &mut Trace) {
        trace.time(index, || (detector.detect_image(self.frame(index)).to_vec(), detector.evaluations()));
    }

    /// The first detector on every frame; the second on `shared` ones; and the first on those alone.
    /// Taking turns, they meet the same load on the machine.
    pub(super) fn detect_in_turn(
        &self,
        [mut first, mut second]: [Detector; 2],
        shared: &BTreeSet<usize>,
    ) -> [Trace; 3] {
        let mut traces = <[Trace; 3]>::default();
        for index in 0..self.0.len() {
            self.detect(&mut first, index, &mut traces[0]);
            if shared.contains(&index) {
                self.detect(&mut second, index, &mut traces[1]);
                self.detect(&mut first, index, &mut traces[2]);
            }
        }
        traces
    }
}
