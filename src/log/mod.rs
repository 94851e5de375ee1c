//! The log: its records, and writing and reading them as JSON Lines or CSV. See docs/log.md.

mod csv;
mod reader;
mod record;
mod writer;

pub(crate) use reader::LogReader;
pub(crate) use record::{EndRecord, FaceRecord, FrameRecord, GapRecord, Record, RunRecord, milliseconds};
pub(crate) use writer::LogWriter;

/// The format that this release writes, and the newest that it reads.
const FORMAT: u32 = 1;

fn check_format(format: u32, place: impl FnOnce() -> String) -> anyhow::Result<()> {
    anyhow::ensure!(
        format <= FORMAT,
        "{}: the log is in format {format}, and this release reads format {FORMAT}; install a newer faceswarm",
        place()
    );
    Ok(())
}
