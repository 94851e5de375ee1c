//! `--keep` and `--keep-id`: who is spared. When unsure, nobody is.

mod decision;
mod evidence;
mod portrait;
mod summary;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use faceswarm_core::{Face, IdentityModel, Recogniser};
use faceswarm_sources::Frame;

pub(crate) use self::decision::{Decision, Decisions};
use self::evidence::Evidence;
pub use self::portrait::Portrait;
use self::summary::Summary;
use self::verdict::{Likeness, Rules, Stretch};

/// A clear match must hold among so many faces more than there are, so that one face alone needs one too.
const UNSEEN_FACES: usize = 10;

/// A track is broken by a face within this many sizes.
const CROSSING: f32 = 0.7;

#[derive(Default)]
pub struct Keep {
    portraits: Vec<Portrait>,
    ids: BTreeSet<u64>,
    /// How many the run has.
    files: usize,
    recogniser: Option<Recogniser>,
    /// Of the file in hand.
    tracks: BTreeMap<u64, Evidence>,
    found_ids: BTreeSet<u64>,
    summary: Summary,
}

impl Keep {
    pub fn new(portraits: Vec<Portrait>, model: &IdentityModel, ids: &[u64], files: usize) -> Self {
        let recogniser = (!portraits.is_empty()).then(|| Recogniser::new(model));
        Self { portraits, ids: ids.iter().copied().collect(), files, recogniser, ..Self::default() }
    }

    /// Lines on who was spared where, and who nearly was.
    pub fn summary(&self) -> Vec<String> {
        self.summary.lines(self.portraits.iter().map(|portrait| &portrait.who))
    }

    pub fn has_near_matches(&self) -> bool {
        !self.summary.near.is_empty()
    }

    /// An id that no track has had.
    pub fn unseen_id(&self) -> Option<u64> {
        self.ids.difference(&self.found_ids).next().copied()
    }

    pub(crate) fn add_to_summary(
        &mut self,
        source: &Path,
        decisions: &Decisions,
        is_edited: impl Fn(u64) -> bool,
    ) {
        self.summary.add(source, decisions, is_edited);
    }

    pub(crate) fn observe(&mut self, frame: &Frame, faces: &[Face]) {
        for (id, face) in faces.iter().filter_map(|face| Some((face.id?, face))) {
            if self.recogniser.is_none() && !self.ids.contains(&id) {
                continue;
            }
            let track =
                self.tracks.entry(id).or_insert_with(|| Evidence::new(frame.number, self.portraits.len()));
            track.seen = *track.seen.start()..=frame.number;
            let Some(recogniser) = self.recogniser.as_mut().filter(|_| !face.followed) else { continue };
            let is_near = |other: &Face| {
                other.id != face.id && other.pose.distance(&face.pose) < CROSSING * face.pose.size
            };
            track.detect(frame.number, faces.iter().any(|other| other.is_sure() && is_near(other)), || {
                let embedding = face.is_sure().then(|| recogniser.embed(frame.view(), face))??;
                Some(self.portraits.iter().map(|portrait| portrait.similarity(&embedding)).collect())
            });
        }
    }

    /// For the tracks observed since it was last called.
    pub(crate) fn decide(&mut self) -> Decisions {
        let (rules, tracks) = (self.rules(), std::mem::take(&mut self.tracks));
        let stretches =
            tracks.iter().flat_map(|(&id, track)| rules.stretches(id, &track.segments, &track.seen));
        let stretches = rules.one_place_each(stretches.collect());
        let mut decisions = Decisions::default();
        for (id, Evidence { seen, segments, .. }) in tracks {
            let own: Vec<&Stretch> = stretches.iter().filter(|stretch| stretch.track == id).collect();
            let near = || {
                let each = segments.chunks(1).filter_map(verdict::likeness);
                let best = each.max_by(|one, other| one.similarity.total_cmp(&other.similarity));
                best.filter(|best| best.similarity >= rules.threshold)
            };
            let named =
                |Likeness { portrait, similarity }| (self.portraits[portrait].who.clone(), similarity);
            let likeness = own.first().map(|surest| surest.likeness).or_else(near).map(named);
            let mut spared: Vec<_> = own.iter().map(|stretch| stretch.frames.clone()).collect();
            if self.ids.contains(&id) {
                self.found_ids.insert(id);
                spared = vec![seen.clone()];
            }
            if likeness.is_some() || !spared.is_empty() {
                decisions.0.insert(id, Decision { is_whole: spared == [seen], spared, likeness });
            }
        }
        decisions
    }

    /// For the file in hand.
    fn rules(&self) -> Rules {
        let threshold = self.recogniser.as_ref().map_or(f32::INFINITY, Recogniser::threshold);
        // Each file is taken to have as many faces as this one, so that their order plays no part.
        let faces = self.files * self.tracks.values().filter(|track| track.is_known()).count();
        // Photos name one person if they match each other, or if one face matches both.
        let matches = |one: &Portrait| -> Vec<usize> {
            (0..self.portraits.len())
                .filter(|&at| self.portraits[at].similarity(&one.face) >= threshold)
                .collect()
        };
        let mut persons: Vec<_> = (0..self.portraits.len()).collect();
        for linked in
            self.portraits.iter().map(matches).chain(self.tracks.values().map(|it| it.matches(threshold)))
        {
            let linked: Vec<_> = linked.into_iter().map(|portrait| persons[portrait]).collect();
            persons
                .iter_mut()
                .filter(|person| linked.contains(person))
                .for_each(|person| *person = linked[0]);
        }
        let among = |recogniser: &Recogniser| recogniser.threshold_among((faces + UNSEEN_FACES) as f32);
        Rules { threshold, clear_threshold: self.recogniser.as_ref().map_or(f32::INFINITY, among), persons }
    }
}
