//! The circle that hides a face.

use crate::face::Face;
use crate::pose::Pose;

/// In face sizes from the centre. The face's own corners are at 0.71.
const HIDDEN_WITHIN: f32 = 0.72;
const FADED_BY: f32 = 0.82;
/// How much wider it is at a score of 0. The fainter a face, the less exact its place.
const MARGIN: f32 = 0.2;

/// The circle that hides a face. Tilt plays no part, since that is the least sure thing about a faint one.
#[derive(Debug, Clone, Copy)]
pub struct Cover(Pose);

impl Cover {
    /// It is wider for a faint face.
    pub fn of(face: &Face) -> Self {
        Self(Pose { size: face.pose.size * (1.0 + MARGIN * (1.0 - face.score.clamp(0.0, 1.0))), ..face.pose })
    }

    /// How far from the centre it hides everything.
    pub fn radius(&self) -> f32 {
        HIDDEN_WITHIN * self.0.size
    }

    /// Left, top, right and bottom.
    pub fn bounds(&self) -> [f32; 4] {
        let (Pose { cx, cy, .. }, reach) = (self.0, FADED_BY * self.0.size);
        [cx - reach, cy - reach, cx + reach, cy + reach]
    }

    /// How much of a point it hides, from 0 to 1.
    #[inline]
    pub fn share(&self, [cx, cy]: [f32; 2]) -> f32 {
        let distance = self.0.distance(&Pose { cx, cy, ..self.0 });
        ((FADED_BY * self.0.size - distance) / ((FADED_BY - HIDDEN_WITHIN) * self.0.size)).clamp(0.0, 1.0)
    }
}

/// Whether the cover of `place` takes in the middle half of `face`.
pub fn hides(place: &Pose, face: &Pose) -> bool {
    place.distance(face) + 0.25 * face.size <= Cover(*place).radius()
}

/// The smallest place whose cover takes in the covers of both.
pub(super) fn enclosing(one: Pose, other: Pose) -> Pose {
    let (larger, smaller) = if one.size >= other.size { (one, other) } else { (other, one) };
    let distance = larger.distance(&smaller) / HIDDEN_WITHIN;
    if distance + smaller.size <= larger.size {
        return larger;
    }
    let size = (distance + larger.size + smaller.size) / 2.0;
    let between = |from: f32, to: f32| from + (size - larger.size) / distance * (to - from);
    Pose { cx: between(larger.cx, smaller.cx), cy: between(larger.cy, smaller.cy), size, ..larger }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cover_of_a_gap_takes_in_both_guesses() {
        let one = Pose { cx: 10.0, cy: 10.0, size: 40.0, roll: 0.0 };
        for other in
            [one, Pose { cx: 12.0, size: 10.0, ..one }, Pose { cx: 50.0, cy: 40.0, size: 60.0, ..one }]
        {
            let both = enclosing(one, other);
            let spare =
                [one, other].map(|pose| Cover(both).radius() - both.distance(&pose) - Cover(pose).radius());
            assert!(spare[0].min(spare[1]).abs() < 1e-3, "{spare:?}");
        }
    }
}
