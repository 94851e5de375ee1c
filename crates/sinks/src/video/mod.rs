//! `--output`: the video, as a file, a pipe or a camera for other programs.

mod destination;
mod encoder;
mod frame_rate;
#[cfg(all(feature = "camera", target_os = "linux"))]
mod loopback;
mod output;
mod sound;
mod y4m;

use std::path::Path;

use anyhow::Result;
use faceswarm_pictures::pixels::Size;
use faceswarm_sources::Timeline;
use image::RgbImage;
use image::imageops::{self, FilterType};

use super::canvas::Canvas;
use super::overlay::{Style, draw_frame};
use super::processed::{Processed, Sink};
use crate::note::Note;
pub use destination::Destination;
use encoder::Encoder;
use frame_rate::RateConverter;
use output::VideoOutput;
pub use sound::Sound;
use y4m::Y4mOutput;

#[derive(Debug, Clone, Copy)]
pub struct VideoFormat {
    /// The first frame's.
    pub size: Size,
    /// As the source states it.
    pub fps: f64,
    pub style: Style,
}

impl VideoFormat {
    /// Some files state their timer's rate, such as 1000, for their frame rate.
    fn rate(&self) -> f64 {
        if (0.01..=240.0).contains(&self.fps) { self.fps } else { 30.0 }
    }
}

pub struct VideoWriter {
    output: Box<dyn VideoOutput>,
    size: (usize, usize),
    style: Style,
    canvas: Canvas,
    /// `None` for an output that is watched live, and so takes each frame when it comes.
    rate: Option<RateConverter>,
    /// With sound, frames are timed by the rule that it is.
    timeline: Option<Timeline>,
}

impl VideoWriter {
    /// `path` is from a [`Recording`](faceswarm_files::output::Recording).
    pub fn to_file(path: &Path, format: VideoFormat, sound: Option<&Sound>, tell: fn(Note)) -> Result<Self> {
        let encoder = Encoder::start(path, format.size, format.rate(), sound, tell)?;
        let Some(longest_gap) = encoder.longest_gap else { return Ok(Self::new(Box::new(encoder), format)) };
        Ok(Self {
            rate: Some(RateConverter::filling_every_gap(format.rate())),
            timeline: Some(Timeline::closing_gaps_over(longest_gap, format.fps)),
            ..Self::new(Box::new(encoder), format)
        })
    }

    /// With `outlives_reader` a closed pipe is no error, for a command that has other outputs to finish.
    pub fn to_standard_output(format: VideoFormat, outlives_reader: bool, tell: fn(Note)) -> Self {
        Self::new(Box::new(Y4mOutput::new(format.size, format.rate(), outlives_reader, tell)), format)
    }

    #[cfg(all(feature = "camera", target_os = "linux"))]
    pub fn to_loopback(index: u32, format: VideoFormat) -> Result<Self> {
        let output = loopback::LoopbackOutput::open(index, format.size, format.rate())?;
        Ok(Self { rate: None, ..Self::new(Box::new(output), format) })
    }

    #[cfg(not(all(feature = "camera", target_os = "linux")))]
    pub fn to_loopback(index: u32, _format: VideoFormat) -> Result<Self> {
        anyhow::bail!(
            "cannot write to /dev/video{index}: that needs Linux, and a build with the `camera` feature"
        )
    }

    fn new(output: Box<dyn VideoOutput>, format: VideoFormat) -> Self {
        let (size, style) = ((format.size.width as usize, format.size.height as usize), format.style);
        Self {
            output,
            size,
            style,
            canvas: Canvas::default(),
            rate: Some(RateConverter::new(format.rate())),
            timeline: None,
        }
    }
}

impl Sink for VideoWriter {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        let frame = processed.frame;
        let time = self.timeline.as_mut().map_or(frame.time, |timeline| timeline.time_of(frame.timestamp));
        let repeats = self.rate.as_mut().map_or(Some(0), |rate| rate.repeats_before(time));
        let Some(repeats) = repeats else { return Ok(()) };
        (0..repeats).try_for_each(|_| self.output.repeat(&self.canvas.pixels))?;
        draw_frame(&mut self.canvas, processed, self.style);
        if (self.canvas.width, self.canvas.height) != self.size {
            self.canvas = between_bars(&self.canvas, self.size);
        }
        self.output.write(&self.canvas.pixels)
    }

    fn writes_video(&self) -> bool {
        true
    }

    fn finish(&mut self) -> Result<()> {
        self.output.finish()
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
