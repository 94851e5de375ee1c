//! The tracks that the page names: the longest, each with its colour and perhaps its face.

use std::cmp::Reverse;

use faceswarm_media::sink::overlay::track_colour;

use super::summary::{LogSummary, TrackSummary};

/// The most tracks that the table lists, and that the charts draw.
pub(super) const MAX_LISTED: usize = 500;
pub(super) const MAX_DRAWN: usize = 40;

pub(super) struct ListedTrack<'a> {
    pub id: u64,
    pub name: String,
    /// A `data:` address.
    pub thumbnail: Option<String>,
    pub track: &'a TrackSummary,
}

impl ListedTrack<'_> {
    /// A style that gives an element the track's colour in the annotated video.
    pub fn style(&self) -> String {
        format!("color:#{:06x}", track_colour(Some(self.id)))
    }
}

/// Longest first.
pub(super) fn listed(summary: &LogSummary) -> Vec<ListedTrack<'_>> {
    let mut ranked: Vec<_> = summary.tracks.iter().collect();
    ranked.sort_unstable_by_key(|&(key, track)| {
        (Reverse(((track.seconds * 1e3).round() as u64, track.frames)), key)
    });
    let list = |(&(run, id), track)| ListedTrack {
        id,
        name: if summary.runs > 1 { format!("{run}/{id}") } else { id.to_string() },
        thumbnail: None,
        track,
    };
    ranked.into_iter().take(MAX_LISTED).map(list).collect()
}

/// The longest of the listed tracks, in the order that they came into view.
pub(super) fn drawn<'a>(listed: &'a [ListedTrack<'a>]) -> Vec<&'a ListedTrack<'a>> {
    let mut drawn: Vec<_> = listed.iter().take(MAX_DRAWN).collect();
    drawn.sort_by(|one, other| one.track.first.total_cmp(&other.track.first));
    drawn
}
