//! Uncompressed YUV4MPEG2 video on standard output.

use std::io::{self, Write};

use anyhow::{Context, Result};
use faceswarm_ffmpeg::widen_pipe;
use faceswarm_pictures::pixels::{Matrix, Picture, Size};

use super::frame_rate::as_fraction;
use super::output::VideoOutput;
use crate::note::Note;

pub(super) struct Y4mOutput {
    size: Size,
    /// Sent with the first frame, so that a run that cannot start writes nothing.
    header: Option<String>,
    picture: Picture,
    outlives_reader: bool,
    has_reader: bool,
    tell: fn(Note),
}

impl Y4mOutput {
    pub fn new(size: Size, fps: f64, outlives_reader: bool, tell: fn(Note)) -> Self {
        widen_pipe(&io::stdout());
        let (Size { width, height }, [frames, seconds]) = (size, as_fraction(fps));
        let header = format!(
            "YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n"
        );
        Self {
            size,
            header: Some(header),
            picture: Picture::default(),
            outlives_reader,
            has_reader: true,
            tell,
        }
    }

    fn send(&mut self) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(self.header.take().unwrap_or_default().as_bytes())?;
        stdout.write_all(b"FRAME\n")?;
        self.picture.planes().into_iter().try_for_each(|plane| stdout.write_all(plane))?;
        stdout.flush()
    }
}

impl VideoOutput for Y4mOutput {
    fn write(&mut self, pixels: &[u32]) -> Result<()> {
        if self.has_reader {
            // The format has no place for the matrix, so it is the one that a reader will guess.
            self.picture.set_to_yuv420(pixels, self.size, Matrix::usual_for(self.size));
        }
        self.repeat(pixels)
    }

    fn repeat(&mut self, _pixels: &[u32]) -> Result<()> {
        if !self.has_reader {
            return Ok(());
        }
        match self.send() {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && self.outlives_reader => {
                (self.tell)(Note::ReaderGone);
                self.has_reader = false;
                Ok(())
            }
            sent => sent.context("cannot write the video to standard output"),
        }
    }
}
