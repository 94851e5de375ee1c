//! The log: its records, and writing and reading them as JSON Lines or CSV. See docs/log.md.
//! [`report`] makes a page of one.
//!
//! It never searches for faces or opens a source. It is a part of the `faceswarm` program, with no
//! stable interface.

mod csv;
mod reader;
mod record;
pub mod report;
mod writer;

pub use reader::LogReader;
pub use record::{
    EndRecord, FaceRecord, FrameRecord, GapRecord, PlaceRecord, Record, RunRecord, milliseconds,
};
pub use writer::LogWriter;
