//! The log: its records, and writing and reading them as JSON Lines or CSV. See docs/log.md.
//! [`report`] makes a page or a table of one. [`EventWriter`] writes the lines of `run --events`.
//!
//! It never searches for faces or opens a source. It is a part of the `faceswarm` program, with no
//! stable interface.

mod csv;
mod earlier;
mod error;
mod event;
mod event_type;
mod note;
mod reader;
mod record;
mod replay;
pub mod report;
mod run_log;
mod spool;
mod target;
mod thinning;
mod writer;

pub use earlier::Earlier;
pub use error::Error;
pub use event::{EventLine, EventWriter};
pub use event_type::EventType;
pub use note::Note;
pub use reader::LogReader;
pub use record::{
    CropRecord, EndRecord, FaceRecord, FrameRecord, GapRecord, Numbers, Record, RunRecord,
    logged_milliseconds, logged_time, milliseconds,
};
pub use replay::Replay;
pub use run_log::{Labels, RunLog};
pub use spool::Spool;
pub use target::LineFile;
pub use writer::LogWriter;
