//! What the report keeps of one track, or of all the tracks of one person.

use super::angles::CircularMean;
use super::statistics::MeanAndMax;

#[derive(Debug, Default)]
pub(super) struct TrackSummary {
    /// The last of each that the log gives it.
    pub person: Option<u64>,
    pub name: Option<String>,
    pub first: f64,
    pub last: f64,
    /// The numbers of its first and last frame.
    pub frame_numbers: [u64; 2],
    /// Time in view.
    pub seconds: f64,
    pub frames: u64,
    pub size: MeanAndMax,
    pub score: MeanAndMax,
    pub yaw: MeanAndMax,
    pub pitch: MeanAndMax,
    /// The slices that it was seen in, in order.
    pub slices: Vec<TrackSlice>,
    /// In order.
    pub visits: Vec<Visit>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct TrackSlice {
    pub slice: usize,
    /// In the order of [`Angle::ALL`](super::angles::Angle::ALL).
    pub angles: [CircularMean; 3],
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Visit {
    pub first: f64,
    pub last: f64,
    /// Time in view.
    pub seconds: f64,
    /// Its start again, on a clock that stands still through the source's gaps.
    pub from: f64,
    /// A sighting up to this time on that clock would still belong to it.
    pub open_until: f64,
}

impl TrackSummary {
    pub fn joined(tracks: &[&Self]) -> Self {
        let mut total = Self {
            name: tracks.first().and_then(|track| track.name.clone()),
            first: f64::MAX,
            ..Self::default()
        };
        for track in tracks {
            (total.person, total.first, total.last) =
                (track.person, total.first.min(track.first), total.last.max(track.last));
            total.seconds += track.seconds;
            total.frames += track.frames;
            total.size.merge(track.size);
            total.score.merge(track.score);
            total.yaw.merge(track.yaw);
            total.pitch.merge(track.pitch);
        }
        let mut slices: Vec<_> = tracks.iter().flat_map(|track| &track.slices).collect();
        slices.sort_by_key(|seen| seen.slice);
        slices.into_iter().for_each(|seen| total.add_slice(*seen));
        let mut visits: Vec<_> = tracks.iter().flat_map(|track| &track.visits).collect();
        visits.sort_by(|one, other| one.from.total_cmp(&other.from));
        visits.into_iter().for_each(|visit| total.add_visit(*visit));
        total
    }

    pub fn add_slice(&mut self, seen: TrackSlice) {
        match self.slices.last_mut().filter(|last| last.slice == seen.slice) {
            Some(last) => last.angles.iter_mut().zip(seen.angles).for_each(|(mean, other)| mean.merge(other)),
            None => self.slices.push(seen),
        }
    }

    pub fn add_visit(&mut self, visit: Visit) {
        match self.visits.last_mut().filter(|last| visit.from <= last.open_until) {
            Some(last) => {
                (last.last, last.open_until) =
                    (last.last.max(visit.last), last.open_until.max(visit.open_until));
                last.seconds += visit.seconds;
            }
            None => self.visits.push(visit),
        }
    }

    pub fn coarsen(&mut self, halvings: u32) {
        for seen in std::mem::take(&mut self.slices) {
            self.add_slice(TrackSlice { slice: seen.slice >> halvings, ..seen });
        }
    }
}
