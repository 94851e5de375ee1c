//! Whether the run kept up with its source.

use super::format::{count, milliseconds};
use super::summary::LogSummary;

/// A run that dropped less than this share of the frames nearly kept up.
const FEW_DROPS: f64 = 0.01;

pub(super) struct Pace {
    /// A word or two.
    pub verdict: &'static str,
    pub reasons: String,
}

/// `None` for pictures, and for a log that lasts no time.
pub(super) fn pace(summary: &LogSummary) -> Option<Pace> {
    if summary.of_pictures || summary.seconds <= 0.0 {
        return None;
    }
    let source_frames: f64 = summary.timeline.slices.iter().map(|slice| slice.source_frames).sum();
    let (interval_ms, search_ms) = (1e3 * summary.seconds / source_frames, summary.search.total.mean()?);
    let is_too_slow = search_ms > interval_ms;
    let offered = summary.frames.saturating_add(summary.dropped);
    let share = summary.dropped as f64 / offered as f64;
    let drops = || {
        format!(
            "dropped {} of its {} frames ({:.1}%).",
            count(summary.dropped),
            count(offered),
            100.0 * share
        )
    };
    let (verdict, finding) = if !summary.has_every_frame() {
        ("Unknown", "A CSV log does not say whether frames were dropped.".to_owned())
    } else if share >= FEW_DROPS {
        ("No", format!("The run fell behind the source, and {}", drops()))
    } else if summary.dropped > 0 {
        ("Nearly", format!("The run nearly kept up with the source, and {}", drops()))
    } else if is_too_slow {
        (
            "No",
            "The run dropped no frame, but was slower than real time: a live source would have lost frames."
                .to_owned(),
        )
    } else {
        ("Yes", "The run kept up with the source, and dropped no frame.".to_owned())
    };
    let [search, interval] = [search_ms, interval_ms].map(milliseconds);
    Some(Pace {
        verdict,
        reasons: format!("{finding} On average the search took {search}, and a frame came every {interval}."),
    })
}
