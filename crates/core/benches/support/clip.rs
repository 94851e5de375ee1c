//! A video in memory, for the benchmarks.

use std::path::Path;
use std::process::Command;

use crate::{GrayView, ImageView};

pub struct Clip {
    extent: [usize; 2],
    /// In I420.
    pixels: Vec<u8>,
}

impl Clip {
    /// A video, or the pictures that a pattern such as `images/*.jpg` names, in the order of their names.
    pub fn read(input: &Path, extent: [usize; 2]) -> Self {
        let mut ffmpeg = Command::new("ffmpeg");
        if !input.exists() {
            ffmpeg.args(["-pattern_type", "glob"]);
        }
        ffmpeg.arg("-i").arg(input).args(["-f", "rawvideo", "-pix_fmt", "yuvj420p", "-"]);
        let pixels = ffmpeg.output().expect("ffmpeg is installed").stdout;
        assert!(!pixels.is_empty(), "cannot read {}", input.display());
        Self { extent, pixels }
    }

    pub fn frames(&self) -> impl Iterator<Item = ImageView<'_>> {
        let ([width, height], area) = (self.extent, self.extent[0] * self.extent[1]);
        self.pixels.chunks(area * 3 / 2).map(move |frame| {
            let plane = |start: usize, shift: usize| {
                GrayView::new(&frame[start..], width >> shift, height >> shift, width >> shift).unwrap()
            };
            ImageView::planar(plane(0, 0), plane(area, 1), plane(area * 5 / 4, 1)).unwrap()
        })
    }
}
