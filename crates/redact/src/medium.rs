//! An input, as a video or as a photo.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use faceswarm_ffmpeg::rewrite::Plan;
use faceswarm_files::output::{self, Outputs};
use faceswarm_files::walk;
use faceswarm_pictures::picture::Pages;

use crate::photo::Photo;

pub(crate) enum Medium {
    Video(Box<Plan>),
    Photo(Box<Photo>),
}

impl Medium {
    /// It fails now if the copy could not be written as `target`, whose folder it makes.
    pub fn open(source: &Path, target: &Path, crf: f32, outputs: &Outputs) -> Result<Self> {
        target.parent().map_or(Ok(()), output::create_folder)?;
        let about = source.metadata().with_context(|| format!("cannot open {}", source.display()))?;
        ensure!(
            about.is_file(),
            "{} is not a file, and cannot be read twice; save it first",
            source.display()
        );
        let is_video = match Pages::open(source) {
            Ok(pages) if !pages.is_animated() => {
                return Ok(Self::Photo(Photo::read(source, pages, target)?.into()));
            }
            Ok(_) => !walk::has_extension(source, &["webp"]),
            Err(error) if walk::is_picture(source) || walk::is_unreadable_picture(source) => {
                return Err(error);
            }
            Err(_) => true,
        };
        ensure!(is_video, "{} is an animated WebP; convert it to a video or a GIF", source.display());
        Ok(Self::Video(Plan::new(source, target, crf, outputs)?.into()))
    }

    pub fn is_video(&self) -> bool {
        matches!(self, Self::Video(_))
    }
}
