//! Sizes of frames and pictures, and their limits.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use faceswarm_core::{Error, GrayView};

/// A frame size, written `640x480`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    /// Of a video frame.
    pub const MAX_SIDE: u32 = 16384;

    /// The shape that a viewer shows when a pixel is `aspect` times as wide as it is high. One side
    /// grows, so no detail is lost.
    pub fn with_square_pixels(self, aspect: f64) -> Self {
        let grown = |side: u32, factor: f64| (f64::from(side) * factor.max(1.0)).round() as u32;
        Self { width: grown(self.width, aspect), height: grown(self.height, 1.0 / aspect) }
    }

    pub fn check_video_limit(self) -> Result<()> {
        ensure!(
            [self.width, self.height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)),
            "its frames are {self}, past the limit of {} pixels a side",
            Self::MAX_SIDE
        );
        Ok(())
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=Self::MAX_SIDE).contains(side));
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Self { width: side(width)?, height: side(height)? }))
            .ok_or_else(|| format!("give a width and a height from 1 to {}, such as 640x480", Self::MAX_SIDE))
    }
}

/// A size, or only a shape, written `9:16`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SizeOrShape {
    Size(Size),
    /// Width over height.
    Shape(f64),
}

impl SizeOrShape {
    /// A shape gets the largest size that `frame` holds, with even sides, which encoders want.
    pub fn within(self, frame: Size) -> Size {
        let [width, height] = [frame.width, frame.height].map(|side| f64::from(side & !1));
        let even = |side: f64, most: f64| (2 * (side.min(most) / 2.0).round() as u32).max(2);
        match self {
            Self::Size(size) => size,
            Self::Shape(shape) => {
                Size { width: even(height * shape, width), height: even(width / shape, height) }
            }
        }
    }
}

impl FromStr for SizeOrShape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let part =
            |text: &str| text.trim().parse::<f64>().ok().filter(|part| part.is_normal() && *part > 0.0);
        match text.split_once(':').and_then(|(across, down)| Some(part(across)? / part(down)?)) {
            Some(shape) => Ok(Self::Shape(shape)),
            None => text.parse().map(Self::Size).map_err(|cure| format!("{cure}, or a shape such as 9:16")),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

/// Refuses a picture past the detector's limits, before any memory is set aside for it.
pub fn check_picture_size(width: usize, height: usize) -> Result<()> {
    if width.saturating_mul(height) > GrayView::MAX_PIXELS || width.max(height) > GrayView::MAX_SIDE {
        bail!(Error::TooLarge { width, height });
    }
    ensure!(width > 0 && height > 0, "the picture has no pixels");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_fills_the_frame_one_way_and_a_size_is_as_it_is_given() {
        let within = |typed: &str| {
            Ok::<_, String>(typed.parse::<SizeOrShape>()?.within("1920x1081".parse()?).to_string())
        };
        assert_eq!(
            ["9:16", " 1 : 1", "2.39:1", "9x16"].map(|typed| within(typed).unwrap()),
            ["608x1080", "1080x1080", "1920x804", "9x16"]
        );
        assert!(["0:1", "9:", "inf:1", "-9:-16"].iter().all(|typed| within(typed).is_err()));
    }
}
