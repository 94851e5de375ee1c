//! One face over time: how it moves, how it looks, and whether it is confirmed, hidden or gone.

use super::look::Look;
use super::palette::Palette;
use super::settings::TrackSettings;
use super::smoothing::Smoother;
use crate::face::Face;
use crate::pose::Pose;

/// The share of the way that the look of a track's face moves towards each sure detection's.
const FACE_ADAPTATION: f32 = 0.1;
/// Out of sight, a head's place is covered for so many seconds, or if it is confirmed for so many. During the first
/// it grows by `BLIND_GROWTH` sizes a second.
const BLIND_SECONDS: [f32; 2] = [0.4, 1.0];
const BLIND_GROWTH: f32 = 0.8;

/// A face that a search found in this frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sighting {
    pub face: Face,
    /// Its log odds less the threshold's. From 0 it is sure, and below that faint.
    pub margin: f32,
    /// The square on its head, and the look there.
    pub head: Pose,
    pub look: Look,
}

/// A face that turns aside moves round its head, whose middle stays where it is.
pub(crate) fn head_of(face: &Face, settings: &TrackSettings) -> Pose {
    let [cx, cy] =
        face.pose.to_picture([-settings.head_radius * libm::sinf(face.yaw.unwrap_or(0.0).to_radians()), 0.0]);
    Pose { cx, cy, ..face.pose }
}

/// The place in this frame that looks most like a head.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LookMatch {
    pub pose: Pose,
    pub look: Look,
    pub correlation: f32,
    pub contrast: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum State {
    Detected,
    Followed,
    Hidden,
}

/// Where a head was last seen and how it was moving. Unseen, it goes on and slows down.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Path {
    pub last: Pose,
    /// Pixels a second.
    velocity: Option<[f32; 2]>,
    /// Seconds since.
    pub unseen: f32,
}

impl Path {
    pub fn at(pose: Pose) -> Self {
        Self { last: pose, velocity: None, unseen: 0.0 }
    }

    pub fn expected(&self, &TrackSettings { coast_seconds, .. }: &TrackSettings) -> Pose {
        let [vx, vy] = self.velocity.unwrap_or_default();
        let time = coast_seconds * self.unseen / (coast_seconds + self.unseen);
        Pose { cx: self.last.cx + vx * time, cy: self.last.cy + vy * time, ..self.last }
    }

    pub fn move_to(&mut self, pose: Pose, settings: &TrackSettings) {
        if self.unseen > 0.0 {
            let new = [pose.cx - self.last.cx, pose.cy - self.last.cy].map(|step| step / self.unseen);
            let old = self.velocity.unwrap_or(new);
            self.velocity = Some([0, 1].map(|axis| old[axis] + settings.response * (new[axis] - old[axis])));
        }
        (self.last, self.unseen) = (pose, 0.0);
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Track {
    pub id: Option<u64>,
    pub is_confirmed: bool,
    pub state: State,
    /// Of the head, and pixels from there to the face when that was last detected.
    pub path: Path,
    offset: [f32; 2],
    /// Of the head lately, whichever way it is turned.
    pub look: Look,
    pub palette: Palette,
    /// What the swarm found in this frame.
    pub look_match: Option<LookMatch>,
    /// Frames since it was detected.
    pub misses: u32,
    /// Of the face in its sure detections.
    face_look: Look,
    evidence: f32,
    /// Seconds since a sure detection, and seconds with them.
    unsure_seconds: f32,
    sure_seconds: f32,
    smoother: Smoother,
}

impl Track {
    pub fn new(&Sighting { face, head, look, .. }: &Sighting) -> Self {
        Self {
            id: None,
            is_confirmed: false,
            state: State::Detected,
            path: Path::at(head),
            offset: [face.pose.cx - head.cx, face.pose.cy - head.cy],
            look,
            palette: Palette::of(&look),
            look_match: None,
            misses: 0,
            face_look: look,
            evidence: 0.0,
            unsure_seconds: 0.0,
            sure_seconds: 0.0,
            smoother: Smoother::new(face),
        }
    }

    pub fn advance(&mut self, dt: f32) {
        self.path.unseen += dt;
        self.unsure_seconds += dt;
        (self.state, self.look_match, self.misses) = (State::Hidden, None, self.misses.saturating_add(1));
    }

    /// How far from its path the face may be by now, in sizes.
    pub fn reach(&self, settings: &TrackSettings) -> f32 {
        settings.reach + settings.reach_per_second * self.path.unseen
    }

    /// Where the swarm found its look, or else where its motion leads.
    pub fn likeliest(&self, settings: &TrackSettings) -> Pose {
        self.look_match.map_or_else(|| self.path.expected(settings), |found| found.pose)
    }

    /// The same for its face.
    pub fn likeliest_face(&self, settings: &TrackSettings) -> Pose {
        let (head, [right, down]) =
            (self.likeliest(settings), self.offset.map(|pixels| pixels / self.misses as f32));
        Pose { cx: head.cx + right, cy: head.cy + down, ..head }
    }

    /// How badly `sighting` fits, unless it cannot be this face at all.
    pub(super) fn cost(&self, sighting: &Sighting, settings: &TrackSettings) -> Option<f32> {
        let (pose, likeliest) = (&sighting.head, self.likeliest(settings));
        let may_be_faint = || {
            self.id.is_some()
                && likeliest.separation(pose) < settings.faint_reach
                && self.look.correlation(&sighting.look) >= settings.least_correlation
        };
        if sighting.margin < 0.0 && !may_be_faint() {
            return None;
        }
        let separation = likeliest.separation(pose).min(self.path.expected(settings).separation(pose));
        let off = Some(separation / self.reach(settings)).filter(|off| *off < 1.0)?;
        let unlike = settings.look_weight * (1.0 - self.face_look.correlation(&sighting.look));
        // A track that is in view, and so has less reach, comes before one that is hidden or unconfirmed.
        let rank = separation / settings.reach + unlike + f32::from(!self.is_confirmed);
        (off + unlike < 1.0).then_some(rank)
    }

    pub(super) fn detect(&mut self, sighting: &Sighting, settings: &TrackSettings, smoothing: f32) {
        let Sighting { face, margin, head, ref look } = *sighting;
        // A profile says little of the head's size and outline, or of whose it is.
        let frontal = (1.0 - face.yaw.unwrap_or(0.0).abs() / settings.profile_yaw).max(0.0);
        if margin >= 0.0 {
            self.sure_seconds += self.unsure_seconds / self.misses.max(1) as f32;
            self.unsure_seconds = 0.0;
            self.face_look.move_towards(look, frontal * FACE_ADAPTATION);
            self.palette.learn(look, frontal * settings.palette_rate);
        }
        self.smoother.update(face, self.path.unseen, smoothing);
        let size =
            self.path.last.size + frontal.max(0.1) * settings.size_rate * (head.size - self.path.last.size);
        self.see(Pose { size, ..head }, look, settings);
        self.offset = [face.pose.cx - head.cx, face.pose.cy - head.cy];
        (self.state, self.misses) = (State::Detected, 0);
    }

    pub fn follow(&mut self, found: &LookMatch, settings: &TrackSettings, smoothing: f32) {
        self.smoother.follow(found.pose, self.path.unseen, smoothing);
        self.see(found.pose, &found.look, settings);
        self.state = State::Followed;
    }

    pub(super) fn renew(&mut self) {
        self.unsure_seconds = 0.0;
    }

    fn see(&mut self, pose: Pose, look: &Look, settings: &TrackSettings) {
        self.look.move_towards(look, self.path.unseen / (self.path.unseen + settings.look_seconds));
        self.path.move_to(pose, settings);
    }

    /// Counts a detection's `margin` for it, or against it.
    pub(super) fn weigh(&mut self, margin: f32, settings: &TrackSettings) {
        let most = settings.confirming_evidence;
        self.evidence = (self.evidence + (margin - settings.clear_margin).min(most * 2.0 / 3.0)).max(0.0);
        self.is_confirmed |= self.evidence >= most;
    }

    pub(super) fn is_over(&self, settings: &TrackSettings) -> bool {
        let patience = match self.is_confirmed {
            true => (settings.follow_ratio * self.sure_seconds)
                .min(settings.follow_seconds)
                .max(settings.hidden_seconds),
            false => settings.unconfirmed_seconds,
        };
        (self.unsure_seconds > patience && (self.is_confirmed || self.misses > 1 || self.id.is_some()))
            || self.path.unseen > settings.hidden_seconds
    }

    pub fn is_reported(&self) -> bool {
        self.is_confirmed && self.state != State::Hidden
    }

    /// The place to hide, unless it has been out of sight for too long.
    pub fn cover(&self, settings: &TrackSettings) -> Option<Face> {
        let (mut face, blind) = (self.face(settings), self.path.unseen);
        face.pose.size *= 1.0 + BLIND_GROWTH * blind.min(BLIND_SECONDS[0]);
        (blind <= BLIND_SECONDS[usize::from(self.is_confirmed)]).then_some(face)
    }

    /// If it is hidden, its face is where it is expected, and counts as followed.
    pub fn face(&self, settings: &TrackSettings) -> Face {
        let pose =
            if self.state == State::Hidden { self.path.expected(settings) } else { self.smoother.pose() };
        let face = Face { id: self.id, ..self.smoother.face_at(pose) };
        if self.state == State::Detected { face } else { Face { score: 0.0, followed: true, ..face } }
    }
}
