//! Judging a copy.

use std::process::Command;

use faceswarm::Pose;
use image::RgbImage;
use serde_json::Value;

use crate::support::*;

/// The share of its fine detail that the middle of a face keeps in the same places.
pub fn detail_left(before: &RgbImage, after: &RgbImage, face: &Pose) -> f32 {
    let apart = (face.size / 25.0).max(2.0);
    let edge = |picture: &RgbImage, [x, y]: [f32; 2]| {
        let green = |y: f32| f32::from(picture.get_pixel(x as u32, (y as u32).min(picture.height() - 1))[1]);
        2.0 * green(y) - green(y - apart) - green(y + apart)
    };
    let points = (0..900).map(|n| face.to_picture([n % 30, n / 30].map(|n| n as f32 / 42.0 - 0.35)));
    let (shared, own) = points.filter(|[x, _]| (0.0..before.width() as f32).contains(x)).fold(
        (0.0, 0.0),
        |(shared, own), point| {
            (shared + edge(before, point) * edge(after, point), own + edge(before, point).powi(2))
        },
    );
    shared / own
}

#[track_caller]
pub fn assert_hidden(before: &RgbImage, after: &RgbImage, face: &Pose) {
    let left = detail_left(before, after, face);
    assert!(left < 0.12, "{face:?} keeps {left} of its detail");
}

#[track_caller]
pub fn assert_shown(before: &RgbImage, after: &RgbImage, face: &Pose) {
    let left = detail_left(before, after, face);
    assert!(left > 0.75, "{face:?} keeps only {left} of its detail");
}

/// The mean difference of the pixels that are clear of [`FACE`].
pub fn change_elsewhere(before: &RgbImage, after: &RgbImage) -> f32 {
    let clear = before
        .enumerate_pixels()
        .filter(|(x, y, _)| (*x as f32 - FACE.cx).hypot(*y as f32 - FACE.cy) > 1.1 * FACE.size);
    let changes: Vec<_> = clear
        .flat_map(|(x, y, pixel)| [0, 1, 2].map(|n| f32::from(pixel[n].abs_diff(after.get_pixel(x, y)[n]))))
        .collect();
    changes.iter().sum::<f32>() / changes.len() as f32
}

#[track_caller]
pub fn probe(scratch: &Scratch, file: &str, options: &str) -> Value {
    let mut command = Command::new("ffprobe");
    command.args(["-v", "error", "-of", "json"]).args(options.split(' ')).arg(scratch.path(file));
    serde_json::from_str(&command.succeeds().stdout).unwrap()
}

/// The first frame, as a player shows it.
#[track_caller]
pub fn first_frame(scratch: &Scratch, video: &str) -> RgbImage {
    scratch.ffmpeg(&format!("-y -i {video} -frames:v 1 -vf scale=320:240 -pix_fmt rgb24 first.png"));
    scratch.picture("first.png")
}
