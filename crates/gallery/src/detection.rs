//! The detector, as the gallery uses it on files.

use anyhow::Result;
use faceswarm_core::{Detector, Face, Model, Settings};
use faceswarm_media::files::picture::Picture;
use image::RgbImage;

/// What the search flags chose.
pub struct DetectorConfig {
    pub model: Model,
    pub settings: Settings,
}

impl DetectorConfig {
    /// Uses one thread, since photos are searched side by side.
    pub(super) fn detect_in_photo(&self, photo: Picture) -> Result<(RgbImage, Vec<Face>)> {
        let mut settings = self.settings.clone();
        settings.threads = 1;
        let faces = Detector::new(&self.model, &settings)?.detect_image(photo.view()).to_vec();
        Ok((photo.into_rgb(), faces))
    }
}
