//! A face, taken from its picture with all that is needed to store it or to look for it.

use std::sync::LazyLock;

use anyhow::Result;
use faceswarm_core::identity::{self, Measurement};
use faceswarm_core::{Detector, Face, IdentityModel, ImageView, Model, Pose, Recogniser, Settings};
use faceswarm_sinks::crop::upright_crop;
use image::RgbImage;

use super::align::{AlignedFace, SIDE, USUAL_POSE};

static MODEL: LazyLock<Model> = LazyLock::new(Model::default);

pub(super) struct Sighting {
    pub pose: Pose,
    pub aligned: AlignedFace,
    pub identity: Measurement,
}

pub(super) fn identify(model: &IdentityModel, picture: ImageView<'_>, face: &Face) -> Measurement {
    identity::measure(&mut Recogniser::new(model), picture, face)
}

impl Sighting {
    pub fn new(picture: &RgbImage, face: &Face, identity: Measurement) -> Self {
        Self { pose: face.pose, aligned: AlignedFace::cut(picture, face), identity }
    }

    /// From the stored crop of a face that was `size` pixels large. Its `pose` is then within the crop.
    pub fn restore(jpeg: &[u8], size: f32, model: &IdentityModel) -> Result<Self> {
        let aligned = AlignedFace::from_jpeg(jpeg)?;
        let found = face_in_crop(&aligned.pixels)?;
        let face = found.unwrap_or(Face::new(USUAL_POSE, 0.0));
        let mut identity = identify(model, view(&aligned.pixels)?, &face);
        identity.is_reliable &= found.is_some() && is_reliable_at(size, &aligned.pixels, face, model)?;
        Ok(Self { pose: face.pose, aligned, identity })
    }
}

fn view(picture: &RgbImage) -> Result<ImageView<'_>> {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    Ok(ImageView::rgb(picture, width, height, 3 * width)?)
}

/// The file keeps neither the face's square within its crop nor which way the head is turned.
fn face_in_crop(crop: &RgbImage) -> Result<Option<Face>> {
    let mut settings = Settings::default();
    (settings.min_face, settings.max_roll, settings.threads) = (Some(0.7 * USUAL_POSE.size), Some(30.0), 1);
    let mut detector = Detector::new(&MODEL, &settings)?;
    let is_in_place = |face: &Face| face.pose.distance(&USUAL_POSE) < 0.25 * USUAL_POSE.size;
    Ok(detector.detect_image(view(crop)?).iter().copied().find(is_in_place))
}

/// A crop enlarges a small face, so this judges it at the size that it had.
fn is_reliable_at(size: f32, crop: &RgbImage, mut face: Face, model: &IdentityModel) -> Result<bool> {
    let side = (SIDE as f32 * size / face.pose.size).round().max(1.0) as u32;
    if side >= SIDE {
        return Ok(true);
    }
    let (middle, scale) = ((SIDE - 1) as f32 / 2.0, side as f32 / SIDE as f32);
    let shrunk = upright_crop(crop, Pose { cx: middle, cy: middle, size: SIDE as f32, roll: 0.0 }, side);
    let [cx, cy] = [face.pose.cx, face.pose.cy].map(|at| (at + 0.5) * scale - 0.5);
    face.pose = Pose { cx, cy, size, ..face.pose };
    Ok(identify(model, view(&shrunk)?, &face).is_reliable)
}
