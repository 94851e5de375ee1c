//! Pictures for a browser.

use faceswarm_core::Pose;
use faceswarm_sinks::crop::upright_crop;
use image::RgbImage;
use jpeg_encoder::{ColorType, Encoder};

const QUALITY: u8 = 85;
const PORTRAIT_SIDE: u32 = 96;

pub(crate) fn jpeg(picture: &RgbImage) -> Vec<u8> {
    let (mut bytes, [width, height]) =
        (Vec::new(), [picture.width(), picture.height()].map(|side| side as u16));
    let encoded = Encoder::new(&mut bytes, QUALITY).encode(picture, width, height, ColorType::Rgb);
    encoded.expect("a picture within the limits fits in a JPEG");
    bytes
}

/// A head, upright, as a JPEG.
pub(crate) fn portrait(picture: &RgbImage, face: &Pose) -> Vec<u8> {
    jpeg(&upright_crop(picture, Pose { size: 1.4 * face.size, ..*face }, PORTRAIT_SIDE))
}
