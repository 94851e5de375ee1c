//! The log of a video as it plays, which may be thinned, and go on in a new file each day.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use faceswarm_files::output::Outputs;

use super::csv::Extras;
use super::note::Note;
use super::record::{EndRecord, GapRecord, Numbers, Record, RunRecord};
use super::target::LineFile;
use super::thinning::Thinning;
use super::writer::LogWriter;

/// What a log's faces may have besides their tracks. In CSV each takes a column.
#[derive(Debug, Clone, Copy, Default)]
pub struct Labels {
    pub persons: bool,
    pub names: bool,
}

/// Every file has a header and an end line of its own.
pub struct RunLog {
    writer: LogWriter,
    header: RunRecord,
    started: SystemTime,
    thinning: Option<Thinning>,
    highest: Numbers,
    /// The run's counts when this file began.
    before: EndRecord,
}

impl RunLog {
    /// With `every`, it is thinned to a frame in so many seconds. It needs [`Self::write_header`] next.
    pub fn create(
        file: &LineFile,
        header: RunRecord,
        labels: Labels,
        every: Option<f64>,
        outputs: &Outputs,
        tell: fn(Note),
    ) -> Result<Self> {
        let extras = Extras { file: false, person: labels.persons, name: labels.names, run: true };
        Ok(Self {
            writer: LogWriter::with_extras(file, outputs, extras, tell)?,
            highest: header.after.unwrap_or_default(),
            header,
            started: SystemTime::now(),
            thinning: every.map(Thinning::new),
            before: EndRecord::default(),
        })
    }

    /// Makes a closed pipe no error, for a command that has other outputs to finish.
    pub fn outlive_reader(&mut self) {
        self.writer.outlive_reader();
    }

    /// `record` is a frame, and `so_far` has the run's counts up to it.
    pub fn frame(&mut self, record: &Record, so_far: EndRecord) -> Result<()> {
        let Record::Frame(frame) = record else { return Ok(()) };
        if let Some(path) = self.writer.target.due() {
            self.end(so_far.clone())?;
            self.writer.open(path)?;
            (self.before, self.header.after) = (so_far, Some(self.highest));
            if self.header.live {
                // Afresh, so that the camera's clock cannot drift from the time of day for long.
                let since = Duration::try_from_secs_f64(frame.time).ok();
                self.started =
                    since.and_then(|since| SystemTime::now().checked_sub(since)).unwrap_or(self.started);
            }
            self.write_header()?;
        }
        self.highest.cover(frame);
        match &mut self.thinning {
            Some(thinning) => {
                thinning.pass(frame).try_for_each(|line| self.writer.write(&Record::Frame(line)))
            }
            None => self.writer.write(record),
        }
    }

    pub fn gap(&mut self, gap: GapRecord) -> Result<()> {
        self.flush()?;
        self.writer.write(&Record::Gap(gap))
    }

    /// With the counts of the whole run.
    pub fn end(&mut self, mut end: EndRecord) -> Result<()> {
        self.flush()?;
        end.frames -= self.before.frames;
        end.dropped -= self.before.dropped;
        end.damaged -= self.before.damaged;
        self.writer.write(&Record::End(end))
    }

    fn flush(&mut self) -> Result<()> {
        let held = self.thinning.as_mut().and_then(Thinning::flush);
        held.map_or(Ok(()), |frame| self.writer.write(&Record::Frame(frame)))
    }

    pub fn write_header(&mut self) -> Result<()> {
        // In CSV nothing else tells one run from the next.
        let format = match self.writer.csv {
            Some(_) => humantime::format_rfc3339_millis,
            None => humantime::format_rfc3339_seconds,
        };
        self.header.started = format(self.started.max(SystemTime::UNIX_EPOCH)).to_string();
        self.writer.write(&Record::Run(self.header.clone()))
    }
}
