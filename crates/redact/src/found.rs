//! What the first pass leaves for the second.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use faceswarm_log::{FaceRecord, FrameRecord};
use faceswarm_sinks::hiding::Cover;

use crate::error::Error;
use crate::keep::Fates;
use crate::paint::Painting;
use crate::region::Region;
use crate::review::Notes;
use crate::sighting::is_sure;
use crate::spool::Spool;

pub(crate) struct Found {
    pub spool: Spool,
    pub fates: Fates,
    pub notes: Option<Notes>,
}

impl Found {
    /// What to paint on each frame.
    pub fn paintings(
        &mut self,
        cover: Cover,
        regions: &[Region],
    ) -> Result<impl Iterator<Item = Result<Painting>>> {
        let (frames, fates) = (self.frames()?, &self.fates);
        Ok(frames.map(move |frame| {
            let (FrameRecord { frame, width, height, faces, .. }, shown) = frame?;
            let (mut spared, hidden): (Vec<_>, _) =
                faces.iter().map(FaceRecord::face).partition(|face| fates.is_spared(face, frame));
            // Whatever else is spared may be no face, and then a neighbour's face may lie under it.
            spared.retain(|face| is_sure(face) && fates.is_recognised(face));
            let regions =
                regions.iter().filter_map(|region| region.bounds_in([width, height], shown)).collect();
            Ok(Painting { cover, size: [width, height], hidden, spared, regions })
        }))
    }

    /// How many are hidden in any frame, and how many spared. Fails if a region is on no frame.
    pub fn count_tracks(&mut self, regions: &[Region]) -> Result<[usize; 2]> {
        let (mut ids, mut idle, mut last) =
            ([BTreeSet::new(), BTreeSet::new()], regions.to_vec(), FrameRecord::default());
        for frame in self.frames()? {
            let (record, shown) = frame?;
            for face in record.faces.iter().map(FaceRecord::face) {
                ids[usize::from(self.fates.is_spared(&face, record.frame))].extend(face.id);
            }
            idle.retain(|region| region.bounds_in([record.width, record.height], shown).is_none());
            last = record;
        }
        if let (Some(region), FrameRecord { width, height, time, .. }) = (idle.first(), last) {
            bail!(Error::IdleRegion { region: region.clone(), width, height, time });
        }
        Ok(ids.map(|ids| ids.len()))
    }

    /// Each frame's record, and from when until when it is on screen.
    fn frames(&mut self) -> Result<impl Iterator<Item = Result<(FrameRecord, [f64; 2])>> + use<>> {
        let mut records = self.spool.read_from(0)?.peekable();
        Ok(std::iter::from_fn(move || {
            let record = records.next()?;
            let next_time = records.peek().and_then(|next| Some(next.as_ref().ok()?.time));
            Some(record.map(|record| {
                let shown = [record.time, next_time.unwrap_or(record.time)];
                (record, shown)
            }))
        }))
    }
}
