//! What the first pass leaves for the second.

use anyhow::{Context, Result, bail};
use faceswarm_log::{FaceRecord, FrameRecord, Spool};

use crate::covering::Covering;
use crate::edits::Mark;
use crate::error::Error;
use crate::paint::Painting;
use crate::survey::{Doubt, Survey, TrackSummary, place_in};

/// From this score a face is counted as a person.
const CLEAR: f32 = 0.9;

/// One file's records, as input 0.
pub(crate) struct Searched {
    pub spool: Spool,
    pub survey: Survey,
}

impl Searched {
    pub fn new(mut spool: Spool) -> Result<Self> {
        Ok(Self { survey: Survey::of(&mut spool, 0)?, spool })
    }

    /// What to paint on each frame.
    pub fn paintings(&mut self, covering: Covering<'_>) -> impl Iterator<Item = Result<Painting>> {
        self.frames().map(move |frame| frame.map(|(record, shown)| covering.painting(&record, shown)))
    }

    /// Whether anything is hidden that is never counted as a person.
    pub fn hides_more(&self, covering: &Covering<'_>) -> bool {
        let is_more = |(&id, track): (&u64, &TrackSummary)| {
            track.best.1.score < CLEAR && covering.mark(Some(id), track.best.0) == Mark::Hidden
        };
        self.survey.tracks.iter().any(is_more)
    }

    pub fn doubts(&mut self, covering: &Covering<'_>) -> Vec<Doubt> {
        self.survey.doubts(covering, |track, frame| place_in(&mut self.spool, 0, track, frame))
    }

    /// The most clear faces that are hidden in one frame, and the most that show. Fails if a region is on no frame.
    pub fn count_people(&mut self, covering: &Covering<'_>) -> Result<[usize; 2]> {
        let (mut most, mut idle, mut last) = ([0; 2], covering.regions.to_vec(), FrameRecord::default());
        for frame in self.frames() {
            let (record, shown) = frame?;
            let (mut people, mut ids) = ([0; 2], Vec::new());
            for face in record.faces.iter().map(FaceRecord::face).filter(|face| face.score >= CLEAR) {
                let mark = covering.mark(face.id, record.frame);
                let is_denied = mark == Mark::NotAFace
                    && face.id.is_some_and(|id| covering.edits.marks.contains_key(&id));
                // A face on a panorama's seam is there twice.
                if !is_denied && !ids.contains(&face.id) {
                    people[usize::from(mark != Mark::Hidden)] += 1;
                    ids.extend(face.id.map(Some));
                }
            }
            most = [0, 1].map(|kind| most[kind].max(people[kind]));
            idle.retain(|region| region.bounds_in([record.width, record.height], shown).is_none());
            last = record;
        }
        if let (Some(region), FrameRecord { width, height, time, .. }) = (idle.first(), last) {
            bail!(Error::IdleRegion { region: region.clone(), width, height, time });
        }
        Ok(most)
    }

    /// Each frame's record, and from when until when it is on screen.
    fn frames(&mut self) -> impl Iterator<Item = Result<(FrameRecord, [f64; 2])>> {
        let Self { spool, survey } = self;
        (0..survey.times.len() as u64)
            .map(|frame| Ok((spool.get(0, frame)?.context("a record is missing")?, survey.shown(frame))))
    }
}
