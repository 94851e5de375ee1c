//! The detector, as the gallery uses it on files.

use std::path::Path;

use anyhow::Result;
use faceswarm_core::{Detector, Face, GrayView, Model, Settings};
use faceswarm_media::files::picture;
use image::RgbImage;

/// What the search flags chose.
pub struct DetectorConfig {
    pub model: Model,
    pub settings: Settings,
}

impl DetectorConfig {
    /// Uses one thread, since photos are searched side by side.
    pub(super) fn detect_in_photo(&self, path: &Path) -> Result<(RgbImage, Vec<Face>)> {
        let photo = picture::load_rgb(path)?;
        let gray: Vec<u8> = photo.as_chunks().0.iter().copied().map(picture::luma).collect();
        let (width, height) = (photo.width() as usize, photo.height() as usize);
        let mut settings = self.settings.clone();
        settings.threads = 1;
        let mut detector = Detector::new(&self.model, &settings)?;
        let faces = detector.detect(GrayView::new(&gray, width, height, width)?).to_vec();
        Ok((photo, faces))
    }
}
