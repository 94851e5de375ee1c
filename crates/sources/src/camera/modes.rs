//! A camera's modes, best first. nokhwa's own choices may land on 1 frame a second.

use std::fmt;

use faceswarm_pictures::pixels::Size;
use nokhwa::utils::{CameraFormat, FrameFormat};

use crate::spec::SourceOptions;

/// The formats that can be opened, cheapest to read first, by their V4L2 names.
pub(super) const FORMATS: [(&str, FrameFormat); 5] = [
    ("YUYV", FrameFormat::YUYV),
    ("NV12", FrameFormat::NV12),
    ("MJPG", FrameFormat::MJPEG),
    ("RGB3", FrameFormat::RAWRGB),
    ("BGR3", FrameFormat::RAWBGR),
];
const USUAL_SIZE: Size = Size { width: 640, height: 480 };
const USUAL_FPS: f64 = 30.0;
/// From here up, a faster mode is not worth a worse size.
const SMOOTH_FPS: f64 = 24.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Mode {
    pub format: String,
    pub size: Size,
    pub fps: f64,
}

impl Mode {
    /// Without ffmpeg.
    pub fn can_open(&self) -> bool {
        self.request().is_some()
    }

    /// As people write it: 29.97.
    pub fn rounded_fps(&self) -> f64 {
        (self.fps * 100.0).round() / 100.0
    }

    /// `None` for a format that nokhwa lacks, or a rate that is not whole, which it refuses.
    pub(super) fn request(&self) -> Option<CameraFormat> {
        let (_, format) = FORMATS[self.format_rank()?];
        let is_whole = self.fps >= 1.0 && self.fps.fract() == 0.0;
        is_whole.then(|| CameraFormat::new_from(self.size.width, self.size.height, format, self.fps as u32))
    }

    fn format_rank(&self) -> Option<usize> {
        FORMATS.iter().position(|(name, _)| *name == self.format)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} at {} fps", self.size, self.format, self.rounded_fps())
    }
}

/// Sorts the best first. What the user wished for counts most; otherwise rate comes before size.
pub(super) fn rank(modes: &mut [Mode], wishes: SourceOptions) {
    let apart = |one: f64, other: f64| (1e3 * (one / other).ln().abs()) as u64;
    modes.sort_by_key(|mode| {
        let size = wishes.size.unwrap_or(USUAL_SIZE);
        let size_miss = apart(mode.size.width.into(), size.width.into())
            + apart(mode.size.height.into(), size.height.into());
        let rate_miss = apart(mode.fps, wishes.fps.unwrap_or(USUAL_FPS));
        let slowness = apart(mode.fps.min(SMOOTH_FPS), SMOOTH_FPS);
        let misses = match (wishes.size, wishes.fps) {
            (None, None) => [slowness, size_miss, rate_miss],
            (Some(_), None) => [size_miss, slowness, rate_miss],
            (Some(_), Some(_)) => [size_miss, rate_miss, 0],
            (None, Some(_)) => [rate_miss, size_miss, 0],
        };
        (misses, mode.format_rank().unwrap_or(FORMATS.len()))
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best(offered: &[(&str, &str, f64)], size: Option<&str>, fps: Option<f64>) -> String {
        let mode = |&(format, size, fps): &(&str, &str, f64)| Mode {
            format: format.into(),
            size: size.parse().unwrap(),
            fps,
        };
        let mut modes: Vec<_> = offered.iter().map(mode).collect();
        rank(&mut modes, SourceOptions { size: size.map(|size| size.parse().unwrap()), fps });
        modes[0].to_string()
    }

    #[test]
    fn rate_comes_before_size_unless_a_size_is_wished_for() {
        let webcam = [
            ("YUYV", "320x180", 1.0),
            ("YUYV", "640x480", 10.0),
            ("YUYV", "1280x720", 10.0),
            ("MJPG", "1280x720", 30.0),
            ("MJPG", "800x600", 30.0),
            ("YUYV", "800x600", 30.0),
            ("MJPG", "320x180", 60.0),
        ];
        assert_eq!(best(&webcam, None, None), "800x600 YUYV at 30 fps");
        assert_eq!(best(&webcam, Some("1920x1080"), None), "1280x720 MJPG at 30 fps");
        assert_eq!(best(&webcam, Some("1280x720"), Some(12.0)), "1280x720 YUYV at 10 fps");
        assert_eq!(best(&webcam, None, Some(60.0)), "320x180 MJPG at 60 fps");
    }
}
