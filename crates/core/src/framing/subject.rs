//! Whom the crop shows.

use super::composition::Group;
use super::settings::Who;
use crate::face::Face;
use crate::pose::Pose;
use crate::visits::{Visit, Visits};

/// Seconds that someone must stay to be more than a passer-by.
const SETTLING: f64 = 1.5;
/// Whoever is found in a shot's first second was there when it began.
const OPENING: f64 = 1.0;
/// Another face takes the main one's place by being this much more prominent for this many seconds.
const TAKEOVER_RATIO: f64 = 1.5;
const TAKEOVER_SECONDS: f64 = 5.0;
/// A face that has not moved for so long is a picture, and gives way at once to one that does.
const STILL_SECONDS: f64 = 10.0;
/// How many of its sizes a face may be from the place that was pointed at.
const POINTING_REACH: f32 = 1.5;
/// The room, in face sizes, that the widest crop must have to spare for a face to join a group, and to stay in it.
const ROOM_TO_JOIN: f64 = 0.6;
const ROOM_TO_STAY: f64 = 0.0;

/// Whom the user has asked for, which outlasts a shot.
#[derive(Debug, Default)]
pub(super) struct Choice {
    pub track: Option<u64>,
    pub person: Option<u64>,
    /// Where whoever was pointed at was last seen.
    place: Option<Pose>,
}

/// The choice through one shot. The place of a lost face is held until its visit ends.
#[derive(Debug)]
pub(super) struct Subject {
    who: Who,
    picture: [f64; 2],
    widest: [f64; 2],
    visits: Visits,
    /// The visits shown, the main one first.
    shown: Vec<u64>,
    pub main_track: Option<u64>,
    seconds_outranked: f64,
}

impl Subject {
    pub fn new(who: Who, picture: [f64; 2], widest: [f64; 2]) -> Self {
        let (visits, shown) = Default::default();
        Self { who, picture, widest, visits, shown, main_track: None, seconds_outranked: 0.0 }
    }

    /// The faces to show in the frame at `time`, which comes `seconds` after the last.
    pub fn update(&mut self, faces: &[Face], time: f64, seconds: f64, choice: &mut Choice) -> Option<Group> {
        self.visits.advance(faces, seconds);
        let main = match self.who {
            Who::Main | Who::All => self.main_visit(seconds),
            Who::Chosen => self.chosen_visit(choice),
            Who::At { time: start, .. } if time < start => None,
            Who::At { x: cx, y: cy, .. } => {
                self.visit_at(choice.place.get_or_insert(Pose { cx, cy, ..Pose::default() }))
            }
        };
        self.main_track = main.map(|visit| visit.track);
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

    fn present(&self) -> Option<Visit> {
        self.visits.visits.iter().find(|visit| self.shown.first() == Some(&visit.id)).copied()
    }

    fn main_visit(&mut self, seconds: f64) -> Option<Visit> {
        let in_view = self.settled().filter(|visit| self.visits.is_in_view(visit));
        let by_rank = |one: &&Visit, other: &&Visit| {
            one.has_moved.cmp(&other.has_moved).then(self.prominence(one).total_cmp(&self.prominence(other)))
        };
        let (present, best) = (self.present(), in_view.max_by(by_rank).copied());
        let Some((present, best)) = present.zip(best) else {
            self.seconds_outranked = 0.0;
            return present.or(best);
        };
        let is_livelier = best.has_moved && !present.has_moved;
        let is_larger = self.prominence(&best) > TAKEOVER_RATIO * self.prominence(&present);
        let is_outranked = is_livelier || is_larger && best.has_moved == present.has_moved;
        self.seconds_outranked = if is_outranked { self.seconds_outranked + seconds } else { 0.0 };
        let is_picture = is_livelier && present.last_seen - present.first_seen >= STILL_SECONDS;
        Some(if is_picture || self.seconds_outranked >= TAKEOVER_SECONDS { best } else { present })
    }

    fn chosen_visit(&self, choice: &mut Choice) -> Option<Visit> {
        let visits = || self.visits.visits.iter();
        let theirs = visits().filter(|visit| visit.person.is_some() && visit.person == choice.person);
        let visit = visits()
            .find(|visit| choice.track == Some(visit.track))
            .or(theirs.max_by(|one, other| one.last_seen.total_cmp(&other.last_seen)))
            // With no persons to go by, a new track near a lost one is taken for the same face.
            .or(visits().find(|visit| choice.track == Some(visit.id) && visit.person.is_none()))?;
        choice.person = visit.person;
        Some(*visit)
    }

    fn visit_at(&self, place: &mut Pose) -> Option<Visit> {
        let distance = |visit: &Visit| visit.place.distance(place) / visit.place.size;
        let near = self
            .visits
            .visits
            .iter()
            .filter(|visit| self.visits.is_in_view(visit) && distance(visit) <= POINTING_REACH);
        let visit = self
            .present()
            .or(near.min_by(|one, other| distance(one).total_cmp(&distance(other))).copied())?;
        *place = visit.place;
        Some(visit)
    }

    fn settled(&self) -> impl Iterator<Item = &Visit> {
        let has_settled =
            |visit: &&Visit| visit.first_seen < OPENING || visit.last_seen - visit.first_seen >= SETTLING;
        self.visits.visits.iter().filter(has_settled)
    }

    /// Its size, and a quarter less at the picture's sides.
    fn prominence(&self, visit: &Visit) -> f64 {
        f64::from(visit.place.size) * (1.0 - 0.5 * (f64::from(visit.place.cx) / self.picture[0] - 0.5).abs())
    }
}
