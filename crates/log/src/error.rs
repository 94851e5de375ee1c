//! The failures that a caller can name a cure for.

use std::io;
use std::path::PathBuf;

/// It travels in an [`anyhow::Error`], as the other failures do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{log}: the log is empty")]
    Empty { log: String },
    #[error("{log} has no tracks to make a table of")]
    NoTracks { log: String },
    #[error("cannot read the folder {folder}")]
    UnreadableCrops { folder: PathBuf, source: io::Error },
}
