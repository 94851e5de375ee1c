//! The log: its records, and writing and reading them as JSON Lines or CSV. See docs/log.md.
//! [`report`] makes a page or a table of one. [`EventWriter`] writes the lines of `run --events`.
//!
//! It never searches for faces or opens a source. It is a part of the `faceswarm` program, with no
//! stable interface.

mod csv;
mod error;
mod event;
mod note;
mod reader;
mod record;
pub mod report;
mod target;
mod writer;

pub use error::Error;
pub use event::{Event, EventWriter, USUAL_LEAVE_AFTER};
pub use note::Note;
pub use reader::LogReader;
pub use record::{
    CropRecord, EndRecord, FaceRecord, FrameRecord, GapRecord, PlaceRecord, Record, RunRecord, logged_time,
    milliseconds,
};
pub use writer::LogWriter;
