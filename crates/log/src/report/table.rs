//! The report as CSV: one row for each person, or track.

use anyhow::Result;

use super::people::Someone;
use crate::csv::name_cell;

#[rustfmt::skip]
const COLUMNS: [&str; 9] = [
    "person", "tracks", "first_seen", "last_seen", "seconds", "visits", "mean_yaw", "mean_pitch", "run",
];

pub(super) fn table(everyone: &[Someone], has_names: bool) -> Result<String> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    writer.write_record(COLUMNS.into_iter().chain(has_names.then_some("name")))?;
    // Adding zero turns -0 into 0.
    let rounded = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
    for Someone { run, ids, total } in everyone {
        let tracks = ids.iter().map(u64::to_string).collect::<Vec<_>>().join(" ");
        let times = [total.first, total.last, total.seconds].map(|seconds| rounded(seconds, 1e3));
        let angles = [total.yaw, total.pitch].map(|angle| angle.mean().map(|degrees| rounded(degrees, 10.0)));
        let name = has_names.then(|| total.name.as_deref().map(name_cell));
        writer.serialize((
            total.person,
            tracks,
            times,
            total.visits.len(),
            angles,
            run.max(&1),
            name.as_slice(),
        ))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
