//! The report as CSV: one row for each person, or track.

use anyhow::Result;

use super::people::Someone;

#[rustfmt::skip]
const COLUMNS: [&str; 9] = [
    "person", "tracks", "first_seen", "last_seen", "seconds", "visits", "mean_yaw", "mean_pitch", "run",
];

/// Every cell is made of numbers, so none can be taken for a formula.
pub(super) fn table(everyone: &[Someone]) -> Result<String> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    // Adding zero turns -0 into 0.
    let rounded = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
    for Someone { run, ids, total } in everyone {
        let tracks = ids.iter().map(u64::to_string).collect::<Vec<_>>().join(" ");
        let times = [total.first, total.last, total.seconds].map(|seconds| rounded(seconds, 1e3));
        let angles = [total.yaw, total.pitch].map(|angle| angle.mean().map(|degrees| rounded(degrees, 10.0)));
        writer.serialize((total.person, tracks, times, total.visits.len(), angles, run.max(&1)))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
