//! Scaling and turning a picture together with its truth.

use anyhow::{Result, ensure};
use faceswarm_core::{GrayView, Pose, wrap_degrees};
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};

use super::truth::{Record, TrueFace};
use crate::error::Error;

#[derive(Debug, Clone, Copy)]
pub struct Warp {
    pub scale: f32,
    /// Degrees clockwise.
    pub turn: f32,
}

impl Warp {
    pub fn changes_nothing(self) -> bool {
        self.scale == 1.0 && self.turn == 0.0
    }

    /// A turned picture lies on a black canvas that just holds it, so that no face is cut off.
    pub fn apply(self, picture: RgbImage, record: &Record) -> Result<(RgbImage, Record)> {
        let before = [picture.width(), picture.height()].map(|side| side as f32);
        let scaled = before.map(|side| (side * self.scale).round().max(1.0));
        let (sin, cos) = self.turn.to_radians().sin_cos();
        let canvas = [0, 1].map(|axis| (scaled[axis] * cos.abs() + scaled[1 - axis] * sin.abs()).round());
        ensure!(canvas[0] * canvas[1] <= GrayView::MAX_PIXELS as f32, Error::WarpedTooLarge);
        // The scaled picture's frame on the canvas, in pixels from the picture's centre.
        let frame =
            Pose { cx: (canvas[0] - 1.0) / 2.0, cy: (canvas[1] - 1.0) / 2.0, size: 1.0, roll: self.turn };

        let mut picture = picture;
        if scaled != before {
            picture = imageops::resize(&picture, scaled[0] as u32, scaled[1] as u32, FilterType::Triangle);
        }
        if self.turn != 0.0 {
            picture = RgbImage::from_fn(canvas[0] as u32, canvas[1] as u32, |x, y| {
                let from_centre = frame.to_face([x as f32, y as f32]);
                let [u, v] = [0, 1].map(|axis| from_centre[axis] / scaled[axis] + 0.5);
                imageops::sample_bilinear(&picture, u, v).unwrap_or(Rgb([0; 3]))
            });
        }
        let moved = |point: [f32; 2]| {
            frame.to_picture([0, 1].map(|axis| ((point[axis] + 0.5) / before[axis] - 0.5) * scaled[axis]))
        };
        let faces = record.faces.iter().map(|face| {
            let [cx, cy] = moved([face.cx, face.cy]);
            let roll = face.roll.map(|roll| wrap_degrees(roll + self.turn));
            TrueFace {
                cx,
                cy,
                size: face.size * self.scale,
                roll,
                eyes: face.eyes.map(|eyes| eyes.map(moved)),
                ..*face
            }
        });
        Ok((picture, Record { faces: faces.collect(), ..record.clone() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_truth_moves_with_the_pixels() {
        let spot = |x: u32, y: u32| Rgb([if x.abs_diff(150) < 6 && y.abs_diff(30) < 6 { 255 } else { 0 }; 3]);
        let record =
            serde_json::from_str(r#"{"frame":0,"faces":[{"cx":150,"cy":30,"size":20,"roll":5}]}"#).unwrap();
        for (scale, turn) in [(1.0, 0.0), (0.3, 0.0), (0.3, 20.0), (1.0, 90.0), (2.0, -135.0)] {
            let (picture, moved) =
                Warp { scale, turn }.apply(RgbImage::from_fn(200, 120, spot), &record).unwrap();
            let sum = |weight: fn(u32, u32) -> u32| -> f32 {
                picture
                    .enumerate_pixels()
                    .map(|(x, y, pixel)| (weight(x, y) * u32::from(pixel[0])) as f32)
                    .sum()
            };
            let (cx, cy) = (sum(|x, _| x) / sum(|_, _| 1), sum(|_, y| y) / sum(|_, _| 1));
            let face = moved.faces[0];
            assert!((face.cx - cx).hypot(face.cy - cy) < 0.15, "{scale} {turn}: {face:?} at {cx} {cy}");
            assert_eq!((face.size, face.roll), (20.0 * scale, Some(5.0 + turn)));
        }
    }
}
