//! Whom the crop shows.

use faceswarm_core::Face;

use super::composition::Group;
use crate::presence::{Presence, Visit};

/// Seconds for which the place of a lost face is held.
const HOLD: f64 = 3.0;
/// Seconds that someone must stay to be more than a passer-by.
const SETTLING: f64 = 1.5;
/// Whoever is found in a shot's first second was there when it began.
const OPENING: f64 = 1.0;
/// Another face takes the main one's place by being this much more prominent for this many seconds.
const TAKEOVER_RATIO: f64 = 1.5;
const TAKEOVER_SECONDS: f64 = 5.0;
/// The room, in face sizes, that the widest crop must have to spare for a face to join a group, and to stay in it.
const ROOM_TO_JOIN: f64 = 0.6;
const ROOM_TO_STAY: f64 = 0.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Who {
    Main,
    All,
    Person(u64),
}

/// The choice through one shot.
pub(super) struct Subject {
    who: Who,
    picture: [f64; 2],
    widest: [f64; 2],
    presence: Presence,
    /// The visits shown, the main one first.
    shown: Vec<u64>,
    seconds_outranked: f64,
}

impl Subject {
    pub fn new(who: Who, picture: [f64; 2], widest: [f64; 2]) -> Self {
        let presence = Presence::new(HOLD, false);
        Self { who, picture, widest, presence, shown: Vec::new(), seconds_outranked: 0.0 }
    }

    /// The faces to show in a frame that comes `seconds` after the last.
    pub fn update<'a>(
        &mut self,
        seconds: f64,
        faces: impl Iterator<Item = (&'a Face, Option<u64>)>,
    ) -> Option<Group> {
        self.presence.update(seconds, faces);
        let main = match self.who {
            Who::Main | Who::All => self.main_visit(seconds),
            Who::Person(person) => {
                let theirs = self.presence.visits().iter().filter(|visit| visit.person == Some(person));
                theirs.max_by(|one, other| one.last_seen.total_cmp(&other.last_seen)).copied()
            }
        };
        let shown_before = std::mem::take(&mut self.shown);
        let main = main?;
        let (mut group, mut shown) = (Group::of(main.place), vec![main.id]);
        for visit in self.settled().filter(|visit| self.who == Who::All && visit.id != main.id) {
            // Between two faces that are too far apart, a narrow crop would show neither.
            let room = if shown_before.contains(&visit.id) { ROOM_TO_STAY } else { ROOM_TO_JOIN };
            let larger = group.with(visit.place);
            if (0..2).all(|axis| {
                self.widest[axis] >= self.picture[axis].min(larger.span(axis) + room * larger.face_size) - 1.0
            }) {
                group = larger;
                shown.push(visit.id);
            }
        }
        self.shown = shown;
        Some(group)
    }

    fn main_visit(&mut self, seconds: f64) -> Option<Visit> {
        let present =
            self.presence.visits().iter().find(|visit| self.shown.first() == Some(&visit.id)).copied();
        let in_view = self.settled().filter(|visit| self.presence.is_in_view(visit));
        let best =
            in_view.max_by(|one, other| self.prominence(one).total_cmp(&self.prominence(other))).copied();
        let is_outranked = present.zip(best).is_some_and(|(present, best)| {
            self.prominence(&best) > TAKEOVER_RATIO * self.prominence(&present)
        });
        self.seconds_outranked = if is_outranked { self.seconds_outranked + seconds } else { 0.0 };
        present.filter(|_| self.seconds_outranked < TAKEOVER_SECONDS).or(best)
    }

    fn settled(&self) -> impl Iterator<Item = &Visit> {
        let has_settled =
            |visit: &&Visit| visit.first_seen < OPENING || visit.last_seen - visit.first_seen >= SETTLING;
        self.presence.visits().iter().filter(has_settled)
    }

    /// Its size, and a quarter less at the picture's sides.
    fn prominence(&self, visit: &Visit) -> f64 {
        f64::from(visit.place.size) * (1.0 - 0.5 * (f64::from(visit.place.cx) / self.picture[0] - 0.5).abs())
    }
}
