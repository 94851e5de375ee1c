//! A folder of pictures played as a video.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Frame;
use super::capture::{FrameReader, Step};
use crate::files::{picture, walk};

pub(super) struct Folder {
    pictures: Vec<PathBuf>,
    fps: f64,
    colour: bool,
}

impl Folder {
    /// `path` may also be one picture.
    pub fn open(path: &Path, fps: f64, colour: bool) -> Result<Self> {
        let pictures = walk::pictures_in(path)?;
        ensure!(
            !pictures.is_empty(),
            "{} holds no pictures; name the folder that the frames are in",
            path.display()
        );
        Ok(Self { pictures, fps, colour })
    }

    pub fn len(&self) -> u64 {
        self.pictures.len() as u64
    }

    fn load(&self, path: &Path, frame: &mut Frame) -> Result<()> {
        let gray = picture::load_gray(path)?;
        frame.set_pictures(gray, self.colour.then(|| picture::load_rgb(path)).transpose()?);
        Ok(())
    }
}

impl FrameReader for Folder {
    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step> {
        let Some(path) = self.pictures.get(number as usize) else { return Ok(Step::End) };
        frame.time = number as f64 / self.fps;
        match self.load(path, frame) {
            Ok(()) => Ok(Step::Filled),
            Err(error) if self.pictures.len() == 1 => Err(error),
            Err(error) => Ok(Step::Unreadable(error)),
        }
    }
}
