//! Progress bars.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on a terminal's standard error, which clears itself when dropped.
pub(super) fn progress(count: Option<u64>, what: &str) -> ProgressBar {
    let template =
        if count.is_some() { "{wide_bar} {pos}/{len} {msg}, {eta} left" } else { "{spinner} {pos} {msg}" };
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    let bar = count.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style)
        .with_message(what.replace(char::is_control, " "))
        .with_finish(ProgressFinish::AndClear)
}
