//! A face cut out upright, with its hair, at one fixed size.

use std::array::from_fn;

use anyhow::{Result, ensure};
use faceswarm_core::{Face, Pose};
use faceswarm_pictures::pixels::luma;
use faceswarm_sinks::crop::upright_crop;
use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, RgbImage};
use ndarray::Array2;

pub(super) const SIDE: u32 = 160;
/// Where the default detector puts the five landmarks, on average, in the network's training pictures.
const TEMPLATE: [[f32; 2]; 5] = [[60.4, 79.2], [98.8, 79.3], [79.4, 102.9], [62.6, 120.6], [96.7, 120.7]];
/// The square of a face whose landmarks lie there.
pub(super) const USUAL_POSE: Pose = Pose { cx: 79.6, cy: 100.0, size: 102.0, roll: 0.0 };
/// Where they usually lie in a face's own square, for a model that gives no landmarks.
const USUAL_LANDMARKS: [[f32; 2]; 5] =
    [[-0.195, -0.208], [0.195, -0.208], [0.0, 0.035], [-0.175, 0.208], [0.175, 0.208]];
/// Rows and columns of the published alignment.
const PATCH: (usize, usize) = (56, 46);
const PATCH_EYES: [[f32; 2]; 2] = [[16.0, 24.0], [31.0, 24.0]];
const JPEG_QUALITY: u8 = 82;

pub struct AlignedFace {
    pub(super) pixels: RgbImage,
    eyes: [[f32; 2]; 2],
}

impl AlignedFace {
    pub fn cut(picture: &RgbImage, face: &Face) -> Self {
        let landmarks = face.landmarks.unwrap_or_else(|| USUAL_LANDMARKS.map(|at| face.pose.to_picture(at)));
        let square = framing(&landmarks, &TEMPLATE, SIDE);
        let eyes = from_fn(|eye| square.to_face(landmarks[eye]).map(|at| (at + 0.5) * SIDE as f32 - 0.5));
        Self { pixels: upright_crop(picture, square, SIDE), eyes }
    }

    /// From what [`Self::jpeg`] gave.
    pub(super) fn from_jpeg(jpeg: &[u8]) -> Result<Self> {
        let pixels = image::load_from_memory_with_format(jpeg, ImageFormat::Jpeg)?.into_rgb8();
        ensure!(pixels.dimensions() == (SIDE, SIDE), "it is not {SIDE} pixels square");
        Ok(Self { pixels, eyes: [TEMPLATE[0], TEMPLATE[1]] })
    }

    /// The published 46 by 56 grey picture, aligned by the eyes alone.
    pub(super) fn patch(&self) -> Array2<f32> {
        let side = PATCH.0 as u32;
        let square = upright_crop(&self.pixels, framing(&self.eyes, &PATCH_EYES, side), side);
        Array2::from_shape_fn(PATCH, |(y, x)| f32::from(luma(square[(x as u32, y as u32)].0)))
    }

    pub(super) fn jpeg(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(&self.pixels)?;
        Ok(bytes)
    }
}

/// The square that, cut out at `side` pixels, puts `points` nearest to `places` by least squares.
fn framing<const N: usize>(points: &[[f32; 2]; N], places: &[[f32; 2]; N], side: u32) -> Pose {
    let mean = |points: &[[f32; 2]; N]| -> [f32; 2] {
        from_fn(|axis| points.iter().map(|point| point[axis]).sum::<f32>() / N as f32)
    };
    let (middle, wanted_middle) = (mean(points), mean(places));
    let (mut along, mut across, mut spread) = (1e-3f32, 0.0f32, 0.0);
    for (point, place) in points.iter().zip(places) {
        let [x, y] = [point[0] - middle[0], point[1] - middle[1]];
        along += x * (place[0] - wanted_middle[0]) + y * (place[1] - wanted_middle[1]);
        across += y * (place[0] - wanted_middle[0]) - x * (place[1] - wanted_middle[1]);
        spread += x * x + y * y;
    }
    let size = (side as f32 * spread / along.hypot(across)).max(1.0);
    let about_middle = Pose { cx: middle[0], cy: middle[1], size, roll: across.atan2(along).to_degrees() };
    let [cx, cy] = about_middle.to_picture(wanted_middle.map(|at| 0.5 - (at + 0.5) / side as f32));
    Pose { cx, cy, ..about_middle }
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn eyes_land_in_their_places_at_any_size_and_tilt() {
        for (size, roll) in [(60.0, 0.0), (150.0, 37.0), (300.0, -160.0)] {
            let pose = Pose { cx: 200.0, cy: 190.0, size, roll };
            let landmarks = USUAL_LANDMARKS.map(|at| pose.to_picture(at));
            let picture = RgbImage::from_fn(400, 400, |x, y| {
                let on = |[eye_x, eye_y]: [f32; 2]| (x as f32 - eye_x).hypot(y as f32 - eye_y) < size / 20.0;
                Rgb([255 * u8::from(on(landmarks[0])), 255 * u8::from(on(landmarks[1])), 0])
            });
            for landmarks in [Some(landmarks), None] {
                let mut face = Face::new(pose, 1.0);
                face.landmarks = landmarks;
                let aligned = AlignedFace::cut(&picture, &face);
                assert_eq!(aligned.pixels[(60, 79)].0, [255, 0, 0]);
                assert_eq!(aligned.pixels[(99, 79)].0, [0, 255, 0]);
                let patch = aligned.patch();
                assert_eq!(patch.dim(), (56, 46));
                assert_eq!([16, 23, 31].map(|x| patch[(24, x)].round()), [77.0, 0.0, 149.0]);
            }
        }
    }

    #[test]
    fn a_face_past_the_edge_repeats_the_nearest_pixel() {
        let pose = Pose { cx: -5.0, cy: 0.0, size: 30.0, roll: 10.0 };
        let face = Face::new(pose, 1.0);
        let aligned = AlignedFace::cut(&RgbImage::from_pixel(1, 1, Rgb([9, 8, 7])), &face);
        assert!(aligned.pixels.pixels().all(|pixel| pixel.0 == [9, 8, 7]));
    }
}
