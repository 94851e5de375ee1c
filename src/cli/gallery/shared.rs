//! What the gallery's commands share.

use anyhow::Result;
use faceswarm_gallery::{DetectorConfig, Listener};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::cli::search_flags::SearchFlags;
use crate::cures::tell_of_gallery;

pub(crate) const LISTENER: Listener = Listener { tell: tell_of_gallery, progress };

/// A bar on a terminal's standard error, which clears itself when dropped.
fn progress(count: Option<u64>, what: &str) -> ProgressBar {
    let template =
        if count.is_some() { "{wide_bar} {pos}/{len} {msg}, {eta} left" } else { "{spinner} {pos} {msg}" };
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    let bar = count.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_message(printable(what)).with_finish(ProgressFinish::AndClear)
}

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
