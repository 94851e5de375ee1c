//! From tracks, which break whenever a face is hidden for long, to visits, which do not.
//! `run --events` reports them, and `follow` chooses among them.

#[cfg(test)]
mod tests;
mod visit;

use faceswarm_core::Face;
use faceswarm_log::{Event, logged_time};
pub(crate) use visit::Visit;

/// The most seconds that an arrival waits to learn its person.
const IDENTITY_WAIT: f64 = 1.5;
/// The least score of a track that comes back to a visit which another has continued. Once its face has
/// gone elsewhere, a track may linger faintly on whatever is there.
const SURE_SCORE: f32 = 0.5;
/// Less than any time between frames.
const INSTANT: f64 = 1e-7;

pub(crate) struct Presence {
    leave_after: f64,
    expects_persons: bool,
    /// Seconds for which the scene has been watched. It stands still through a source's gaps.
    clock: f64,
    /// Those that have arrived and not left.
    visits: Vec<Visit>,
    /// Tracks that are not yet known to be an arrival or a return.
    newcomers: Vec<Visit>,
}

impl Presence {
    pub fn new(leave_after: f64, expects_persons: bool) -> Self {
        Self { leave_after, expects_persons, clock: 0.0, visits: Vec::new(), newcomers: Vec::new() }
    }

    pub fn visits(&self) -> &[Visit] {
        &self.visits
    }

    pub fn is_in_view(&self, visit: &Visit) -> bool {
        visit.last_seen == self.clock
    }

    /// Call it before the first frame that follows a gap.
    pub fn note_gap(&mut self) {
        // The frames on either side must not count as one moment.
        self.clock += INSTANT;
        self.visits.iter_mut().for_each(|visit| visit.is_place_stale = true);
    }

    /// The events of a frame that comes `seconds` after the last.
    pub fn update<'a>(
        &mut self,
        seconds: f64,
        faces: impl Iterator<Item = (&'a Face, Option<u64>)>,
    ) -> Vec<Event> {
        self.clock += seconds;
        faces.for_each(|(face, person)| self.see(face, person));

        let Self { clock, expects_persons, leave_after, .. } = *self;
        let mut events = Vec::new();
        let is_ready = |newcomer: &Visit| {
            !expects_persons || newcomer.person.is_some() || clock - newcomer.first_seen >= IDENTITY_WAIT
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

    /// Everyone leaves when the run ends.
    pub fn finish(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.settle_newcomers(&mut events, |_| true);
        let everyone = std::mem::take(&mut self.visits);
        self.report_leaving(&everyone, &mut events);
        events
    }

    fn see(&mut self, face: &Face, person: Option<u64>) {
        let Some(track) = face.id else { return };
        let seen = Visit::new(track, person, face.pose, self.clock);
        if face.score < SURE_SCORE
            && self.visits.iter().any(|visit| visit.id == track && visit.track != track)
        {
            return;
        }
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
            seconds: logged_time(last_seen - first_seen),
        }));
        events.extend((!gone.is_empty() && self.visits.is_empty()).then_some(Event::Vacant));
    }
}
