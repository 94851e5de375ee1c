//! Cutting a face out of a picture, upright.

use faceswarm_core::Pose;
use image::{Rgb, RgbImage};

/// The square `pose` of `picture`, turned upright and scaled to `side` pixels. Past the picture's
/// edge the nearest pixel is repeated.
pub fn upright_crop(picture: &RgbImage, pose: Pose, side: u32) -> RgbImage {
    // Several samples a pixel when shrinking, or fine detail would alias.
    let samples = (pose.size / side as f32).ceil().clamp(1.0, 8.0) as u32;
    let origin = pose.to_picture([-0.5, -0.5]);
    let step = |corner| {
        let [x, y] = pose.to_picture(corner);
        [(x - origin[0]) / (side * samples) as f32, (y - origin[1]) / (side * samples) as f32]
    };
    let (right, down) = (step([0.5, -0.5]), step([-0.5, 0.5]));
    RgbImage::from_fn(side, side, |x, y| {
        let mut sum = [0.0; 3];
        for sample in 0..samples * samples {
            let (u, v) = (
                (x * samples + sample % samples) as f32 + 0.5,
                (y * samples + sample / samples) as f32 + 0.5,
            );
            let colour =
                bilinear(picture, [0, 1].map(|axis| origin[axis] + u * right[axis] + v * down[axis]));
            sum = std::array::from_fn(|channel| sum[channel] + colour[channel]);
        }
        Rgb(sum.map(|total| (total / (samples * samples) as f32 + 0.5) as u8))
    })
}

fn bilinear(picture: &RgbImage, [x, y]: [f32; 2]) -> [f32; 3] {
    let (last_x, last_y) = (picture.width() - 1, picture.height() - 1);
    let (x, y) = (x.clamp(0.0, last_x as f32), y.clamp(0.0, last_y as f32));
    let (left, top) = ((x as u32).min(last_x), (y as u32).min(last_y));
    let (across, down) = (x - left as f32, y - top as f32);
    let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)]
        .map(|(dx, dy)| picture.get_pixel((left + dx).min(last_x), (top + dy).min(last_y)).0.map(f32::from));
    std::array::from_fn(|n| {
        (a[n] + (b[n] - a[n]) * across) * (1.0 - down) + (c[n] + (d[n] - c[n]) * across) * down
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_face_lying_on_its_side_is_stood_up() {
        let upright = RgbImage::from_fn(4, 4, |x, y| Rgb([x as u8 * 60, y as u8 * 60, 0]));
        let lying = image::imageops::rotate90(&upright);
        assert_eq!(upright_crop(&lying, Pose { cx: 1.5, cy: 1.5, size: 4.0, roll: 90.0 }, 4), upright);
    }

    #[test]
    fn a_square_past_the_edge_repeats_the_edge() {
        let dot = RgbImage::from_pixel(1, 1, Rgb([9, 8, 7]));
        let crop = upright_crop(&dot, Pose { cx: -50.0, cy: 3.0, size: 900.0, roll: 33.0 }, 2);
        assert!(crop.pixels().all(|pixel| pixel.0 == [9, 8, 7]));
    }
}
