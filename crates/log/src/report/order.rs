//! Logs whose frames are out of order, as after a row was added at the end or a spreadsheet sorted them.

use anyhow::{Result, ensure};

use crate::Record;

#[derive(Debug, thiserror::Error)]
#[error(
    "frame {later} comes after frame {earlier}; a log in a pipe must be in order, so save it as a file and name that"
)]
pub(super) struct OutOfOrder {
    earlier: u64,
    later: u64,
}

/// The records as they come, up to an [`OutOfOrder`].
pub(super) fn checked(records: impl Iterator<Item = Result<Record>>) -> impl Iterator<Item = Result<Record>> {
    let mut earlier = 0;
    records.map(move |record| {
        match &record {
            Ok(Record::Run(_)) => earlier = 0,
            Ok(Record::Frame(frame)) => {
                ensure!(frame.frame >= earlier, OutOfOrder { earlier, later: frame.frame });
                earlier = frame.frame;
            }
            _ => {}
        }
        record
    })
}

/// Each run's records in the order of its frames, with the parts of one frame joined.
pub(super) fn sorted(records: impl Iterator<Item = Result<Record>>) -> Result<Vec<Record>> {
    let (mut run, mut number) = (0u64, 0);
    let mut place = |record: &Record| {
        match record {
            Record::Run(_) => (run, number) = (run + 1, 0),
            Record::Frame(frame) => number = frame.frame,
            Record::End(_) => number = u64::MAX,
            _ => {}
        }
        (run, number, matches!(record, Record::Gap(_)))
    };
    let mut placed =
        records.map(|record| record.map(|record| (place(&record), record))).collect::<Result<Vec<_>>>()?;
    placed.sort_by_key(|(place, _)| *place);
    placed.dedup_by(|(_, later), (_, earlier)| match (earlier, later) {
        (Record::Frame(earlier), Record::Frame(later)) if earlier.frame == later.frame => {
            earlier.faces.append(&mut later.faces);
            true
        }
        _ => false,
    });
    Ok(placed.into_iter().map(|(_, record)| record).collect())
}
