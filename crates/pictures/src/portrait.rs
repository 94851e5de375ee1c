//! Which of its faces a photo is of.

use faceswarm_core::Face;

use crate::pixels::Picture;

/// The photo means the face with the most: its size, which counts for less the further it is from the middle.
pub fn prominence(Face { pose, .. }: &Face, photo: &Picture) -> f32 {
    let off_centre = (pose.cx / photo.width() as f32 - 0.5).hypot(pose.cy / photo.height() as f32 - 0.5);
    pose.size / (1.0 + 3.0 * off_centre)
}
