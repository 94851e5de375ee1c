//! The pictures that `detect` writes: crops and annotated copies.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use faceswarm_core::{Face, ImageView, Model, Settings, covers};
use faceswarm_files::output::{self, Outputs};
use faceswarm_pictures::picture;
use faceswarm_sinks::overlay::{self, Style};
use faceswarm_sinks::{Canvas, crops};
use image::RgbImage;

use super::jobs::{Job, with_ending};
use crate::cures::describe;

pub(super) struct PictureWriter<'a> {
    pub outputs: &'a Outputs,
    pub copies: Option<&'a Path>,
    pub crops: Option<&'a Path>,
    pub style: Style,
    /// For the search of its own that `--blur` makes.
    pub model: &'a Model,
    pub settings: &'a Settings,
}

impl PictureWriter<'_> {
    pub fn has_work(&self, faces: &[Face]) -> bool {
        self.copies.is_some() || (self.crops.is_some() && !faces.is_empty())
    }

    /// Fails if the job's copy may not be written.
    pub fn check(&self, job: &Job) -> Result<()> {
        self.copy_path(job).map_or(Ok(()), |path| self.outputs.check(&path)).map_err(as_failure)
    }

    pub fn write(&self, job: &Job, picture: &RgbImage, faces: &[Face]) -> Result<()> {
        if let Some(folder) = self.crops {
            for (number, face) in (1..).zip(faces) {
                let path = folder.join(with_ending(&job.stem, &format!("-face-{number}.png")));
                self.save(&path, &crops::portrait(picture, face.pose))?;
            }
        }
        if let Some(path) = self.copy_path(job) {
            let mut canvas = Canvas::from_rgb(picture);
            overlay::draw(&mut canvas, faces, &self.unreported(picture)?, self.style);
            self.save(&path, &canvas.to_rgb())?;
        }
        Ok(())
    }

    /// The small and faint faces, which are hidden but not logged.
    fn unreported(&self, picture: &RgbImage) -> Result<Vec<Face>> {
        if !self.style.blur {
            return Ok(Vec::new());
        }
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        Ok(covers::in_picture(self.model, self.settings, ImageView::rgb(picture, width, height, 3 * width)?)
            .faces)
    }

    fn copy_path(&self, job: &Job) -> Option<PathBuf> {
        let own_extension = job.path.extension().filter(|_| picture::is_jpeg_name(&job.path));
        let ending = format!(".{}", own_extension.unwrap_or("png".as_ref()).display());
        Some(self.copies?.join(with_ending(&job.stem, &ending)))
    }

    fn save(&self, path: &Path, picture: &RgbImage) -> Result<()> {
        path.parent().map_or(Ok(()), output::create_folder)?;
        picture::save(picture, path, self.outputs).map_err(as_failure)
    }
}

/// The user did not name these files, so a clash is a failure and not wrong usage.
fn as_failure(error: anyhow::Error) -> anyhow::Error {
    anyhow!(describe(&error))
}
