//! A few embeddings of each track, spread over its life. One costs as much as tracking two frames.

use std::collections::{BTreeMap, VecDeque};

use faceswarm_core::identity::Measurement;
use faceswarm_core::{Embedding, Face};

/// Seconds from each sample to the next. The last goes on for as long as the track does.
const INTERVALS: [f64; 8] = [0.09, 0.09, 0.15, 0.25, 0.4, 1.0, 2.0, 4.0];
/// A face that is too small, blurred or turned is tried again after each of these in turn.
const RETRY_INTERVALS: [f64; 7] = [0.09, 0.09, 0.15, 0.25, 0.5, 0.5, 1.0];
const MAX_KEPT: usize = 6;
/// A crowd's faces take turns, which bounds the time of one frame.
const MAX_PER_FRAME: usize = 8;
/// Well past the tracker's patience with a hidden face.
const FORGET_AFTER_SECONDS: f64 = 5.0;

/// What is known of one track.
#[derive(Default)]
pub(crate) struct Samples {
    pub(super) track: u64,
    pub(super) person: Option<u64>,
    /// Counts the frames that the sampler has been given, to the track's first and latest.
    pub(super) first_frame: u64,
    pub(super) last_frame: u64,
    /// How many reliable ones have been taken in all.
    pub(super) count: usize,
    /// Whether any was taken in the latest frame.
    pub(super) is_fresh: bool,
    reliable: VecDeque<Embedding>,
    unreliable: VecDeque<Embedding>,
    /// Unreliable ones in a row.
    failures: usize,
    due: f64,
    last_time: f64,
}

impl Samples {
    /// The latest frame's, if it gave a reliable one.
    pub(super) fn fresh(&self) -> Option<&Embedding> {
        self.reliable.back().filter(|_| self.is_fresh && self.failures == 0)
    }

    pub(super) fn mean(&self) -> Option<Embedding> {
        Embedding::mean(&self.reliable)
    }

    /// With the unreliable ones too, if that makes at least `least`.
    pub(super) fn rough_mean(&self, least: usize) -> Option<Embedding> {
        let all = self.reliable.iter().chain(&self.unreliable);
        Embedding::mean(all).filter(|_| self.reliable.len() + self.unreliable.len() >= least)
    }

    fn take(&mut self, Measurement { embedding, is_reliable }: Measurement) {
        let kept = if is_reliable { &mut self.reliable } else { &mut self.unreliable };
        if kept.len() == MAX_KEPT {
            kept.pop_front();
        }
        kept.push_back(embedding);
        let nth = |intervals: &[f64], n: usize| intervals[n.min(intervals.len() - 1)];
        let wait = match (is_reliable, self.person) {
            (true, _) => nth(&INTERVALS, self.count),
            (false, None) => nth(&RETRY_INTERVALS, self.failures),
            // Once it is known there is no hurry.
            (false, Some(_)) => nth(&INTERVALS, self.count + self.failures),
        };
        (self.due, self.is_fresh) = (self.last_time + wait, true);
        (self.count, self.failures) =
            if is_reliable { (self.count + 1, 0) } else { (self.count, self.failures + 1) };
    }
}

#[derive(Default)]
pub(super) struct Sampler {
    tracks: BTreeMap<u64, Samples>,
    frames: u64,
}

impl Sampler {
    /// Embeds the faces that are due, and gives the tracks in view.
    pub fn update(
        &mut self,
        time: f64,
        faces: &[Face],
        mut measure: impl FnMut(&Face) -> Measurement,
    ) -> Vec<&mut Samples> {
        self.frames += 1;
        let (frame, mut due) = (self.frames, Vec::new());
        for (track, face) in faces.iter().filter_map(|face| Some((face.id?, face))) {
            let new = || Samples { track, first_frame: frame, due: time, ..Samples::default() };
            let samples = self.tracks.entry(track).or_insert_with(new);
            (samples.last_frame, samples.last_time, samples.is_fresh) = (frame, time, false);
            due.extend((samples.due <= time).then_some((samples.due, track, face)));
        }
        due.sort_by(|one, other| one.0.total_cmp(&other.0));
        for (_, track, face) in due.into_iter().take(MAX_PER_FRAME) {
            self.tracks.entry(track).and_modify(|samples| samples.take(measure(face)));
        }
        self.tracks.retain(|_, samples| time - samples.last_time <= FORGET_AFTER_SECONDS);
        self.tracks.values_mut().filter(|samples| samples.last_frame == frame).collect()
    }

    pub fn person_of(&self, face: &Face) -> Option<u64> {
        self.tracks.get(&face.id?)?.person
    }
}
