//! The failures that a caller can name a cure for.

use crate::region::Region;

/// It travels in an [`anyhow::Error`], as the other failures do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{region} covers nothing: the picture is {width}x{height}, and its last frame is at {time:.2} s")]
    IdleRegion { region: Region, width: u32, height: u32, time: f64 },
    #[error("{0} names no track")]
    UnknownTrack(u64),
    #[error("{log} is CSV, which does not say which frames were searched")]
    CsvLog { log: String },
    #[error("{log} has no digest to show which file it is the log of")]
    NoDigest { log: String },
}
