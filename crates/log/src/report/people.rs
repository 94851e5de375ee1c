//! Tracks gathered by name, or else by person. A track that has neither stands alone.

use std::collections::BTreeMap;

use super::summary::LogSummary;
use super::track::TrackSummary;

pub(super) struct Someone {
    /// Counted from 1 where several logs were joined. Each of them numbers its people afresh.
    pub run: u64,
    /// Their tracks' ids, lowest first.
    pub ids: Vec<u64>,
    /// Of all those tracks.
    pub total: TrackSummary,
}

impl Someone {
    /// Their person's number, or else their track's.
    pub fn number(&self) -> u64 {
        self.total.person.unwrap_or(self.ids[0])
    }
}

/// In the order that they came into view.
pub(super) fn gathered(summary: &LogSummary) -> Vec<Someone> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (&(run, id), track) in &summary.tracks {
        groups.entry((run, track.name.as_ref().ok_or(track.person.ok_or(id)))).or_default().push((id, track));
    }
    let gather = |((run, _), mut tracks): ((u64, _), Vec<(u64, &TrackSummary)>)| {
        tracks.sort_unstable_by_key(|&(id, _)| id);
        let (ids, tracks): (Vec<_>, Vec<_>) = tracks.into_iter().unzip();
        Someone { run, ids, total: TrackSummary::joined(&tracks) }
    };
    let mut everyone: Vec<_> = groups.into_iter().map(gather).collect();
    everyone.sort_by(|one, other| one.total.first.total_cmp(&other.total.first));
    everyone
}
