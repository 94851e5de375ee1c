//! One frame of a source.

use std::time::Instant;

use anyhow::{Result, ensure};
use faceswarm_core::{GrayView, ImageView};
use faceswarm_pictures::picture::jpeg::Jpeg;
use faceswarm_pictures::pixels::{Picture, Size};
use image::{GrayImage, RgbImage};

#[derive(Debug, Clone)]
pub struct Frame {
    /// Counts the source's frames from 0, dropped and damaged ones too.
    pub number: u64,
    /// Seconds into the source.
    pub time: f64,
    /// Seconds on a video file's own clock, which its sound shares.
    pub timestamp: Option<f64>,
    /// The source stopped delivering between the last frame and this one.
    pub follows_gap: bool,
    /// When its last byte reached this program.
    pub arrived: Instant,
    pub picture: Picture,
    pub(super) dropped_before: u64,
    /// If the pixels are still in `jpeg`, how many of them the camera's mode has.
    pub(super) undecoded_pixels: Option<usize>,
    pub(super) jpeg: Vec<u8>,
}

impl Default for Frame {
    /// One black pixel.
    fn default() -> Self {
        Self {
            number: 0,
            time: 0.0,
            timestamp: None,
            follows_gap: false,
            arrived: Instant::now(),
            picture: Picture::default(),
            dropped_before: 0,
            undecoded_pixels: None,
            jpeg: Vec::new(),
        }
    }
}

impl Frame {
    pub fn width(&self) -> usize {
        self.picture.width()
    }

    pub fn height(&self) -> usize {
        self.picture.height()
    }

    pub fn size(&self) -> Size {
        Size { width: self.width() as u32, height: self.height() as u32 }
    }

    /// The pixels to search.
    pub fn view(&self) -> ImageView<'_> {
        self.picture.view()
    }

    pub fn gray(&self) -> GrayView<'_> {
        self.picture.gray()
    }

    pub fn to_gray(&self) -> GrayImage {
        self.picture.to_gray()
    }

    pub fn to_rgb(&self) -> RgbImage {
        self.picture.to_rgb()
    }

    /// Becomes a copy of `other`, in the buffers that it already has.
    pub fn copy_from(&mut self, other: &Frame) {
        self.copy_times_from(other);
        self.picture.copy_from(&other.picture);
    }

    /// Takes the place of `other` in its source, and keeps its own pixels.
    pub fn copy_times_from(&mut self, other: &Frame) {
        (self.number, self.time, self.arrived) = (other.number, other.time, other.arrived);
        (self.timestamp, self.follows_gap) = (other.timestamp, other.follows_gap);
    }

    /// Decodes a frame that arrived as a JPEG.
    pub(super) fn decode(&mut self) -> Result<()> {
        let Some(pixels) = self.undecoded_pixels.take() else { return Ok(()) };
        let jpeg = Jpeg::new(&mut self.jpeg)?;
        // A damaged header may claim any size at all.
        ensure!(jpeg.width * jpeg.height <= 4 * pixels, "the JPEG is of the wrong size");
        jpeg.decode_into(&mut self.picture)
    }
}
