//! One frame: luma for the search, and the colours as the source gave them, converted only on demand.

use std::time::Instant;

use anyhow::Result;
use faceswarm_core::GrayView;
use image::imageops::{self, FilterType};
use image::{GrayImage, RgbImage};

use super::Size;
use super::colour::{self, Range};

/// What a frame's `colour` buffer holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// Nothing.
    Gray(Range),
    /// A Cb plane and a Cr plane, narrower and shorter than luma by `shift` bits.
    Planar { shift: [u8; 2], range: Range },
    /// Three bytes a pixel.
    Rgb,
    /// Whole YUYV pixels.
    #[cfg(feature = "camera")]
    Yuyv,
    /// Cb and Cr in turn, at half size both ways.
    #[cfg(feature = "camera")]
    Nv12,
    /// A JPEG, with luma yet to be decoded.
    #[cfg(feature = "camera")]
    Jpeg,
}

#[derive(Debug, Clone)]
pub struct Frame {
    /// Counts the source's frames from 0, dropped and damaged ones too.
    pub number: u64,
    /// Seconds into the source.
    pub time: f64,
    /// When its last byte reached this program.
    pub arrived: Instant,
    pub(super) dropped_before: u64,
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) luma: Vec<u8>,
    pub(super) colour: Vec<u8>,
    pub(super) layout: Layout,
    /// Holds a JPEG while `colour` receives its planes.
    #[cfg(feature = "camera")]
    encoded: Vec<u8>,
}

impl Default for Frame {
    /// One black pixel.
    fn default() -> Self {
        Self {
            number: 0,
            time: 0.0,
            arrived: Instant::now(),
            dropped_before: 0,
            width: 1,
            height: 1,
            luma: vec![0],
            colour: Vec::new(),
            layout: Layout::Gray(Range::Full),
            #[cfg(feature = "camera")]
            encoded: Vec::new(),
        }
    }
}

impl Frame {
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// The pixels to search.
    pub fn gray(&self) -> GrayView<'_> {
        GrayView::new(&self.luma, self.width, self.height, self.width)
            .expect("sources check their frames' sizes")
    }

    pub fn to_gray(&self) -> GrayImage {
        GrayImage::from_raw(self.width as u32, self.height as u32, self.luma.clone())
            .expect("luma fills the frame")
    }

    /// The frame in colour, or in grey if the source was opened without `colour`.
    pub fn to_rgb(&self) -> RgbImage {
        let mut pixels = Vec::new();
        self.paint(&mut pixels, false);
        colour::unpack(&pixels, self.width, self.height)
    }

    /// Replaces `pixels` with the frame's, as `0x00RRGGBB`.
    pub fn paint(&self, pixels: &mut Vec<u32>, mirrored: bool) {
        pixels.resize(self.width * self.height, 0);
        for (y, row) in pixels.chunks_mut(self.width).enumerate() {
            colour::paint_row(self, y, row);
            // Now, while the row is in cache.
            if mirrored {
                row.reverse();
            }
        }
    }

    /// Becomes a copy of `other`, in the buffers that it already has.
    pub fn copy_from(&mut self, other: &Frame) {
        (self.number, self.time, self.arrived) = (other.number, other.time, other.arrived);
        (self.width, self.height, self.layout) = (other.width, other.height, other.layout);
        self.luma.clone_from(&other.luma);
        self.colour.clone_from(&other.colour);
    }

    /// Sets the size and layout, and makes `luma` fit. Its content is left to the caller.
    pub(super) fn reshape(&mut self, width: usize, height: usize, layout: Layout) {
        (self.width, self.height, self.layout) = (width, height, layout);
        self.luma.resize(width * height, 0);
    }

    pub(super) fn set_pictures(&mut self, gray: GrayImage, rgb: Option<RgbImage>) {
        (self.width, self.height) = (gray.width() as usize, gray.height() as usize);
        self.layout = Layout::Gray(Range::Full);
        if let Some(rgb) = rgb.filter(|rgb| rgb.dimensions() == gray.dimensions()) {
            (self.layout, self.colour) = (Layout::Rgb, rgb.into_raw());
        }
        self.luma = gray.into_raw();
    }

    pub(super) fn resize(&mut self, Size { width, height }: Size) {
        if (self.width, self.height) != (width as usize, height as usize) {
            let has_colour = !matches!(self.layout, Layout::Gray(_));
            let rgb =
                has_colour.then(|| imageops::resize(&self.to_rgb(), width, height, FilterType::Triangle));
            self.set_pictures(imageops::resize(&self.to_gray(), width, height, FilterType::Triangle), rgb);
        }
    }

    /// Decodes a frame that arrived as a JPEG.
    #[cfg(feature = "camera")]
    pub(super) fn develop(&mut self, keep_colour: bool) -> Result<()> {
        if self.layout != Layout::Jpeg {
            return Ok(());
        }
        std::mem::swap(&mut self.encoded, &mut self.colour);
        self.layout = Layout::Gray(Range::Full);
        let jpeg = crate::files::jpeg::Jpeg::new(&mut self.encoded)?;
        // A damaged header may claim any size at all.
        anyhow::ensure!(
            jpeg.width * jpeg.height <= 4 * self.width * self.height,
            "the JPEG is of the wrong size"
        );
        (self.width, self.height) = (jpeg.width, jpeg.height);
        if !keep_colour {
            return jpeg.read_luma(&mut self.luma);
        }
        if let Some(shift) = jpeg.read_planes(&mut self.luma, &mut self.colour)? {
            self.layout = Layout::Planar { shift, range: Range::Full };
        }
        Ok(())
    }

    #[cfg(not(feature = "camera"))]
    pub(super) fn develop(&mut self, _keep_colour: bool) -> Result<()> {
        Ok(())
    }
}
