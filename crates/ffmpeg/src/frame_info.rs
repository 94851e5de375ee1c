//! What the `showinfo` filter says of each frame.

use std::time::Instant;

use faceswarm_pictures::pixels::{Encoding, HdrTransfer, Layout, Matrix, Range, Size};

/// The formats that ffmpeg may hand over. It converts any other to the nearest of them.
pub(super) const PIXEL_FORMATS: [(&str, Layout); 7] = [
    ("yuv420p", Layout::YUV420),
    ("yuvj420p", Layout::YUV420),
    ("yuv422p", Layout::YUV422),
    ("yuvj422p", Layout::YUV422),
    ("yuv444p", Layout::YUV444),
    ("yuvj444p", Layout::YUV444),
    ("rgb24", Layout::Rgb),
];

#[derive(Debug, Clone, Copy)]
pub struct FrameInfo {
    /// In seconds, on the source's own clock.
    pub timestamp: Option<f64>,
    /// When ffmpeg had decoded it.
    pub decoded: Instant,
    pub(super) size: Size,
    pub(super) layout: Layout,
    pub(super) range: Range,
    pub(super) matrix: Option<Matrix>,
    pub(super) hdr: Option<HdrTransfer>,
}

impl FrameInfo {
    /// From a frame's first line: `n: 7 pts: 280000 pts_time:0.28 fmt:yuv420p sar:1/1 s:640x360 i:P`.
    pub(super) fn begin(line: &str) -> Option<Self> {
        let (before, after) = line.split_once(" pts_time:")?;
        let microseconds = before.rsplit_once(" pts:")?.1.trim();
        let field = |name| after.split_ascii_whitespace().find_map(|field| field.strip_prefix(name));
        let (width, height) = field("s:")?.split_once('x')?;
        let (format, layout) = PIXEL_FORMATS.into_iter().find(|(name, _)| Some(*name) == field("fmt:"))?;
        Some(Self {
            timestamp: microseconds.parse::<i64>().ok().map(|microseconds| microseconds as f64 / 1e6),
            decoded: Instant::now(),
            size: Size { width: width.parse().ok()?, height: height.parse().ok()? },
            layout,
            range: if format.starts_with("yuvj") || layout == Layout::Rgb {
                Range::Full
            } else {
                Range::Limited
            },
            matrix: None,
            hdr: None,
        })
    }

    /// Takes in a later line, and tells whether it was the frame's last. The colours are printed in
    /// pieces, which another thread's message may part.
    pub(super) fn complete(&mut self, line: &str) -> bool {
        let says = |words| line.contains(words);
        if says("color_range:pc") {
            self.range = Range::Full;
        }
        if says("color_space:bt709") || says("color_space:smpte240m") {
            self.matrix = Some(Matrix::Bt709);
        } else if says("color_space:bt2020") {
            self.matrix = Some(Matrix::Bt2020);
        } else if says("color_space:bt470bg") || says("color_space:smpte170m") || says("color_space:fcc") {
            self.matrix = Some(Matrix::Bt601);
        }
        if says("color_trc:arib-std-b67") {
            self.hdr = Some(HdrTransfer::Hlg);
        } else if says("color_trc:smpte2084") {
            self.hdr = Some(HdrTransfer::Pq);
        }
        says("color_trc:")
    }

    /// `stored` is the size before any scaling, which is what an untagged video is judged by.
    pub(super) fn encoding(&self, stored: Size) -> Encoding {
        match self.matrix.or(self.hdr.map(|_| Matrix::Bt2020)) {
            Some(matrix) => Encoding { matrix, range: self.range },
            None => Encoding::untagged(stored, self.range),
        }
    }
}
