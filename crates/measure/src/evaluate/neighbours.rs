//! Finding the squares near a square, without looking at all of them.

use faceswarm_core::Pose;
use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

pub(super) struct Neighbours(StaticAABB2DIndex<f64>);

impl Neighbours {
    pub fn new(poses: impl ExactSizeIterator<Item = Pose>) -> Self {
        let mut builder = StaticAABB2DIndexBuilder::new(poses.len());
        for [left, top, right, bottom] in poses.map(bounds) {
            builder.add(left, top, right, bottom);
        }
        Self(builder.build().expect("there is a finite box for each pose"))
    }

    /// The positions of all the poses that touch `pose` at any roll, and of a few more, in no order.
    pub fn of(&self, pose: Pose) -> Vec<usize> {
        let [left, top, right, bottom] = bounds(pose);
        self.0.query(left, top, right, bottom)
    }
}

fn bounds(pose: Pose) -> [f64; 4] {
    let [cx, cy, size] = [pose.cx, pose.cy, pose.size].map(|value| f64::from(value).clamp(-1e12, 1e12));
    let reach = size * std::f64::consts::FRAC_1_SQRT_2;
    [cx - reach, cy - reach, cx + reach, cy + reach]
}
