//! What the gallery's commands share.

use anyhow::Result;
use faceswarm_gallery::DetectorConfig;
use serde::Serialize;

use crate::cli::search_flags::SearchFlags;

pub(super) fn detection(search: &SearchFlags) -> Result<DetectorConfig> {
    Ok(DetectorConfig { settings: search.settings()?, model: search.load_model()? })
}

pub(super) fn json_line(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}

/// A file's name may hold line breaks or terminal commands.
pub(super) fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

/// Where a face was seen.
pub(super) fn place(file: &str, time: Option<f64>) -> String {
    printable(file) + &time.map_or_else(String::new, |seconds| format!(" at {seconds:.1} s"))
}
