//! A one-euro filter: it steadies a slow face and lets a fast one through.

use std::f32::consts::TAU;

use crate::face::Face;
use crate::pose::{Pose, wrap_degrees};

/// The cut-off for a still face, in hertz.
const RESTING_CUTOFF: f32 = 0.45;
/// Face sizes a second that sensor noise alone can feign, and that so count as rest.
const TREMOR: f32 = 0.25;
/// Hertz added for each face size a second beyond that. It caps the lag at about 1/(2π × this) of a size.
const SPEED_GAIN: f32 = 10.0;
/// The cut-off for the estimate of speed.
const SPEED_CUTOFF: f32 = 2.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Smoother {
    /// Its landmarks are in the frame of its pose.
    face: Face,
    last_input: Pose,
    /// In face sizes a second: of x and y, and of the edges as they grow and as they turn.
    velocity: [f32; 4],
    share: f32,
}

impl Smoother {
    pub fn new(face: Face) -> Self {
        let landmarks = face.landmarks.map(|points| points.map(|point| face.pose.to_face(point)));
        Self { face: Face { landmarks, ..face }, last_input: face.pose, velocity: [0.0; 4], share: 1.0 }
    }

    pub fn pose(&self) -> Pose {
        self.face.pose
    }

    /// The last detection, moved to `pose`.
    pub fn face_at(&self, pose: Pose) -> Face {
        let landmarks = self.face.landmarks.map(|points| points.map(|point| pose.to_picture(point)));
        Face { pose, landmarks, ..self.face }
    }

    /// `dt` is the seconds since the last. A `strength` of 0 passes `face` through, and 1 is the default.
    pub fn update(&mut self, face: Face, dt: f32, strength: f32) {
        self.follow(face.pose, dt, strength);
        let (old, new) = (self.face, Self::new(face).face);
        let angle = |old: Option<f32>, new: Option<f32>| new.map(|new| self.towards(old.unwrap_or(new), new));
        let landmarks = old.landmarks.zip(new.landmarks).map(|(old, new)| {
            std::array::from_fn(|point| [0, 1].map(|axis| self.towards(old[point][axis], new[point][axis])))
        });
        self.face = Face {
            pose: old.pose,
            landmarks,
            yaw: angle(old.yaw, new.yaw),
            pitch: angle(old.pitch, new.pitch),
            ..new
        };
    }

    /// The same for a pose alone.
    pub fn follow(&mut self, pose: Pose, dt: f32, strength: f32) {
        let share_at = |cutoff: f32| 1.0 / (1.0 + 1.0 / (TAU * cutoff * dt));
        if strength > 0.0 && dt > 0.0 {
            let last = self.last_input;
            let moved = [
                (pose.cx - last.cx) / pose.size,
                (pose.cy - last.cy) / pose.size,
                // Half, since that is how far the square's edges move.
                0.5 * libm::logf(pose.size / last.size),
                0.5 * wrap_degrees(pose.roll - last.roll).to_radians(),
            ];
            for (velocity, moved) in self.velocity.iter_mut().zip(moved) {
                *velocity += share_at(SPEED_CUTOFF) * (moved / dt - *velocity);
            }
            let speed = self.velocity.iter().map(|velocity| velocity * velocity).sum::<f32>().sqrt();
            self.share = share_at((RESTING_CUTOFF + SPEED_GAIN * (speed - TREMOR).max(0.0)) / strength);
            let old = self.face.pose;
            self.face.pose = Pose {
                cx: self.towards(old.cx, pose.cx),
                cy: self.towards(old.cy, pose.cy),
                size: self.towards(old.size, pose.size),
                roll: wrap_degrees(old.roll + self.share * wrap_degrees(pose.roll - old.roll)),
            };
        } else {
            (self.face.pose, self.share) = (pose, 1.0);
        }
        self.last_input = pose;
    }

    /// Moves `old` towards `new` as far as the pose last moved.
    fn towards(&self, old: f32, new: f32) -> f32 {
        old + self.share * (new - old)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Pose = Pose { cx: 0.0, cy: 0.0, size: 100.0, roll: 170.0 };

    fn smooth(smoother: &mut Smoother, pose: Pose, strength: f32) -> Pose {
        smoother.update(Face::new(pose, 1.0), 1.0 / 30.0, strength);
        smoother.pose()
    }

    #[test]
    fn a_trembling_face_is_steadied_unless_smoothing_is_off() {
        let (mut on, mut off) = (Smoother::new(Face::new(START, 1.0)), Smoother::new(Face::new(START, 1.0)));
        for frame in 0..60 {
            let pose = Pose { cx: [0.5, -0.5][frame % 2], ..START };
            assert!(smooth(&mut on, pose, 1.0).cx.abs() < 0.15);
            assert_eq!(smooth(&mut off, pose, 0.0), pose);
        }
    }

    #[test]
    fn a_fast_face_barely_lags_even_across_the_roll_seam() {
        let mut smoother = Smoother::new(Face::new(START, 1.0));
        for frame in 1..40 {
            let pose =
                Pose { cx: 15.0 * frame as f32, roll: wrap_degrees(170.0 + 3.0 * frame as f32), ..START };
            let smoothed = smooth(&mut smoother, pose, 1.0);
            assert!(smoothed.distance(&pose) < 5.0 && wrap_degrees(smoothed.roll - pose.roll).abs() < 1.0);
        }
    }
}
