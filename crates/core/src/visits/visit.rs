//! Someone's stay in view, over one or more tracks.

use crate::pose::Pose;

/// A track must last this many seconds to be a visit, since most false ones are briefer.
const LEAST_STAY: f64 = 0.25;
/// How far a face may turn up from where it vanished, in face sizes: at once, and for each second
/// unseen on top of its own speed.
const REACH: f32 = 2.0;
const REACH_PER_SECOND: f32 = 1.0;
const MAX_SIZE_RATIO: f32 = 1.8;
/// Seconds over which its speed is averaged.
const SPEED_MEMORY: f32 = 0.2;
/// A face that has been this many sizes from where it was first seen is no poster.
const MOVEMENT: f32 = 0.1;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Visit {
    /// Its first track, which names it.
    pub id: u64,
    /// Its latest track.
    pub track: u64,
    pub person: Option<u64>,
    /// Seconds watched since the first frame.
    pub first_seen: f64,
    pub last_seen: f64,
    /// When it was last seen with its person.
    last_known: f64,
    pub place: Pose,
    first_place: Pose,
    pub has_moved: bool,
    /// In pixels a second.
    speed: f32,
    /// The source has had a gap since it was seen, in which they may have gone anywhere.
    pub(super) is_place_stale: bool,
}

impl Visit {
    /// One sighting.
    pub(super) fn new(track: u64, person: Option<u64>, place: Pose, now: f64) -> Self {
        Self {
            id: track,
            track,
            person,
            first_seen: now,
            last_seen: now,
            last_known: now,
            place,
            first_place: place,
            has_moved: false,
            speed: 0.0,
            is_place_stale: false,
        }
    }

    pub(super) fn go_on_as(&mut self, later: &Self) {
        let seconds = (later.last_seen - self.last_seen) as f32;
        let speed =
            (self.speed * SPEED_MEMORY + self.place.distance(&later.place)) / (SPEED_MEMORY + seconds.abs());
        *self = Self {
            id: self.id,
            first_seen: self.first_seen,
            person: later.person.or(self.person),
            last_known: if later.person.is_some() { later.last_seen } else { self.last_known },
            first_place: self.first_place,
            has_moved: self.has_moved || self.first_place.separation(&later.place) > MOVEMENT,
            speed,
            ..*later
        };
    }

    /// A track that only its place joined to this visit may prove to be someone else. The visit then ends where it was last sure.
    pub(super) fn disown(&mut self, seen: &Self) {
        if self.track == seen.track
            && self.id != seen.track
            && self.person.zip(seen.person).is_some_and(|(own, other)| own != other)
        {
            (self.track, self.last_seen) = (self.id, self.last_known);
        }
    }

    /// Those in the very first frame were there before it.
    pub(super) fn has_stayed(&self) -> bool {
        self.last_seen - self.first_seen >= LEAST_STAY || self.first_seen == 0.0
    }

    /// How many face sizes `newcomer` is from where this visitor vanished, if it can be them.
    pub(super) fn distance_to(&self, newcomer: &Self) -> Option<f32> {
        if self.last_seen >= newcomer.first_seen {
            return None;
        }
        if let Some((one, other)) = self.person.zip(newcomer.person) {
            return (one == other).then_some(0.0);
        }
        let (old, new) = (self.place, newcomer.place);
        let (smaller, larger) = (old.size.min(new.size), old.size.max(new.size));
        let distance = old.distance(&new) / larger;
        let reach =
            REACH + (REACH_PER_SECOND + self.speed / larger) * (newcomer.last_seen - self.last_seen) as f32;
        (self.is_place_stale || distance <= reach && larger <= MAX_SIZE_RATIO * smaller).then_some(distance)
    }
}
