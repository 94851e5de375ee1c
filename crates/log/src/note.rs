//! What the user should hear of while the work goes on.

/// Each is given to the caller's `tell` as it happens.
#[derive(Debug, thiserror::Error)]
pub enum Note {
    #[error(r#"{place}: the line has faces, but is left out since its `type` is not "frame""#)]
    NotAFrame { place: String },
    #[error("{place}: the last line is cut short, and is left out")]
    CutLine { place: String },
    #[error("{place}: the last row is cut short, and is left out")]
    CutRow { place: String },
    #[error("the last line of {file} was cut short, and is removed")]
    CutLineRemoved { file: String },
    #[error("the {content}'s reader has gone; finishing the other outputs")]
    ReaderGone { content: &'static str },
    #[error("nothing was searched, so {log} is as it was")]
    NothingSearched { log: String },
    #[error("{0:#}")]
    UnreadableCrop(anyhow::Error),
    #[error("{0}")]
    ReportNotice(String),
}
