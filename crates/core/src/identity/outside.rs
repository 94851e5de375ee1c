//! Networks that the core cannot run itself, and the crop that they look at.

use super::embedding::Embedding;
use crate::face::Face;
use crate::image_view::ImageView;
use crate::pose::Pose;

/// The crop's side in pixels.
pub const CROP_SIDE: usize = 112;
/// Where in the crop ArcFace's training put the five landmarks, as its successors' did.
const TEMPLATE: [[f32; 2]; 5] =
    [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]];
/// The square of a face with those landmarks.
const TEMPLATE_POSE: Pose = Pose { cx: 56.0, cy: 71.9, size: 97.7, roll: 0.0 };

/// Another maker's recogniser.
pub trait OutsideNetwork: std::fmt::Debug + Send + Sync {
    /// From the red, green and blue bytes of an aligned face, row after row. `None` if it can say nothing.
    fn embed(&self, crop: &[u8]) -> Option<Embedding>;
}

pub(super) fn embed(network: &dyn OutsideNetwork, picture: ImageView<'_>, face: &Face) -> Option<Embedding> {
    network.embed(&picture.upright_crop(square(face), CROP_SIDE).ok()?)
}

/// The square that brings the landmarks nearest to the template, by least squares.
fn square(face: &Face) -> Pose {
    let usual = || TEMPLATE.map(|point| face.pose.to_picture(TEMPLATE_POSE.to_face(point)));
    let ((wanted_mean, wanted), (mean, found)) =
        (centred(TEMPLATE), centred(face.landmarks.unwrap_or_else(usual)));
    let spread: f32 = wanted.iter().map(|[x, y]| x * x + y * y).sum();
    // The step in the picture for one pixel to the right in the crop.
    let (mut across, mut down) = (0.0, 0.0);
    for ([u, v], [x, y]) in wanted.into_iter().zip(found) {
        across += (u * x + v * y) / spread;
        down += (u * y - v * x) / spread;
    }
    let [u, v] = wanted_mean.map(|place| (CROP_SIDE - 1) as f32 / 2.0 - place);
    Pose {
        cx: mean[0] + across * u - down * v,
        cy: mean[1] + down * u + across * v,
        size: CROP_SIDE as f32 * libm::hypotf(across, down),
        roll: libm::atan2f(down, across).to_degrees(),
    }
}

/// Their mean, and each point's offset from it.
fn centred(points: [[f32; 2]; 5]) -> ([f32; 2], [[f32; 2]; 5]) {
    let mean = [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f32>() / 5.0);
    (mean, points.map(|[x, y]| [x - mean[0], y - mean[1]]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_crop_follows_the_landmarks_or_else_the_square() {
        let assert_near = |found: Pose, truth: Pose| {
            let errors = [found.distance(&truth), found.size - truth.size, found.roll - truth.roll];
            assert!(errors.iter().all(|error| error.abs() < 0.01), "{found:?}");
        };
        let crop = Pose { cx: 300.0, cy: 200.0, size: 224.0, roll: 130.0 };
        let in_picture = |point: [f32; 2]| crop.to_picture(point.map(|place| (place - 55.5) / 112.0));
        let mut face = Face::new(Pose::default(), 1.0);
        face.landmarks = Some(TEMPLATE.map(in_picture));
        assert_near(square(&face), crop);

        let [cx, cy] = in_picture([56.0, 71.9]);
        assert_near(square(&Face::new(Pose { cx, cy, size: 195.4, roll: 130.0 }, 1.0)), crop);
    }
}
