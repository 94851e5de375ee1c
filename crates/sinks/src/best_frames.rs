//! Choosing the best frame of each track.

use std::collections::BTreeMap;

use faceswarm_core::Face;
use faceswarm_sources::Frame;

/// A track counts as over once it has been unseen for both of these, well past the tracker's patience.
const OVER_AFTER_SECONDS: f64 = 5.0;
const OVER_AFTER_FRAMES: u64 = 60;
/// A frame must be this much better to replace the one kept, which spares most of the copying.
const WORTH_REPLACING: f32 = 1.02;

/// Keeps a `T`, such as a crop, from the best frame of each track so far.
pub struct BestFrames<T> {
    tracks: BTreeMap<u64, Best<T>>,
}

struct Best<T> {
    kept: T,
    quality: f32,
    last_seen: (u64, f64),
}

impl<T> Default for BestFrames<T> {
    fn default() -> Self {
        Self { tracks: BTreeMap::new() }
    }
}

impl<T> BestFrames<T> {
    /// Call it for every frame. `keep` is called for each face that is the best of its track so far.
    /// Returns what was kept of the tracks that are now over.
    pub fn update(&mut self, frame: &Frame, faces: &[Face], mut keep: impl FnMut(&Face) -> T) -> Vec<T> {
        self.update_unless(frame, faces, |face, _| Some(keep(face)))
    }

    /// The same, but `keep` also sees what is kept so far, and may turn the face down.
    pub fn update_unless(
        &mut self,
        frame: &Frame,
        faces: &[Face],
        mut keep: impl FnMut(&Face, Option<&T>) -> Option<T>,
    ) -> Vec<T> {
        let last_seen = (frame.number, frame.time);
        for face in faces {
            let (id, quality) = (face.id.unwrap_or(0), quality(face, frame));
            self.tracks.entry(id).and_modify(|best| best.last_seen = last_seen);
            let best = self.tracks.get(&id);
            if best.is_none_or(|best| quality > best.quality * WORTH_REPLACING)
                && let Some(kept) = keep(face, best.map(|best| &best.kept))
            {
                self.tracks.insert(id, Best { kept, quality, last_seen });
            }
        }
        let is_over = |_: &u64, track: &mut Best<T>| {
            let (number, time) = track.last_seen;
            frame.number.saturating_sub(number) > OVER_AFTER_FRAMES && frame.time - time > OVER_AFTER_SECONDS
        };
        self.tracks.extract_if(.., is_over).map(|(_, track)| track.kept).collect()
    }

    /// What is kept of the open tracks for now.
    pub fn so_far(&self) -> impl Iterator<Item = &T> {
        self.tracks.values().map(|track| &track.kept)
    }

    pub fn of_track(&mut self, id: u64) -> Option<&mut T> {
        self.tracks.get_mut(&id).map(|track| &mut track.kept)
    }

    /// What was kept of the remaining tracks, by id.
    pub fn finish(&mut self) -> Vec<T> {
        std::mem::take(&mut self.tracks).into_values().map(|track| track.kept).collect()
    }
}

/// Higher for a face that is sure, large, whole, turned to the camera and sharp.
fn quality(face: &Face, frame: &Frame) -> f32 {
    let inside = |&&[x, y]: &&[f32; 2]| {
        (0.0..frame.width() as f32).contains(&x) && (0.0..frame.height() as f32).contains(&y)
    };
    let whole = (1 + face.pose.corners().iter().filter(inside).count()) as f32 / 5.0;
    // The nose leaves the middle as the head turns aside.
    let frontal =
        face.landmarks.map_or(1.0, |points| (1.0 - 4.0 * face.pose.to_face(points[2])[0].abs()).max(0.1));
    face.score.powi(2) * face.pose.size.sqrt() * whole * frontal * (1.0 + sharpness(face, frame)).sqrt()
}

/// The mean difference between points a fiftieth of the face apart, on a grid over its middle.
fn sharpness(face: &Face, frame: &Frame) -> f32 {
    const GRID: usize = 12;
    let gray = frame.gray();
    let at =
        |x: f32, y: f32| gray.row((y as usize).min(gray.height() - 1))[(x as usize).min(gray.width() - 1)];
    let apart = (face.pose.size / 50.0).max(1.0);
    let differences = (0..GRID * GRID).map(|n| {
        let [x, y] =
            face.pose.to_picture([n % GRID, n / GRID].map(|n| 0.6 * n as f32 / (GRID - 1) as f32 - 0.3));
        f32::from(at(x, y).abs_diff(at(x + apart, y))) + f32::from(at(x, y).abs_diff(at(x, y + apart)))
    });
    differences.sum::<f32>() / (2 * GRID * GRID) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use faceswarm_core::Pose;

    #[test]
    fn each_track_gives_its_surest_frame_once_it_is_over() {
        let (mut best, mut frame) = (BestFrames::default(), Frame::default());
        let face = |id, score| {
            let mut face = Face::new(Pose { size: 9.0, ..Pose::default() }, score);
            face.id = Some(id);
            face
        };
        let mut over = Vec::new();
        for number in 0..300 {
            (frame.number, frame.time) = (number, number as f64 / 30.0);
            let mut faces = vec![face(2, 0.9)];
            faces.extend([0.6, 0.9, 0.7].get(number as usize).map(|&score| face(1, score)));
            over.extend(best.update(&frame, &faces, |face| (face.id, number)));
        }
        assert_eq!((over, best.finish()), (vec![(Some(1), 1)], vec![(Some(2), 0)]));
    }
}
