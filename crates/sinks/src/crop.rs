//! The core's upright crop, for the `image` crate's pictures.

use faceswarm_core::Pose;
use faceswarm_core::crop::resample;
use image::RgbImage;

/// The square `pose` of `picture`, turned upright and scaled to `side` pixels. Past the picture's
/// edge the nearest pixel is repeated.
pub fn upright_crop(picture: &RgbImage, pose: Pose, side: u32) -> RgbImage {
    let size = [picture.width() as usize, picture.height() as usize];
    let pixels = resample(size, |x, y| picture.get_pixel(x as u32, y as u32).0, pose, side as usize);
    RgbImage::from_raw(side, side, pixels).expect("three bytes for each pixel")
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn a_face_lying_on_its_side_is_stood_up() {
        let upright = RgbImage::from_fn(4, 4, |x, y| Rgb([x as u8 * 60, y as u8 * 60, 0]));
        let lying = image::imageops::rotate90(&upright);
        assert_eq!(upright_crop(&lying, Pose { cx: 1.5, cy: 1.5, size: 4.0, roll: 90.0 }, 4), upright);
    }
}
