//! Intersection over union of rotated squares.

use faceswarm_core::Pose;

/// The area that two squares share, over the area that they cover.
pub(super) fn iou(first: Pose, second: Pose) -> f32 {
    // In the first square's own frame its sides are axis-aligned, which makes clipping simple.
    let mut outline = second.corners().map(|corner| first.to_face(corner)).to_vec();
    for (axis, side) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
        outline = clip(&outline, |point| 0.5 - side * point[axis]);
    }
    let shared = edges(&outline).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f32>().abs() / 2.0;
    shared / (1.0 + (second.size / first.size).powi(2) - shared)
}

/// The part of a convex outline where `depth` is not negative.
fn clip(outline: &[[f32; 2]], depth: impl Fn([f32; 2]) -> f32) -> Vec<[f32; 2]> {
    let mut kept = Vec::new();
    for (from, to) in edges(outline) {
        let (start, end) = (depth(from), depth(to));
        if start >= 0.0 {
            kept.push(from);
        }
        if (start >= 0.0) != (end >= 0.0) {
            kept.push([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * start / (start - end)));
        }
    }
    kept
}

fn edges(outline: &[[f32; 2]]) -> impl Iterator<Item = ([f32; 2], [f32; 2])> + '_ {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_match_the_geometry() {
        let square = Pose { cx: 50.0, cy: 40.0, size: 10.0, roll: 0.0 };
        let cases = [
            (square, 1.0),
            (Pose { cx: 55.0, ..square }, 1.0 / 3.0),
            (Pose { size: 20.0, ..square }, 0.25),
            (Pose { roll: 45.0, ..square }, 0.5f32.sqrt()),
            (Pose { cy: 51.0, ..square }, 0.0),
        ];
        for (other, expected) in cases {
            assert!((iou(square, other) - expected).abs() < 1e-4, "{other:?}");
            assert!((iou(other, square) - expected).abs() < 1e-4, "{other:?}");
        }
    }
}
