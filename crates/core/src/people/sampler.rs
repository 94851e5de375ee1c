//! A few vectors of each track, spread over its life, and the split of a track that they contradict.

use std::collections::BTreeMap;

use super::mean::Mean;
use crate::clock::Clock;
use crate::face::Face;
use crate::identity::Measurement;

/// So many samples can settle a clear case, or contradict a track.
pub(super) const FEW_SAMPLES: f32 = 3.0;
/// Seconds from one sample to the next while a track is undecided or in doubt, and otherwise.
const QUICK: f64 = 0.07;
const USUAL: f64 = 0.75;
/// A track's first frames may be a blend from a dissolve, so for this many seconds it learns readily, and so often.
const YOUTH: f64 = 1.0;
const YOUNG: f64 = 0.2;
/// Later a sample joins its track's mean from this many times the threshold, so that a slow dissolve does not.
const LEARNING_SHARE: f32 = 1.5;
/// A similarity under this share of the recogniser's threshold is clearly a stranger's.
pub(super) const STRANGER_SHARE: f32 = 0.5;
/// The best match must lead a different person by this share of the threshold.
pub(super) const LEAD_SHARE: f32 = 0.15;
/// A crowd's faces take turns, which bounds the time of one frame.
const MAX_PER_FRAME: usize = 8;
/// Well past the tracker's patience with a hidden face.
const FORGET_AFTER_SECONDS: f64 = 5.0;

/// A track that has passed to someone else, at some moment in the last `seconds`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct Split {
    pub old_id: u64,
    pub seconds: f64,
}

/// What is known of one track.
#[derive(Debug, Default)]
pub(super) struct Samples {
    pub id: u64,
    pub person: Option<u64>,
    /// Frames are counted, and times are on the sampler's clock.
    pub first_frame: u64,
    pub last_frame: u64,
    /// Of the reliable samples, and of all.
    pub mean: Option<Mean>,
    pub rough_mean: Option<Mean>,
    /// Of the latest ones in a row that contradict the track.
    pub contrary: Option<Mean>,
    /// Whether one was taken in the latest frame, and that one if it joined the mean.
    pub is_fresh: bool,
    pub learned: Option<Mean>,
    /// No face was detected in its latest frame.
    pub is_followed: bool,
    /// Seconds in view.
    pub age: f64,
    /// Unreliable ones in a row.
    failures: u32,
    due: f64,
    last_agreed: f64,
    last_seen: f64,
}

impl Samples {
    fn take(&mut self, Measurement { embedding, is_reliable }: Measurement, threshold: f32, is_wary: bool) {
        let sample = Mean::of(embedding);
        let settled = self.mean.as_ref().filter(|mean| mean.weight >= FEW_SAMPLES);
        let similarity = settled.map_or(f32::MAX, |mean| mean.vector.similarity(&sample.vector));
        sample.add_to(&mut self.rough_mean);
        (self.is_fresh, self.failures) = (true, if is_reliable { 0 } else { self.failures + 1 });
        let least = threshold * if self.age < YOUTH && !is_wary { STRANGER_SHARE } else { 1.0 };
        if is_reliable && similarity < least {
            sample.add_to(&mut self.contrary);
        } else if is_reliable {
            self.contrary = None;
            if similarity >= LEARNING_SHARE * threshold || self.age < YOUTH {
                sample.add_to(&mut self.mean);
                (self.learned, self.last_agreed) = (Some(sample), self.last_seen);
            }
        }
    }

    /// A face that is too small, blurred or turned is tried less and less often.
    fn wait(&self, is_watchful: bool) -> f64 {
        let is_urgent = self.person.is_none() || self.contrary.is_some();
        if is_urgent {
            (QUICK * f64::from(self.failures.max(1))).min(USUAL)
        } else if self.age < YOUTH || is_watchful {
            YOUNG
        } else {
            USUAL
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Sampler {
    /// By the tracker's ids.
    tracks: BTreeMap<u64, Samples>,
    pub splits: Vec<Split>,
    /// Any poor likeness splits a track.
    pub is_wary: bool,
    /// Every track is sampled as often as a young one.
    pub is_watchful: bool,
    clock: Clock,
    now: f64,
    frames: u64,
    highest_id: u64,
    has_split: bool,
}

impl Sampler {
    /// Embeds the faces that are due, and splits the tracks that they contradict.
    pub fn update(
        &mut self,
        time: f64,
        faces: &[Face],
        threshold: f32,
        mut measure: impl FnMut(&Face) -> Measurement,
    ) {
        let step = self.clock.step_to(time);
        (self.now, self.frames) = (self.now + step, self.frames + 1);
        let (now, frame, mut waiting) = (self.now, self.frames, Vec::new());
        for (track, face) in faces.iter().filter_map(|face| Some((face.id?, face))) {
            let samples = self.entry(track);
            samples.age += if samples.last_frame + 1 == frame { step } else { 0.0 };
            (samples.last_frame, samples.is_fresh, samples.learned) = (frame, false, None);
            samples.is_followed = face.followed;
            waiting.extend((!face.followed).then_some((samples.due, track, face)));
        }
        waiting.sort_by(|one, other| one.0.total_cmp(&other.0));
        // People change places with one another, so one track's doubt is every track's.
        let (mut is_in_doubt, is_wary) = (false, self.is_wary);
        for (due, track, face) in waiting.into_iter().take(MAX_PER_FRAME) {
            if due <= now || is_in_doubt {
                let samples = self.entry(track);
                samples.take(measure(face), threshold, is_wary);
                is_in_doubt |= samples.contrary.is_some() && samples.failures == 0;
            }
        }
        self.split_contradicted(threshold);
        self.tracks.retain(|_, samples| now - samples.last_seen <= FORGET_AFTER_SECONDS);
    }

    /// Other light or a hand can make a face unlike itself, so it must be clearly a stranger's, or another track's.
    fn split_contradicted(&mut self, threshold: f32) {
        self.splits.clear();
        let take = |(&track, samples): (&u64, &mut Samples)| {
            Some((track, samples.contrary.take_if(|mean| mean.weight >= FEW_SAMPLES)?))
        };
        let mut contradicted = Vec::from_iter(self.tracks.iter_mut().filter_map(take));
        // All are judged before any is split, since two may have swapped.
        contradicted.retain(|(track, mean)| {
            let similarity = |samples: &Samples| Some(samples.mean.as_ref()?.vector.similarity(&mean.vector));
            let is_anothers = self.tracks.values().any(|other| similarity(other) >= Some(threshold));
            similarity(&self.tracks[track])
                < Some(threshold * if is_anothers || self.is_wary { 1.0 } else { STRANGER_SHARE })
        });
        for (track, mean) in contradicted {
            if let Some(samples) = self.tracks.get_mut(&track) {
                self.splits.push(Split { old_id: samples.id, seconds: self.now - samples.last_agreed });
                (self.highest_id, self.has_split) = (self.highest_id.saturating_add(1), true);
                let (mean, rough_mean) = (Some(mean.clone()), Some(mean));
                *samples = Samples {
                    mean,
                    rough_mean,
                    is_fresh: true,
                    ..begun(self.highest_id, self.frames, self.now)
                };
            }
        }
    }

    fn entry(&mut self, track: u64) -> &mut Samples {
        let samples = self.tracks.entry(track).or_insert_with(|| {
            let id = if self.has_split { track.max(self.highest_id.saturating_add(1)) } else { track };
            self.highest_id = self.highest_id.max(id);
            begun(id, self.frames, self.now)
        });
        samples.last_seen = self.now;
        samples
    }

    pub fn remembers(&self, id: u64) -> bool {
        self.tracks.values().any(|samples| samples.id == id)
    }

    pub fn in_view(&self) -> impl Iterator<Item = &Samples> {
        self.tracks.values().filter(|samples| samples.last_frame == self.frames)
    }

    pub fn in_view_mut(&mut self) -> Vec<&mut Samples> {
        self.tracks.values_mut().filter(|samples| samples.last_frame == self.frames).collect()
    }

    /// Gives the faces their ids and persons, and sets when those that were sampled are next due.
    pub fn label(&mut self, faces: &mut [Face]) {
        let is_watchful = self.is_watchful;
        for face in faces {
            face.person = None;
            let Some(samples) = face.id.map(|track| self.entry(track)) else { continue };
            if std::mem::take(&mut samples.is_fresh) {
                samples.due = samples.last_seen + samples.wait(is_watchful);
            }
            (face.id, face.person) = (Some(samples.id), samples.person);
        }
    }
}

fn begun(id: u64, frame: u64, now: f64) -> Samples {
    Samples {
        id,
        first_frame: frame,
        last_frame: frame,
        due: now,
        last_agreed: now,
        last_seen: now,
        ..Samples::default()
    }
}
