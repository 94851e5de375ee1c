//! What a player shows of a video file: which stream, cropped and turned how.
//!
//! ffmpeg's own answer depends on its version, so every decoder of a file is told this one.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::probe::{Probe, SideData, Stream};
use super::stored_crop::StoredCrop;

/// The default leaves it all to ffmpeg.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub(super) stream: Option<usize>,
    pub(super) rotation: Option<Rotation>,
    /// Of the stream, and then of its first frame.
    pub(super) side_data: Vec<SideData>,
    filters: Vec<String>,
}

/// A display matrix, which takes `(x, y)` to `(ax + cy, bx + dy)`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rotation {
    /// Anticlockwise, from 0 to 359.
    pub degrees: i32,
    matrix: [f64; 4],
}

impl View {
    /// An error gives the bare cause.
    pub fn of(path: &Path) -> Result<Self> {
        let probe = Probe::with_first_frame(path, "V")?;
        let video = probe.video().context("it has no video")?;
        let mut side_data = video.side_data_list.clone();
        let frames = match probe.frames.iter().all(|frame| frame.stream_index == video.index) {
            true => probe.frames.clone(),
            false => Probe::with_first_frame(path, &video.index.to_string())?.frames,
        };
        side_data.extend(frames.into_iter().flat_map(|frame| frame.side_data_list));
        // H.264 and HEVC may state it once, with the first frame, and it holds for the rest.
        let rotation = side_data.iter().find_map(Rotation::of);
        let nth = probe.streams.iter().take_while(|stream| stream.index != video.index).count();
        let filters =
            crop_filter(path, video, nth).into_iter().chain(rotation.map(Rotation::filter)).collect();
        Ok(Self { stream: Some(video.index), rotation, side_data, filters })
    }

    pub(super) fn input_option(&self) -> Option<&'static str> {
        self.rotation.map(|_| "-noautorotate")
    }

    /// Its own filters, and then `others`.
    pub(super) fn filters_before(&self, others: &str) -> String {
        self.filters.iter().map(String::as_str).chain([others]).collect::<Vec<_>>().join(",")
    }
}

fn crop_filter(path: &Path, video: &Stream, nth: usize) -> Option<String> {
    // An ffmpeg that reports the crop also applies it.
    if video.side_data_list.iter().any(|data| data.contains_key("crop_top")) {
        return None;
    }
    let file = BufReader::new(File::open(path).ok()?);
    let StoredCrop { margins, display_size } = StoredCrop::read(file, nth, [video.width, video.height])?;
    let [left, top, right, bottom] = margins;
    let shape = display_size.map(|[width, height]| format!(",setdar={width}/{height}:max=65535"));
    Some(format!("crop=iw-{}:ih-{}:{left}:{top}{}", left + right, top + bottom, shape.unwrap_or_default()))
}

impl Rotation {
    /// Nothing if it leaves the picture as it is.
    fn of(data: &SideData) -> Option<Self> {
        // Three rows such as `00000000:  0  -65536  0`.
        let rows = data.get("displaymatrix")?.as_str()?;
        let numbers: Vec<f64> = rows.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let [a, b, _, c, d, ..] = numbers[..] else { return None };
        let degrees = (data.get("rotation").and_then(Value::as_f64)?.round() as i32).rem_euclid(360);
        let rotation = Self { degrees, matrix: [a, b, c, d] };
        (a * d != b * c && (degrees != 0 || rotation.is_mirrored())).then_some(rotation)
    }

    pub fn is_mirrored(self) -> bool {
        let [a, b, c, d] = self.matrix;
        a * d < b * c
    }

    fn filter(self) -> String {
        let [a, b, c, d] = self.matrix.map(|entry| entry < 0.0);
        let filter = match (self.degrees % 180, [a, d], [b, c]) {
            (0, [true, true], _) => "hflip,vflip",
            (0, [true, false], _) => "hflip",
            (0, ..) => "vflip",
            (90, _, [false, false]) => "transpose=cclock_flip",
            (90, _, [false, true]) => "transpose=clock",
            (90, _, [true, false]) => "transpose=cclock",
            (90, ..) => "transpose=clock_flip",
            _ => return format!("rotate=-{}*PI/180", self.degrees),
        };
        filter.into()
    }
}
