//! The detector, as the gallery uses it on files.

use std::path::Path;

use anyhow::Result;
use faceswarm_core::{Detector, Face, GrayView, Model, Settings};
use faceswarm_media::files::picture;
use image::RgbImage;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Finder {
    pub model: Model,
    pub settings: Settings,
}

impl Finder {
    /// Uses one thread, since photos are searched side by side.
    pub(super) fn search_photo(&self, path: &Path) -> Result<(RgbImage, Vec<Face>)> {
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

/// A bar on a terminal's standard error, which clears itself when dropped.
pub(super) fn progress(count: Option<u64>, what: &str) -> ProgressBar {
    let template =
        if count.is_some() { "{wide_bar} {pos}/{len} {msg}, {eta} left" } else { "{spinner} {pos} {msg}" };
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    let bar = count.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style)
        .with_message(what.replace(char::is_control, " "))
        .with_finish(ProgressFinish::AndClear)
}
