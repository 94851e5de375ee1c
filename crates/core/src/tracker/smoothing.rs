//! A one-euro filter on poses: it steadies a slow face and lets a fast one through.

use std::f32::consts::TAU;

use crate::Pose;
use crate::pose::wrap_degrees;

/// The cut-off for a still face, in hertz.
const RESTING_CUTOFF: f32 = 0.45;
/// Face sizes a second that sensor noise alone can feign, and that so count as rest.
const TREMOR: f32 = 0.25;
/// Hertz added for each face size a second beyond that. It caps the lag at about 1/(2π × this) of a size.
const SPEED_GAIN: f32 = 10.0;
/// The cut-off for the estimate of speed.
const SPEED_CUTOFF: f32 = 2.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Smoother {
    pose: Pose,
    last_input: Pose,
    /// In face sizes a second: of x and y, and of the edges as they grow and as they turn.
    velocity: [f32; 4],
    share: f32,
}

impl Smoother {
    pub fn new(pose: Pose) -> Self {
        Self { pose, last_input: pose, velocity: [0.0; 4], share: 1.0 }
    }

    /// `dt` is the seconds since the last pose. A `strength` of 0 passes `pose` through, and 1 is the default.
    pub fn update(&mut self, pose: Pose, dt: f32, strength: f32) -> Pose {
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
            self.pose = Pose {
                cx: self.follow(self.pose.cx, pose.cx),
                cy: self.follow(self.pose.cy, pose.cy),
                size: self.follow(self.pose.size, pose.size),
                roll: wrap_degrees(self.pose.roll + self.share * wrap_degrees(pose.roll - self.pose.roll)),
            };
        } else {
            *self = Self::new(pose);
        }
        self.last_input = pose;
        self.pose
    }

    /// Moves `old` towards `new` as far as the last update moved the pose.
    pub fn follow(&self, old: f32, new: f32) -> f32 {
        old + self.share * (new - old)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Pose = Pose { cx: 0.0, cy: 0.0, size: 100.0, roll: 170.0 };

    #[test]
    fn a_trembling_face_is_steadied_unless_smoothing_is_off() {
        let (mut on, mut off) = (Smoother::new(START), Smoother::new(START));
        for frame in 0..60 {
            let pose = Pose { cx: [0.5, -0.5][frame % 2], ..START };
            assert!(on.update(pose, 1.0 / 30.0, 1.0).cx.abs() < 0.15);
            assert_eq!(off.update(pose, 1.0 / 30.0, 0.0), pose);
        }
    }

    #[test]
    fn a_fast_face_barely_lags_even_across_the_roll_seam() {
        let mut smoother = Smoother::new(START);
        for frame in 1..40 {
            let pose =
                Pose { cx: 15.0 * frame as f32, roll: wrap_degrees(170.0 + 3.0 * frame as f32), ..START };
            let smoothed = smoother.update(pose, 1.0 / 30.0, 1.0);
            assert!(smoothed.distance(&pose) < 5.0 && wrap_degrees(smoothed.roll - pose.roll).abs() < 1.0);
        }
    }
}
