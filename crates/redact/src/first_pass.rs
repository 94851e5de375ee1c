//! What the first pass does with each frame, once its faces are settled.

use std::collections::BTreeMap;

use anyhow::Result;
use faceswarm_core::Face;
use faceswarm_log::{FaceRecord, FrameRecord, LogWriter, Record, Spool, logged_milliseconds, logged_time};
use faceswarm_sinks::{Processed, Sink};
use faceswarm_sources::Frame;
use indicatif::ProgressBar;

use crate::keep::Keep;

/// Something that needs the pixels of the first pass.
pub(crate) trait Watcher: Send {
    fn watch(&mut self, frame: &Frame, faces: &[Face]) -> Result<()>;
}

pub(crate) struct FirstPass<'a> {
    /// For the log's `file`.
    pub file: Option<String>,
    /// Of the file, if a log is written or replayed.
    pub digest: Option<String>,
    /// Its number in the log that is replayed.
    pub input: u32,
    pub has_pages: bool,
    pub log: Option<&'a mut LogWriter>,
    /// Of the log's frame lines so far.
    pub lines: &'a mut u64,
    /// A replay's tracks have their numbers already.
    pub numbering: Option<Numbering<'a>>,
    /// The faces in a video's alpha, by the numbers of their frames.
    pub in_alpha: BTreeMap<u64, Vec<Face>>,
    pub keep: &'a mut Keep,
    pub watcher: Option<&'a mut dyn Watcher>,
    pub spool: Spool,
    pub progress: ProgressBar,
}

/// Numbers the tracks of all the searches of a run in the order that they appear.
pub(crate) struct Numbering<'a> {
    last: &'a mut u64,
    /// By the ids of the search in hand.
    given: BTreeMap<Option<u64>, u64>,
}

impl<'a> Numbering<'a> {
    pub fn after(last: &'a mut u64) -> Self {
        Self { last, given: BTreeMap::new() }
    }

    pub fn apply(&mut self, faces: &mut [Face]) {
        for face in faces {
            face.id = Some(*self.given.entry(face.id).or_insert_with(|| {
                *self.last += 1;
                *self.last
            }));
        }
    }

    pub fn next_search(&mut self) {
        self.given.clear();
    }
}

impl Sink for &mut FirstPass<'_> {
    fn accept(&mut self, Processed { frame, found, .. }: Processed<'_>) -> Result<()> {
        let mut faces = found.places.clone();
        self.numbering.iter_mut().for_each(|numbering| numbering.apply(&mut faces));
        faces.extend(self.in_alpha.remove(&frame.number).unwrap_or_default());
        let record = FrameRecord {
            file: self.file.clone(),
            page: self.has_pages.then_some(frame.number as u32 + 1),
            digest: self.digest.take(),
            frame: frame.number,
            time: logged_time(frame.time),
            width: frame.width() as u32,
            height: frame.height() as u32,
            cut: found.is_new_shot && frame.number > 0 && !self.has_pages,
            faces: faces.iter().map(FaceRecord::from).collect(),
            near_misses: found.near_misses.iter().map(FaceRecord::from).collect(),
            evaluations: found.evaluations,
            search_ms: logged_milliseconds(found.search_ms),
            ..FrameRecord::default()
        };
        self.spool.push(0, &record)?;
        self.keep.observe(frame, &faces);
        self.watcher.iter_mut().try_for_each(|watcher| watcher.watch(frame, &faces))?;
        *self.lines += 1;
        self.progress.inc(1);
        self.log.as_mut().map_or(Ok(()), |log| log.write(&Record::Frame(record)))
    }
}
