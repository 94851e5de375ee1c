//! Tells where a shot ends, from a coarse copy of each frame.
//!
//! At a hard cut the frame suddenly stops resembling the last. In a dissolve or a wipe that takes longer, but each
//! place goes straight from its old level to its new one, whereas motion makes it rise and fall.

use super::motion::Motion;
use crate::vector::sum_of;

/// One minus the correlation of two frames, above which they may be of different shots.
const LEAST_DISSIMILARITY: f32 = 0.45;
/// And this share of the cells must have changed by this many grey levels, since a face that hides changes few.
const LEAST_CHANGED: f32 = 0.6;
const CHANGE: f32 = 10.0;
/// A hard cut has this many times the dissimilarity that frames have lately had. A fast pan has as much on every frame.
const SUDDENNESS: f32 = 2.2;
/// In a dissolve the levels travel at most this many times as far as they get.
const MOST_DETOUR: f32 = 1.15;
/// The earlier frames in which a dissolve may have begun, and the least seconds and frames between them.
const SNAPSHOTS: usize = 8;
const SNAPSHOT_SECONDS: f32 = 0.25;
const SNAPSHOT_FRAMES: u32 = 5;
/// A frame whose deviation is below this, in grey levels, resembles nothing and is passed over.
const FLAT: f32 = 2.0;

#[derive(Debug, Default)]
struct Snapshot {
    /// Empty until it is taken.
    levels: Vec<f32>,
    mean: f32,
    deviation: f32,
    travel: f64,
}

impl Snapshot {
    fn take(&mut self, levels: &[f32], travel: f64) {
        levels.clone_into(&mut self.levels);
        let mean = mean_of(levels, levels, |level, _| level);
        let variance = mean_of(levels, levels, |level, _| (level - mean) * (level - mean));
        (self.mean, self.deviation, self.travel) = (mean, variance.sqrt(), travel);
    }

    fn dissimilarity(&self, old: &Self) -> f32 {
        let covariance = mean_of(&self.levels, &old.levels, |new, was| (new - self.mean) * (was - old.mean));
        1.0 - covariance / (self.deviation * old.deviation)
    }

    fn is_mostly_changed(&self, old: &Self) -> bool {
        mean_of(&self.levels, &old.levels, |new, was| f32::from((new - was).abs() > CHANGE)) > LEAST_CHANGED
    }

    fn is_dissolved_from(&self, old: &Self) -> bool {
        !old.levels.is_empty()
            && self.dissimilarity(old) > LEAST_DISSIMILARITY
            && self.is_mostly_changed(old)
            && ((self.travel - old.travel) as f32)
                < MOST_DETOUR * mean_of(&self.levels, &old.levels, |new, was| (new - was).abs())
    }
}

#[derive(Debug, Default)]
pub(super) struct Shots {
    now: Snapshot,
    /// The last frame that was not flat.
    last: Snapshot,
    recent_dissimilarity: f32,
    /// Of this shot, newest first, and the seconds and frames since that one.
    earlier: [Snapshot; SNAPSHOTS],
    age: (f32, u32),
}

impl Shots {
    pub fn restart(&mut self) {
        *self = Self::default();
    }

    /// Whether the frame that `motion` has just seen, `dt` seconds after the last, is of a new shot.
    pub fn is_cut(&mut self, motion: &Motion, dt: f32) -> bool {
        self.judge(motion.levels(), motion.travel(), dt)
    }

    fn judge(&mut self, levels: &[f32], travel: f64, dt: f32) -> bool {
        let Self { now, last, recent_dissimilarity, earlier, age } = self;
        now.take(levels, travel);
        if levels.is_empty() || now.deviation < FLAT {
            return false;
        }
        let (is_first, mut is_cut) = (last.levels.is_empty(), false);
        if !is_first {
            let dissimilarity = now.dissimilarity(last);
            is_cut = dissimilarity > LEAST_DISSIMILARITY.max(SUDDENNESS * *recent_dissimilarity)
                && now.is_mostly_changed(last);
            *recent_dissimilarity = dissimilarity.max(0.5 * *recent_dissimilarity);
        }
        *age = (age.0 + dt, age.1 + 1);
        let is_due = age.0 >= SNAPSHOT_SECONDS && age.1 >= SNAPSHOT_FRAMES;
        is_cut |= is_due && earlier.iter().any(|old| now.is_dissolved_from(old));
        if is_first || is_cut {
            for old in earlier.iter_mut() {
                old.levels.clear();
                old.levels.reserve(levels.len());
            }
        }
        if is_first || is_cut || is_due {
            earlier.rotate_right(1);
            earlier[0].take(levels, travel);
            *age = (0.0, 0);
        }
        std::mem::swap(now, last);
        is_cut
    }
}

fn mean_of(first: &[f32], second: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    sum_of(first, second, term) / first.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuts_in(frames: usize, frame: impl Fn(usize, f32) -> f32) -> Vec<usize> {
        let (mut shots, mut travel) = (Shots::default(), 0.0);
        let levels = |n: usize| Vec::from_iter((0..603).map(|x| frame(n, x as f32)));
        let is_cut = |&n: &usize| {
            travel += f64::from(mean_of(&levels(n), &levels(n.max(1) - 1), |new, was| (new - was).abs()));
            shots.judge(&levels(n), travel, 0.04)
        };
        (0..frames).filter(is_cut).collect()
    }

    fn cuts(frame: impl Fn(usize, f32) -> f32) -> Vec<usize> {
        cuts_in(20, frame)
    }

    #[test]
    fn a_dissolve_or_a_wipe_is_one_cut() {
        let shot = |period: f32, x: f32| 120.0 + 80.0 * (x / period).sin();
        for length in [8.0, 25.0, 50.0] {
            let share = |n: usize| ((n as f32 - 20.0) / length).clamp(0.0, 1.0);
            let dissolve = cuts_in(90, |n, x| shot(9.0, x) + share(n) * (shot(23.0, x) - shot(9.0, x)));
            let wipe = cuts_in(90, |n, x| shot(if x < 603.0 * share(n) { 23.0 } else { 9.0 }, x));
            assert_eq!([dissolve.len(), wipe.len()], [1, 1], "{length}");
        }
    }

    #[test]
    fn a_new_picture_is_a_cut_even_after_black_frames() {
        let shot = |n: usize, x: f32| 120.0 + 80.0 * (x / [9.0, 23.0][n / 10]).sin();
        assert_eq!(cuts(shot), [10]);
        assert_eq!(cuts(|n, x| if (8..12).contains(&n) { 0.0 } else { shot(n, x) }), [12]);
    }

    #[test]
    fn a_quickening_pan_a_light_switched_on_and_something_that_hides_are_not() {
        assert_eq!(cuts(|n, x| 120.0 + 80.0 * ((x + 0.6 * (n * n) as f32) / 9.0).sin()), [0; 0]);
        assert_eq!(cuts(|n, x| (120.0 + 80.0 * (x / 9.0).sin()) * [0.2, 1.0][n / 10]), [0; 0]);
        assert_eq!(cuts(|n, x| 100.0 + x / 50.0 + if n < 10 && x < 150.0 { 90.0 } else { 0.0 }), [0; 0]);
    }
}
