//! From tracks, which break whenever a face is hidden for long, to visits, which do not.

#[cfg(test)]
mod tests;
mod visit;

pub(crate) use self::visit::Visit;
use crate::clock::Clock;
use crate::error::Error;
use crate::face::Face;

/// The most seconds that an arrival waits to learn its person.
const IDENTITY_WAIT: f64 = 1.5;
/// Less than any time between frames.
const INSTANT: f64 = 1e-7;

/// A change in who is in view. A visit is named by the `id` of its first track.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(tag = "type", rename_all = "lowercase"))]
#[allow(missing_docs)]
pub enum Event {
    /// It comes before the first arrival in an empty scene.
    Occupied,
    Arrive {
        id: u64,
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        person: Option<u64>,
    },
    /// After so many seconds from the first sighting to the last.
    Leave {
        id: u64,
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        person: Option<u64>,
        seconds: f64,
    },
    /// It follows the last departure.
    Vacant,
}

/// Tells who arrives and leaves. A visit goes on while its face is hidden or turns up as another track.
#[derive(Debug)]
pub struct Visits {
    leave_after: f64,
    expects_persons: bool,
    timer: Clock,
    /// Seconds for which the scene has been watched.
    clock: f64,
    /// Those that have arrived and not left.
    pub(crate) visits: Vec<Visit>,
    /// Tracks that are not yet known to be an arrival or a return.
    newcomers: Vec<Visit>,
}

impl Default for Visits {
    /// With the usual absence, and for faces without persons.
    fn default() -> Self {
        let (timer, visits, newcomers) = Default::default();
        Self {
            leave_after: Self::LEAVE_AFTER.into(),
            expects_persons: false,
            timer,
            clock: 0.0,
            visits,
            newcomers,
        }
    }
}

impl Visits {
    /// The usual seconds of absence that end a visit.
    pub const LEAVE_AFTER: f32 = 3.0;

    /// If it `expects_persons`, an arrival waits up to 1.5 s for its face's `person`.
    /// Fails unless `leave_after` is from 0 to 86,400 seconds.
    pub fn new(leave_after: f32, expects_persons: bool) -> Result<Self, Error> {
        Error::check_ranges([("leave_after", Some(leave_after), 0.0..=86_400.0, "from 0 to 86400 seconds")])?;
        Ok(Self { leave_after: leave_after.into(), expects_persons, ..Self::default() })
    }

    pub(crate) fn is_in_view(&self, visit: &Visit) -> bool {
        visit.last_seen == self.clock
    }

    /// Call it before the first frame after the source has stalled. Nobody leaves in a gap.
    pub fn note_gap(&mut self) {
        self.timer.note_gap();
        // The frames on either side must not count as one moment.
        self.clock += INSTANT;
        self.visits.iter_mut().for_each(|visit| visit.is_place_stale = true);
    }

    /// The events of the next frame, given a tracker's `faces`. `time` is in seconds from any fixed moment.
    pub fn update(&mut self, faces: &[Face], time: f64) -> Vec<Event> {
        self.update_awaiting(faces, time, |_| false)
    }

    /// The same, but an arrival also waits, no longer than for its person, while its track `lacks_name`.
    #[doc(hidden)]
    pub fn update_awaiting(
        &mut self,
        faces: &[Face],
        time: f64,
        lacks_name: impl Fn(u64) -> bool,
    ) -> Vec<Event> {
        let seconds = self.timer.step_to(time);
        self.advance_awaiting(faces, seconds, lacks_name)
    }

    /// The id, the latest track and the person of each visit, and of each track that may yet be one.
    #[doc(hidden)]
    pub fn tracks(&self) -> impl Iterator<Item = (u64, u64, Option<u64>)> {
        self.visits.iter().chain(&self.newcomers).map(|visit| (visit.id, visit.track, visit.person))
    }

    pub(crate) fn advance(&mut self, faces: &[Face], seconds: f64) -> Vec<Event> {
        self.advance_awaiting(faces, seconds, |_| false)
    }

    fn advance_awaiting(
        &mut self,
        faces: &[Face],
        seconds: f64,
        lacks_name: impl Fn(u64) -> bool,
    ) -> Vec<Event> {
        self.clock += seconds;
        faces.iter().for_each(|face| self.see(face));

        let Self { clock, expects_persons, leave_after, .. } = *self;
        let mut events = Vec::new();
        let is_ready = |newcomer: &Visit| {
            let is_awaited = expects_persons && newcomer.person.is_none() || lacks_name(newcomer.track);
            !is_awaited || clock - newcomer.first_seen >= IDENTITY_WAIT
        };
        self.settle_newcomers(&mut events, is_ready);
        let newcomers = &self.newcomers;
        let has_left = |visit: &mut Visit| {
            let may_be_back = |newcomer: &Visit| {
                let away = newcomer.first_seen - visit.last_seen;
                away > 0.0 && away <= leave_after && !is_ready(newcomer)
            };
            clock - visit.last_seen >= (leave_after - INSTANT).max(INSTANT)
                && !newcomers.iter().any(may_be_back)
        };
        let gone: Vec<_> = self.visits.extract_if(.., has_left).collect();
        self.report_leaving(&gone, &mut events);
        self.newcomers.retain(|newcomer| clock - newcomer.last_seen <= IDENTITY_WAIT);
        events
    }

    /// Everyone leaves when the video ends.
    pub fn finish(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.settle_newcomers(&mut events, |_| true);
        let everyone = std::mem::take(&mut self.visits);
        self.report_leaving(&everyone, &mut events);
        events
    }

    fn see(&mut self, face: &Face) {
        let Some(track) = face.id.filter(|_| face.pose.is_a_place()) else { return };
        let seen = Visit::new(track, face.person, face.pose, self.clock);
        // Once its face has gone on as another track, this one may linger faintly on whatever is there.
        if !face.is_sure() && self.visits.iter().any(|visit| visit.id == track && visit.track != track) {
            return;
        }
        self.visits.iter_mut().for_each(|visit| visit.disown(&seen));
        match self.visits.iter_mut().chain(&mut self.newcomers).find(|visit| visit.track == track) {
            Some(visit) => visit.go_on_as(&seen),
            None => self.newcomers.push(seen),
        }
    }

    fn settle_newcomers(&mut self, events: &mut Vec<Event>, is_ready: impl Fn(&Visit) -> bool) {
        let mut newcomers = std::mem::take(&mut self.newcomers);
        newcomers.retain(|newcomer| !(is_ready(newcomer) && self.settle(newcomer, events)));
        self.newcomers = newcomers;
    }

    /// A newcomer continues the nearest visit that it can, or else arrives. False if it is too early to say.
    fn settle(&mut self, newcomer: &Visit, events: &mut Vec<Event>) -> bool {
        let candidates =
            self.visits.iter_mut().filter_map(|visit| Some((visit.distance_to(newcomer)?, visit)));
        if let Some((_, visit)) = candidates.min_by(|one, other| one.0.total_cmp(&other.0)) {
            visit.go_on_as(newcomer);
        } else if !newcomer.has_stayed() {
            return false;
        } else if let Some(visit) = self.visits.iter_mut().find(|visit| visit.id == newcomer.id) {
            // Its first track is back, so the one that took its place is someone else, and will arrive in turn.
            visit.go_on_as(newcomer);
        } else {
            events.extend(self.visits.is_empty().then_some(Event::Occupied));
            events.push(Event::Arrive { id: newcomer.id, person: newcomer.person });
            self.visits.push(*newcomer);
        }
        true
    }

    fn report_leaving(&self, gone: &[Visit], events: &mut Vec<Event>) {
        events.extend(gone.iter().map(|&Visit { id, person, first_seen, last_seen, .. }| Event::Leave {
            id,
            person,
            seconds: ((last_seen - first_seen) * 1e6).round() / 1e6,
        }));
        events.extend((!gone.is_empty() && self.visits.is_empty()).then_some(Event::Vacant));
    }
}
