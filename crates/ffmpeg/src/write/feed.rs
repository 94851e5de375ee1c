//! How frames travel down the pipe to ffmpeg.

use anyhow::{Context, Result};
use faceswarm_pictures::pixels::Size;

use super::projection;
use crate::probe::SideData;

#[derive(Debug, Clone)]
pub struct Feed {
    size: Size,
    pub(super) frame_length: usize,
    form: Form,
}

#[derive(Debug, Clone)]
enum Form {
    /// Bare pixels at this rate.
    Steady { fps: f64 },
    /// IVF, the simplest format that gives each frame a timestamp. With a projection it is Matroska:
    /// ffmpeg has no option for that, and only passes it on from the input.
    Timed { tag: [u8; 4], time_base: [u32; 2], projection: Vec<u8> },
}

impl Feed {
    /// Of `0x00RRGGBB` pixels. The timestamps only count the frames.
    pub fn steady(size: Size, fps: f64) -> Self {
        Self {
            size,
            frame_length: 4 * size.width as usize * size.height as usize,
            form: Form::Steady { fps },
        }
    }

    /// `tag` names the pixel format. Of the source's `side_data`, the 360° projection and 3D layout go along.
    pub(crate) fn timed(
        size: Size,
        frame_length: usize,
        tag: [u8; 4],
        time_base: [u32; 2],
        side_data: &[SideData],
    ) -> Self {
        let projection = projection::elements(side_data, size);
        Self { size, frame_length, form: Form::Timed { tag, time_base, projection } }
    }

    /// Nothing for a steady one.
    pub(super) fn time_base(&self) -> Option<[u32; 2]> {
        match self.form {
            Form::Steady { .. } => None,
            Form::Timed { time_base, .. } => Some(time_base),
        }
    }

    pub(super) fn seconds(&self, timestamp: i64) -> f64 {
        match self.form {
            Form::Steady { fps } => timestamp as f64 / fps,
            Form::Timed { time_base: [above, below], .. } => {
                timestamp as f64 * f64::from(above) / f64::from(below)
            }
        }
    }

    pub(super) fn input_options(&self) -> Vec<String> {
        let words = match &self.form {
            Form::Steady { fps } => {
                let format = if cfg!(target_endian = "little") { "bgr0" } else { "0rgb" };
                format!("-f rawvideo -pix_fmt {format} -s {} -framerate {fps}", self.size)
            }
            Form::Timed { projection, .. } if projection.is_empty() => "-f ivf -c:v rawvideo".into(),
            Form::Timed { .. } => "-f matroska".into(),
        };
        words.split(' ').map(String::from).collect()
    }

    pub(super) fn header(&self) -> Vec<u8> {
        let Form::Timed { tag, time_base, projection } = &self.form else { return Vec::new() };
        if !projection.is_empty() {
            return projection::header(self.size, *tag, projection);
        }
        let [width, height] = [self.size.width, self.size.height].map(|side| (side as u16).to_le_bytes());
        let [above, below] = time_base.map(u32::to_le_bytes);
        // The version and the header's length come first, and the count of frames, left open, last.
        [&b"DKIF\0\0\x20\0"[..], tag, &width, &height, &below, &above, &[0; 8]].concat()
    }

    pub(super) fn frame_header(&self, timestamp: i64) -> Result<Vec<u8>> {
        let Form::Timed { projection, .. } = &self.form else { return Ok(Vec::new()) };
        let length = u32::try_from(self.frame_length).context("its frames are too large")?;
        Ok(match projection.is_empty() {
            true => [&length.to_le_bytes()[..], &timestamp.to_le_bytes()].concat(),
            false => projection::frame_header(self.seconds(timestamp), self.frame_length),
        })
    }
}
