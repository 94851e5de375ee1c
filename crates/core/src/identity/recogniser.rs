//! From a face in a picture to its embedding, if it can be known.

use super::embedding::Embedding;
use super::model::IdentityModel;
use super::network::Vector;
use super::outside;
use crate::error::Error;
use crate::face::Face;
use crate::image_view::ImageView;
use crate::kernels::Backend;
use crate::scorer::Scorer;
use crate::vector::dot;

/// Beyond these, in pixels and degrees, there is too little of a face to know.
const LEAST_SIZE: f32 = 28.0;
const MOST_YAW: f32 = 60.0;
const MOST_PITCH: f32 = 45.0;

/// Tells whether two faces are one person. It keeps its buffers, so reuse one for many faces.
///
/// It makes mistakes, and more for some groups than for others: never use it to control access or to accuse anyone.
///
/// ```
/// use faceswarm_core::{Detector, ImageView, Recogniser};
///
/// fn show_one_person(detector: &mut Detector, a: ImageView<'_>, b: ImageView<'_>) -> Option<bool> {
///     let mut recogniser = Recogniser::default();
///     let mut embed = |picture| recogniser.embed(picture, detector.detect_image(picture).first()?);
///     let similarity = embed(a)?.similarity(&embed(b)?);
///     Some(similarity >= recogniser.threshold())
/// }
/// ```
#[derive(Debug)]
pub struct Recogniser {
    model: IdentityModel,
    scorer: Scorer,
}

/// What the network makes of a face, however poor.
#[derive(Debug, Clone)]
pub struct Measurement {
    /// Good for ranking, even if it is not reliable.
    pub embedding: Embedding,
    /// Whether it may be held against the threshold.
    pub is_reliable: bool,
}

impl Default for Recogniser {
    /// With the built-in weights.
    fn default() -> Self {
        Self::new(&IdentityModel::default())
    }
}

impl Recogniser {
    /// It shares the model's weights, so it is cheap to make.
    #[doc(hidden)]
    pub fn new(model: &IdentityModel) -> Self {
        Self { model: model.clone(), scorer: Scorer::new(Backend::best(), 1) }
    }

    /// Reads the bytes of an identity network's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self::new(&IdentityModel::from_bytes(bytes)?))
    }

    /// The embedding of `face` in `picture`, which may be grey or colour, at any roll.
    /// `None` if the face is too small, blurred or turned away to be known.
    pub fn embed(&mut self, picture: ImageView<'_>, face: &Face) -> Option<Embedding> {
        let measurement = is_in_view(picture, face).then(|| measure(self, picture, face))?;
        measurement.is_reliable.then_some(measurement.embedding)
    }

    /// The least [`Embedding::similarity`] for "the same person". About one pair of strangers in a thousand
    /// reaches it, and up to ten within some groups. Relatives reach it far more often: see `models/identity.md`.
    pub fn threshold(&self) -> f32 {
        self.model.threshold()
    }

    /// The threshold at which a stranger is as unlikely to match any of so many faces as one at [`Self::threshold`].
    pub fn threshold_among(&self, faces: f32) -> f32 {
        self.model.threshold_among(faces)
    }
}

/// Like [`Recogniser::embed`], but with a vector for every face.
pub fn measure(recogniser: &mut Recogniser, picture: ImageView<'_>, face: &Face) -> Measurement {
    let Recogniser { model: IdentityModel { network, outside, cohort, least_length, .. }, scorer } =
        recogniser;
    let Vector(values) = if face.pose.is_a_place() {
        scorer.begin(picture).score_one(&**network, network.view_of(face.pose))
    } else {
        Vector::default()
    };
    let raw = Embedding::from_values(values).and_then(|own| match outside {
        Some(network) => outside::embed(&**network, picture, face),
        None => Some(own),
    });
    match raw.and_then(|raw| cohort.correct(&raw)) {
        Some(embedding) => Measurement {
            embedding,
            is_reliable: is_in_view(picture, face) && dot(&values, &values).sqrt() >= *least_length,
        },
        None => Measurement { embedding: Embedding::arbitrary(), is_reliable: false },
    }
}

/// Whether it is large enough, faces the camera, and has its middle well inside the picture.
fn is_in_view(picture: ImageView<'_>, Face { pose, yaw, pitch, .. }: &Face) -> bool {
    let is_inside = |centre: f32, side: usize| centre.min(side as f32 - 1.0 - centre) >= 0.2 * pose.size;
    pose.size >= LEAST_SIZE
        && is_inside(pose.cx, picture.width())
        && is_inside(pose.cy, picture.height())
        && yaw.is_none_or(|yaw| yaw.abs() <= MOST_YAW)
        && pitch.is_none_or(|pitch| pitch.abs() <= MOST_PITCH)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gray_view::GrayView;
    use crate::pose::Pose;

    #[test]
    fn a_face_that_is_no_place_in_the_picture_gets_no_answer_and_no_panic() {
        let pixels: Vec<u8> = (0..100 * 100).map(|i| (i * i / 7) as u8).collect();
        let (picture, mut recogniser) =
            (GrayView::new(&pixels, 100, 100, 100).unwrap().into(), Recogniser::default());
        let usual = Pose { cx: 50.0, cy: 50.0, size: 60.0, roll: 0.0 };
        for odd in [f32::NAN, f32::INFINITY, -1e30, 1e30, 0.0] {
            for pose in [Pose { cx: odd, ..usual }, Pose { size: odd, ..usual }] {
                assert!(!measure(&mut recogniser, picture, &Face::new(pose, 1.0)).is_reliable, "{pose:?}");
            }
        }
    }
}
