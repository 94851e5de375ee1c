//! `--keep` and `--keep-id`: who is spared. When unsure, nobody is.

mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use faceswarm_core::{Embedding, Face, Recogniser};

use self::verdict::{Part, Segment, Verdict};
use crate::find::Searched;
use crate::sighting::{is_detected, is_sure};

/// Frames that are judged together, by the mean of the embeddings of every other one.
const SEGMENT_FRAMES: u64 = 6;
/// A track is broken by more frames than this without a detection, and by a face within this many sizes.
const LONGEST_GAP: u64 = 2;
const CROSSING: f32 = 0.7;

#[derive(Default)]
pub struct Keep {
    /// Each with the name of its photo.
    portraits: Vec<(String, Embedding)>,
    ids: BTreeSet<u64>,
    recogniser: Option<Recogniser>,
    tracks: BTreeMap<u64, Vec<Segment>>,
    /// The embeddings of each track's last segment, while that is open.
    open: BTreeMap<u64, Vec<Embedding>>,
    found_portraits: BTreeSet<usize>,
    found_ids: BTreeSet<u64>,
}

/// What becomes of one file's tracks. Any that it does not name is hidden.
#[derive(Default)]
pub(crate) struct Fates(pub BTreeMap<u64, Fate>);

pub(crate) struct Fate {
    pub spared: Vec<RangeInclusive<u64>>,
    /// The name of the photo that it resembles, and how much. Nothing if it is spared by its id.
    pub likeness: Option<(String, f32)>,
}

impl Fates {
    pub fn is_spared(&self, face: &Face, frame: u64) -> bool {
        let fate = face.id.and_then(|id| self.0.get(&id));
        fate.is_some_and(|fate| fate.spared.iter().any(|frames| frames.contains(&frame)))
    }
}

impl Keep {
    pub fn new(portraits: Vec<(String, Embedding)>, ids: &[u64]) -> Self {
        let recogniser = (!portraits.is_empty()).then(Recogniser::default);
        Self { portraits, ids: ids.iter().copied().collect(), recogniser, ..Self::default() }
    }

    /// The photos whose person has not been seen.
    pub fn unseen_portraits(&self) -> impl Iterator<Item = &str> {
        let unseen = self.portraits.iter().enumerate().filter(|(at, _)| !self.found_portraits.contains(at));
        unseen.map(|(_, (name, _))| name.as_str())
    }

    /// An id that no track has had.
    pub fn unseen_id(&self) -> Option<u64> {
        self.ids.difference(&self.found_ids).next().copied()
    }

    pub(crate) fn observe(&mut self, Searched { frame, faces, .. }: &Searched) {
        self.found_ids.extend(faces.iter().filter_map(|face| face.id).filter(|id| self.ids.contains(id)));
        let Some(recogniser) = &mut self.recogniser else { return };
        for (id, face) in
            faces.iter().filter(|face| is_detected(face)).filter_map(|face| Some((face.id?, face)))
        {
            let is_near = |other: &Face| {
                other.id != face.id && other.pose.distance(&face.pose) < CROSSING * face.pose.size
            };
            let is_crossing = faces.iter().any(|other| is_sure(other) && is_near(other));
            let (segments, embeddings) =
                (self.tracks.entry(id).or_default(), self.open.entry(id).or_default());
            let continues = !is_crossing
                && segments.last().is_some_and(|last| frame.number <= last.frames.end() + LONGEST_GAP + 1);
            if !continues
                || segments.last().is_some_and(|last| frame.number >= last.frames.start() + SEGMENT_FRAMES)
            {
                segments.push(Segment { frames: frame.number..=frame.number, likeness: None, continues });
                embeddings.clear();
            }
            let segment = segments.last_mut().expect("a track's first face starts one");
            segment.frames = *segment.frames.start()..=frame.number;
            if (frame.number - segment.frames.start()).is_multiple_of(2) && is_sure(face) {
                embeddings.extend(recogniser.embed(frame.view(), face));
                segment.likeness = Embedding::mean(embeddings.iter()).and_then(|mean| {
                    let similarities = self.portraits.iter().map(|(_, portrait)| portrait.similarity(&mean));
                    similarities.enumerate().max_by(|one, other| one.1.total_cmp(&other.1))
                });
            }
        }
        self.open.retain(|id, _| faces.iter().any(|face| face.id == Some(*id)));
    }

    /// For the tracks observed since it was last called.
    pub(crate) fn decide(&mut self) -> Fates {
        let threshold = self.recogniser.as_ref().map_or(1.0, Recogniser::threshold);
        let judged = |(id, segments): (u64, Vec<Segment>)| (id, verdict::parts(&segments, threshold));
        let mut tracks: Vec<_> = std::mem::take(&mut self.tracks).into_iter().map(judged).collect();
        verdict::doubt_doubles(tracks.iter_mut().flat_map(|(_, parts)| parts));
        let mut fates = Fates::default();
        for (id, parts) in tracks {
            let is_alike = |part: &&Part| matches!(part.verdict, Verdict::Kept | Verdict::Unsure);
            let best = parts
                .iter()
                .filter(is_alike)
                .max_by(|one, other| one.similarity.total_cmp(&other.similarity));
            if let Some(best) = best {
                let likeness = Some((self.portraits[best.portrait].0.clone(), best.similarity));
                fates.0.insert(id, Fate { spared: verdict::spared_frames(&parts), likeness });
            }
            self.found_portraits
                .extend(parts.iter().filter(|part| part.verdict == Verdict::Kept).map(|part| part.portrait));
        }
        fates.0.extend(self.ids.iter().map(|&id| (id, Fate { spared: vec![0..=u64::MAX], likeness: None })));
        fates
    }
}
