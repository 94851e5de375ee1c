//! `--output`: the annotated video.

mod encoder;
mod frame_rate;

use std::path::Path;

use anyhow::Result;
use image::RgbImage;
use image::imageops::{self, FilterType};

use super::canvas::Canvas;
use super::overlay::{Style, draw_frame};
use super::processed::{Processed, Sink};
use crate::pixels::Size;
use encoder::Encoder;
use frame_rate::RateConverter;

pub struct VideoWriter {
    encoder: Encoder,
    size: (usize, usize),
    style: Style,
    canvas: Canvas,
    rate: RateConverter,
}

impl VideoWriter {
    /// `path` is from a [`Recording`](crate::files::output::Recording). `size` is the first frame's.
    pub fn create(path: &Path, size: (usize, usize), fps: f64, style: Style) -> Result<Self> {
        // Some files state their timer's rate, such as 1000, for their frame rate.
        let fps = if (0.01..=240.0).contains(&fps) { fps } else { 30.0 };
        let encoder = Encoder::start(path, Size { width: size.0 as u32, height: size.1 as u32 }, fps)?;
        Ok(Self { encoder, size, style, canvas: Canvas::default(), rate: RateConverter::new(fps) })
    }
}

impl Sink for VideoWriter {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        let Some(repeats) = self.rate.repeats_before(processed.frame.time) else { return Ok(()) };
        (0..repeats).try_for_each(|_| self.encoder.write(&self.canvas.pixels))?;
        draw_frame(&mut self.canvas, processed, self.style);
        if (self.canvas.width, self.canvas.height) != self.size {
            self.canvas = between_bars(&self.canvas, self.size);
        }
        self.encoder.write(&self.canvas.pixels)
    }

    fn finish(&mut self) -> Result<()> {
        self.encoder.finish()
    }
}

/// A video has one size, so a frame of another is scaled to fit, in its true shape, and centred on black.
fn between_bars(canvas: &Canvas, (width, height): (usize, usize)) -> Canvas {
    let (across, down) = canvas.size_to_fit(width, height);
    let scaled = imageops::resize(&canvas.to_rgb(), across as u32, down as u32, FilterType::Triangle);
    let mut whole = RgbImage::new(width as u32, height as u32);
    imageops::replace(&mut whole, &scaled, (width - across) as i64 / 2, (height - down) as i64 / 2);
    Canvas::from_rgb(&whole)
}
