//! How the crop moves. Pairs are across and down, in the source's pixels.

use super::composition::{ANCHOR, Crop, Group};
use super::dead_zone::DeadZone;
use super::easing::Easing;
use super::settings::FramingSettings;

/// Seconds by which the crop trails its goal, at a speed of 1.
const PAN_LAG: f64 = 0.75;
const ZOOM_LAG: f64 = 2.0;
const WIDENING_LAG: f64 = 4.0;
/// In crop sides a second. It makes a glide of the way to another face.
const TOP_PAN_SPEED: f64 = 0.7;
/// The pan's dead zone each way, as a share of the crop's room around the faces, and at least of a face.
const PAN_ZONE: f64 = 0.12;
const LEAST_PAN_ZONE: f64 = 0.15;
/// The zoom's dead zone, as a ratio, and the seconds for which a face may lean out of it.
const ZOOM_ZONE: f64 = 1.2;
const ZOOM_PATIENCE: f64 = 0.7;
/// The pan quickens by its own speed again for every this many crop sides a second that the faces move.
const BRISK: f64 = 0.25;
const MAX_QUICKENING: f64 = 3.0;
/// Seconds over which the faces' velocity is averaged.
const VELOCITY_MEMORY: f64 = 0.3;

/// The crop through one shot.
#[derive(Debug)]
pub(super) struct Operator {
    settings: FramingSettings,
    picture: [f64; 2],
    widest: [f64; 2],
    /// As a logarithm, so that equal steps look equal.
    zoom: Easing,
    zoom_goal: DeadZone,
    pans: [Pan; 2],
}

#[derive(Debug)]
struct Pan {
    /// From 0 at one edge of the picture to 1 at the other, so that no zoom can take the crop outside.
    position: Easing,
    aim: DeadZone,
    last_centre: Option<f64>,
    velocity: f64,
}

impl Operator {
    /// A shot opens on its faces, or with none on the middle of the picture.
    pub fn new(settings: FramingSettings, picture: [f64; 2], faces: Option<Group>) -> Self {
        let widest = settings.widest(picture);
        let zoom = faces.map_or(0.0, |faces| log_zoom(faces, widest, settings));
        let pans = [0, 1].map(|axis| {
            let side = widest[axis] / libm::exp(zoom);
            let middle = picture[axis] / 2.0 + (ANCHOR[axis] - 0.5) * side;
            let aim = faces.map_or(middle, |faces| faces.centre(axis));
            let position = Easing::at(position_for(aim, ANCHOR[axis], side, picture[axis]));
            Pan { position, aim: DeadZone::at(aim), last_centre: None, velocity: 0.0 }
        });
        Self { settings, picture, widest, zoom: Easing::at(zoom), zoom_goal: DeadZone::at(zoom), pans }
    }

    /// Moves on by `seconds`. With no faces it widens around where they were.
    pub fn advance(&mut self, faces: Option<Group>, seconds: f64) {
        let Self { settings, picture, widest, zoom, zoom_goal, pans } = self;
        match faces {
            Some(faces) => zoom_goal.update(
                log_zoom(faces, *widest, *settings),
                libm::log(ZOOM_ZONE),
                ZOOM_PATIENCE,
                seconds,
            ),
            None => *zoom_goal = DeadZone::at(0.0),
        }
        let zoom_lag = if faces.is_some() { ZOOM_LAG } else { WIDENING_LAG };
        zoom.advance(zoom_goal.held(), zoom_lag, f64::MAX, seconds * f64::from(settings.speed));

        for (axis, pan) in pans.iter_mut().enumerate() {
            // Aiming the tighter of the present and the final crop keeps the faces in all between.
            let side = widest[axis] / libm::exp(zoom.value().max(zoom_goal.held()));
            pan.watch(faces, axis, side, seconds);
            let quickening = (1.0 + pan.velocity.abs() / (BRISK * side)).min(MAX_QUICKENING);
            let top_speed = TOP_PAN_SPEED * side / (picture[axis] - side).max(1.0);
            let goal = position_for(pan.aim.held(), ANCHOR[axis], side, picture[axis]);
            pan.position.advance(goal, PAN_LAG, top_speed, seconds * f64::from(settings.speed) * quickening);
        }
    }

    pub fn crop(&self) -> Crop {
        let [width, height] = self.widest.map(|side| side / libm::exp(self.zoom.value()));
        let start = |axis: usize, side: f64| self.pans[axis].position.value() * (self.picture[axis] - side);
        Crop { left: start(0, width), top: start(1, height), width, height }
    }
}

impl Pan {
    fn watch(&mut self, faces: Option<Group>, axis: usize, side: f64, seconds: f64) {
        let (mut moved, last_centre) = (0.0, self.last_centre.take());
        if let Some(faces) = faces {
            let centre = *self.last_centre.insert(faces.centre(axis));
            let zone = (PAN_ZONE * (side - faces.span(axis))).max(LEAST_PAN_ZONE * faces.face_size);
            self.aim.update(centre, zone, 0.0, seconds);
            // Counting from when the pan starts keeps that start gentle. A long step is a change of faces.
            let step = last_centre.filter(|_| self.aim.is_following()).map(|last| centre - last);
            moved = step.filter(|step| step.abs() < faces.face_size / 2.0).unwrap_or(0.0);
        }
        self.velocity = (self.velocity * VELOCITY_MEMORY + moved) / (VELOCITY_MEMORY + seconds);
    }
}

fn log_zoom(faces: Group, widest: [f64; 2], settings: FramingSettings) -> f64 {
    libm::log(faces.zoom(widest).clamp(1.0, settings.max_zoom.into()))
}

/// The position that puts `aim` at `anchor` of a crop, or as near as the picture allows.
fn position_for(aim: f64, anchor: f64, side: f64, picture_side: f64) -> f64 {
    ((aim - anchor * side) / (picture_side - side).max(1e-3)).clamp(0.0, 1.0)
}
