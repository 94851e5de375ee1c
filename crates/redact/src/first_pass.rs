//! What the first pass does with each frame, once its faces are settled.

use anyhow::Result;
use faceswarm_log::{FaceRecord, FrameRecord, LogWriter, Record};

use crate::find::Searched;
use crate::keep::Keep;
use crate::review::Notes;
use crate::spool::Spool;

pub(crate) struct FirstPass<'a> {
    /// For the log's `file`.
    pub file: Option<String>,
    /// Of the file, if a log is written or replayed.
    pub digest: Option<String>,
    pub has_pages: bool,
    pub log: Option<&'a mut LogWriter>,
    /// Of the log's frame lines so far.
    pub lines: &'a mut u64,
    pub keep: &'a mut Keep,
    pub notes: Option<Notes>,
    pub spool: Spool,
}

impl FirstPass<'_> {
    pub fn take(&mut self, searched: &Searched) -> Result<()> {
        let Searched { frame, faces, .. } = searched;
        let record = FrameRecord {
            file: self.file.clone(),
            page: self.has_pages.then_some(frame.number as u32 + 1),
            digest: self.digest.take(),
            frame: frame.number,
            time: (frame.time * 1e6).round() / 1e6,
            width: frame.width() as u32,
            height: frame.height() as u32,
            cut: searched.is_new_shot && frame.number > 0 && !self.has_pages,
            faces: faces.iter().map(FaceRecord::from).collect(),
            evaluations: searched.evaluations,
            search_ms: searched.search_ms,
            ..FrameRecord::default()
        };
        self.spool.push(&record)?;
        self.keep.observe(searched);
        self.notes.iter_mut().for_each(|notes| notes.observe(searched));
        *self.lines += 1;
        self.log.as_mut().map_or(Ok(()), |log| log.write(&Record::Frame(record)))
    }
}
