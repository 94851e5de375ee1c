//! Carrying a box that the user has put down through the frames around it.

use anyhow::Result;
use faceswarm_core::Pose;
use faceswarm_core::covers::Carrier;
use faceswarm_pictures::pixels::Picture;

use crate::edits::{Bounds, DrawnBox};

/// People draw around a head, whose width and height have this geometric mean in face sizes.
const HEAD: f32 = 1.4;
/// Away from the frame in which it was drawn, a box is this much larger, for the error of following.
const MARGIN: f32 = 1.15;
/// Each way, so that its line in the edits file can be read again.
const MOST_FRAMES: u64 = 150_000;

/// How far a box that is put down at `frame` of a `shot` is carried: halfway to where the user last placed it, or
/// to where they have ended it.
pub(super) fn reach(drawn: Option<&DrawnBox>, frame: u64, shot: [u64; 2]) -> [u64; 2] {
    let shot = [shot[0].max(frame.saturating_sub(MOST_FRAMES)), shot[1].min(frame + MOST_FRAMES)];
    let Some(DrawnBox { anchors, limits, .. }) = drawn else { return shot };
    let first = anchors.range(..frame).next_back().map_or(0, |&before| before.midpoint(frame) + 1);
    let last = anchors.range(frame + 1..).next().map_or(u64::MAX, |&after| after.midpoint(frame));
    [first.max(shot[0]).max(limits[0]), last.min(shot[1]).min(limits[1])]
}

/// Its bounds in each of `frames`, until it is lost. They lead away from `start`, each with the seconds from the last.
pub(super) fn carry(
    start: &Picture,
    [left, top, right, bottom]: Bounds,
    frames: impl Iterator<Item = Result<(Picture, f32)>>,
) -> Result<Vec<Bounds>> {
    let (width, height) = (right - left, bottom - top);
    let drawn = Pose {
        cx: left.midpoint(right),
        cy: top.midpoint(bottom),
        size: (width * height).sqrt() / HEAD,
        roll: 0.0,
    };
    let (mut carrier, mut path) = (Carrier::new(start.view(), drawn), Vec::new());
    for frame in frames {
        let (picture, seconds) = frame?;
        let Some(Pose { cx, cy, size, .. }) = carrier.step(picture.view(), seconds) else { break };
        // It never shrinks, since a look that slips inwards would uncover the edges.
        let [across, down] = [width, height].map(|side| 0.5 * MARGIN * side * (size / drawn.size).max(1.0));
        path.push([cx - across, cy - down, cx + across, cy + down].map(|edge| (10.0 * edge).round() / 10.0));
    }
    Ok(path)
}
