//! "The same face as before": which of a frame's detections belongs to which track.
//!
//! It knows nothing of pixels or networks. For each frame, [`Tracks::advance`] moves the tracks on, the caller
//! searches, and [`Tracks::associate`] takes what was found.

pub(crate) mod look;
pub(crate) mod palette;
pub(crate) mod settings;
mod smoothing;
#[cfg(test)]
mod tests;
pub(crate) mod track;

use self::settings::TrackSettings;
use self::track::{Sighting, State, Track};
use crate::face::{Face, RESERVED_FACES};
use crate::pose::Pose;

/// How a frame follows on the last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Continuity {
    /// It is the first, or the first of its size.
    Start,
    Cut,
    Continuous,
}

#[derive(Debug)]
pub(crate) struct Tracks {
    pub settings: TrackSettings,
    pub all: Vec<Track>,
    smoothing: f32,
    last_id: u64,
    /// The cost, track and sighting of each possible match.
    matches: Vec<(f32, usize, usize)>,
    is_taken: Vec<bool>,
}

impl Tracks {
    pub fn new(settings: TrackSettings, smoothing: f32) -> Self {
        Self {
            settings,
            all: Vec::with_capacity(RESERVED_FACES),
            smoothing,
            last_id: 0,
            matches: Vec::with_capacity(RESERVED_FACES),
            is_taken: Vec::with_capacity(RESERVED_FACES),
        }
    }

    /// Moves on by `dt` seconds to a frame of this width and height, and ends the tracks that are over.
    pub fn advance(&mut self, dt: f32, [width, height]: [usize; 2]) {
        // A face is not missed between two frames, however far apart they are.
        self.all.retain(|track| !track.is_over(&self.settings));
        self.all.iter_mut().for_each(|track| track.advance(dt));
        self.all.retain(|track| track.path.expected(&self.settings).clipped_bounds(width, height).is_some());
    }

    /// Ends every track. One that `goes_on` is followed further, as a new and unconfirmed one.
    pub fn cut(&mut self, goes_on: impl Fn(&Track) -> bool) {
        self.all.retain(goes_on);
        self.all.iter_mut().for_each(|track| (track.id, track.is_confirmed) = (None, false));
        self.number();
    }

    /// `is_still` says whether the picture has stood still at a place.
    pub fn associate(
        &mut self,
        sightings: &[Sighting],
        continuity: Continuity,
        is_still: impl Fn(&Pose) -> bool,
    ) {
        self.is_taken.clear();
        self.is_taken.resize(sightings.len(), false);
        self.pair(sightings, |sighting| sighting.margin >= 0.0);
        self.start(sightings, continuity);
        self.pair(sightings, |sighting| sighting.margin < 0.0);
        self.follow(is_still);
        self.number();
    }

    /// Gives the `chosen` sightings to the tracks that have none yet, best fit first.
    fn pair(&mut self, sightings: &[Sighting], chosen: impl Fn(&Sighting) -> bool) {
        self.matches.clear();
        for (t, track) in self.all.iter().enumerate().filter(|(_, track)| track.state != State::Detected) {
            for (s, sighting) in sightings.iter().enumerate().filter(|(_, sighting)| chosen(sighting)) {
                let cost = track.cost(sighting, &self.settings);
                let is_free =
                    || sighting.margin >= 0.0 || self.is_clear(&sighting.head, self.settings.clearance);
                self.matches.extend(cost.filter(|_| is_free()).map(|cost| (cost, t, s)));
            }
        }
        self.matches.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for &(_, t, s) in &self.matches {
            // A face that has been out of sight does not turn up within another.
            if self.all[t].misses > 1 && !self.is_clear(&sightings[s].head, 0.5) {
                continue;
            }
            let (track, sighting) = (&mut self.all[t], &sightings[s]);
            if track.state != State::Detected && !std::mem::replace(&mut self.is_taken[s], true) {
                track.detect(sighting, &self.settings, self.smoothing);
                track.weigh(margin_among(sighting, sightings, &self.settings), &self.settings);
            }
        }
    }

    /// Each sure sighting that is left starts a track. Later frames must confirm it, unless a shot begins.
    fn start(&mut self, sightings: &[Sighting], continuity: Continuity) {
        let left = sightings
            .iter()
            .zip(&self.is_taken)
            .filter(|(sighting, is_taken)| !**is_taken && sighting.margin >= 0.0);
        for (sighting, _) in left {
            let (mut track, margin) =
                (Track::new(sighting), margin_among(sighting, sightings, &self.settings));
            track.weigh(margin, &self.settings);
            track.is_confirmed |= match continuity {
                Continuity::Start => margin >= 0.0,
                Continuity::Cut => margin >= self.settings.clear_margin,
                Continuity::Continuous => false,
            };
            self.all.push(track);
        }
    }

    /// The tracks that were not detected go where the swarm found their looks.
    fn follow(&mut self, is_still: impl Fn(&Pose) -> bool) {
        for index in 0..self.all.len() {
            let Track { state: State::Hidden, id: Some(_), look_match: Some(found), .. } = self.all[index]
            else {
                continue;
            };
            let is_plain = found.contrast >= self.settings.least_contrast
                && self.is_clear(&found.pose, self.settings.clearance)
                && !is_still(&found.pose);
            if is_plain || self.settings.is_hiding {
                self.all[index].follow(&found, &self.settings, self.smoothing);
                self.all[index].state = if is_plain { State::Followed } else { State::Hidden };
            }
        }
    }

    /// Takes in a face from a closer search than the tracker's own, as if it were sure.
    pub fn adopt(&mut self, sighting: &Sighting) {
        let Self { all, settings, smoothing, .. } = self;
        let is_there = |track: &&mut Track| track.face(settings).pose.is_same_place(&sighting.face.pose);
        match all.iter_mut().filter(is_there).min_by_key(|track| track.misses) {
            Some(track) if track.state == State::Detected => track.renew(),
            Some(track) => track.detect(sighting, settings, *smoothing),
            None => all.push(Track::new(sighting)),
        }
        self.number();
    }

    /// Whether `pose` is so many of the larger `sizes` from every confirmed track that has been seen in this frame.
    fn is_clear(&self, pose: &Pose, sizes: f32) -> bool {
        let mut seen = self.all.iter().filter(|track| track.is_reported()).map(|track| track.path.last);
        seen.all(|head| head.distance(pose) > sizes * head.size.max(pose.size))
    }

    fn number(&mut self) {
        for track in &mut self.all {
            if track.id.is_none() && (track.is_confirmed || self.settings.is_hiding) {
                self.last_id += 1;
                track.id = Some(self.last_id);
            }
        }
    }

    /// The faces of the confirmed tracks in view if they are to be `reported`, and otherwise those of the rest.
    pub fn faces(&self, reported: bool) -> impl Iterator<Item = Face> + '_ {
        self.all
            .iter()
            .filter(move |track| track.is_reported() == reported)
            .map(|track| track.face(&self.settings))
    }
}

/// A chin, a neck or hair can pass for a face, so within a size of a surer face a sighting counts for less.
fn margin_among(sighting: &Sighting, all: &[Sighting], settings: &TrackSettings) -> f32 {
    let is_beside = |Sighting { face, margin, .. }: &Sighting| {
        *margin > sighting.margin && face.pose.distance(&sighting.face.pose) < face.pose.size
    };
    sighting.margin - if all.iter().any(is_beside) { settings.clear_margin } else { 0.0 }
}
