//! Joins the near misses of one shot's searches, since a place that keeps coming close is likelier to be a face.

use faceswarm_core::{Face, Pose};

use super::doubt::{Doubt, Kind};

/// Full searches are up to a second apart, and one may pass a place over.
const FORGET_SECONDS: f64 = 2.2;
/// Clutter gives hundreds. A picture or a shot keeps its likeliest: so many, and one more for each second.
const KEPT: usize = 4;

/// The share of near misses that were faces, on held-out pictures of WIDER FACE: 6% of the faintest, and 13% of the nearest.
fn risk_of(score: f32) -> f32 {
    (0.02 + 3.0 * score).min(1.0)
}

struct Open {
    /// At the frame where it scored best.
    doubt: Doubt,
    best: f32,
    place: Pose,
    last_seen: f64,
}

#[derive(Default)]
pub(super) struct NearMisses {
    open: Vec<Open>,
    closed: Vec<Doubt>,
}

impl NearMisses {
    /// Each place goes along with the nearest track, which follows the camera. `steps` are the tracks' last and new poses.
    pub fn carry(&mut self, steps: &[[Pose; 2]]) {
        for Open { place, .. } in &mut self.open {
            let nearest = steps.iter().min_by(|a, b| a[0].distance(place).total_cmp(&b[0].distance(place)));
            if let Some([from, to]) = nearest {
                (place.cx, place.cy) = (place.cx + to.cx - from.cx, place.cy + to.cy - from.cy);
            }
        }
    }

    pub fn add(&mut self, Face { pose, score, .. }: Face, frame: u64, time: f64) {
        let doubt = Doubt { kind: Kind::NearMiss, frame, pose, track: None, risk: risk_of(score) };
        let Some(open) = self.open.iter_mut().find(|open| open.place.is_same_place(&pose)) else {
            return self.open.push(Open { doubt, best: score, place: pose, last_seen: time });
        };
        // Two near misses of one search are no more evidence than the better.
        let (old, new) = (open.doubt.risk, doubt.risk);
        let risk = if open.last_seen == time { old.max(new) } else { old + new * (1.0 - old) };
        open.doubt = Doubt { risk, ..if score > open.best { doubt } else { open.doubt } };
        (open.best, open.place, open.last_seen) = (open.best.max(score), pose, time);
    }

    /// Closes those that have not come again by `time`.
    pub fn forget(&mut self, time: f64) {
        let over = self.open.extract_if(.., |open| time - open.last_seen > FORGET_SECONDS);
        self.closed.extend(over.map(|open| open.doubt));
    }

    /// The doubts of a shot that has lasted for so many `seconds`.
    pub fn finish(mut self, seconds: f64) -> Vec<Doubt> {
        self.forget(f64::INFINITY);
        self.closed.sort_by(|one, other| other.risk.total_cmp(&one.risk));
        self.closed.truncate(KEPT + seconds as usize);
        self.closed
    }
}
