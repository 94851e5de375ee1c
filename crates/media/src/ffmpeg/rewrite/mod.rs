//! Copying a video with its pixels changed, and nothing else.
//!
//! ```text
//! source ──▶ ffmpeg ──frames at their own depth──▶ caller ──frames with their timestamps──▶ ffmpeg ──▶ copy
//!    └───────────────────────────── sound, subtitles, chapters ────────────────────────────────┘
//! ```

mod carried;
mod codec;
mod colours;
mod container;
mod orientation;
mod plan;
mod raw;
mod reader;
mod running;
mod writer;

use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use self::container::is_video_name;
pub use self::plan::Plan;
pub use self::raw::{PlaneShape, RawFrame, Samples};
use self::reader::Reader;
use self::writer::Writer;
use super::probe::Probe;
use crate::files::output::{Draft, Outputs};

impl Plan {
    /// Gives `change` each frame, upright, and writes what it leaves. Returns the copy, complete and
    /// checked, and how many frames it has.
    pub fn rewrite(
        &mut self,
        outputs: &Outputs,
        mut change: impl FnMut(&mut RawFrame) -> Result<()>,
    ) -> Result<(Draft, u64)> {
        let mut draft = outputs.draft(&self.target)?;
        let cannot_read = || format!("cannot read {}", self.source.display());
        let cannot_write = || format!("cannot write {}", self.target.display());
        let (mut reader, mut writer) = (Reader::start(self)?, Writer::start(self, draft.path())?);
        let (mut frame, mut count) = (RawFrame::new(self.format, self.size, self.is_full_range()), 0);
        while let Some(timestamp) = reader.read(&mut frame).with_context(cannot_read)? {
            change(&mut frame)?;
            writer.write(&mut frame, timestamp).with_context(cannot_write)?;
            count += 1;
        }
        writer.finish().with_context(cannot_write)?;
        if self.orientation.tag != 0 {
            let tagged = outputs.draft(&self.target)?;
            writer::tag_rotation(self, draft.path(), tagged.path()).with_context(cannot_write)?;
            draft = tagged;
        }
        self.check(draft.path(), count).with_context(cannot_write)?;
        if reader.has_moved_frames() {
            self.notes.push("its clock goes back, so later frames were moved on; check the sound".into());
        }
        Ok((draft, count))
    }

    /// ffmpeg ends with status 0 after some failures, such as a full disk.
    fn check(&self, copy: &Path, frames: u64) -> Result<()> {
        let probe = Probe::counting(copy)?;
        let written = probe.video().and_then(|video| video.nb_read_packets.parse::<u64>().ok()).unwrap_or(0);
        // Theora writes nothing for a frame that repeats the last.
        let is_whole = written == frames || (self.container.muxer == "ogg" && written > 0);
        ensure!(is_whole, "ffmpeg wrote {written} of its {frames} frames");
        Ok(())
    }
}
