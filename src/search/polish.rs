//! Makes a found face's pose depend on the face alone, and not on the way the swarm came to it.

use super::guided::{Finding, Ground, is_wanted};
use super::swarm::Nearness;
use crate::Pose;
use crate::model::guided::Ruling;
use crate::pose::wrap_degrees;

/// The judge tends to agree with any size that is nearly right, so it looks from this factor off, both ways.
const BRACKET: f32 = 1.15;
/// Even so it corrects only part of the error in size, which this makes up for.
const OVERSHOOT: f32 = 1.3;
/// Two views that disagree by more than this say nothing of use.
const IN_ACCORD: Nearness = Nearness { distance: 0.15, ratio: 1.3, degrees: 20.0 };
const DONE: Nearness = Nearness { distance: 0.03, ratio: 1.025, degrees: 4.0 };
const MOST_PASSES: usize = 3;

/// Corrects the pose and landmarks of `finding`, and leaves its score alone.
pub(super) fn polish(finding: &mut Finding, ground: &mut Ground<'_>, rulings: &mut Vec<Ruling>) {
    for _ in 0..MOST_PASSES {
        let before = finding.pose;
        let views = [BRACKET, 1.0 / BRACKET].map(|zoom| Pose { size: before.size * zoom, ..before });
        ground.scene.score(&ground.model.judge, &views, rulings);
        let [wide, close] = [0, 1].map(|view| Finding::new(&views[view], &rulings[view]));
        let zoom = (wide.pose.size * close.pose.size).sqrt() / before.size;
        let pose = Pose {
            cx: wide.pose.cx.midpoint(close.pose.cx),
            cy: wide.pose.cy.midpoint(close.pose.cy),
            size: before.size * zoom.powf(OVERSHOOT),
            roll: wrap_degrees(wide.pose.roll + 0.5 * wrap_degrees(close.pose.roll - wide.pose.roll)),
        };
        if !IN_ACCORD.holds(&wide.pose, &close.pose) || !is_wanted(&pose, &ground.space) {
            return;
        }
        finding.pose = pose;
        finding.landmarks = std::array::from_fn(|point| {
            let [a, b] = [&wide, &close].map(|view| view.pose.to_picture(view.landmarks[point]));
            pose.to_face([a[0].midpoint(b[0]), a[1].midpoint(b[1])])
        });
        if DONE.holds(&before, &pose) {
            return;
        }
    }
}
