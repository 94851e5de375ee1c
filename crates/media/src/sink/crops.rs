//! `--crops`: each face saved upright.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faceswarm_core::Pose;
use image::RgbImage;

use super::best_frames::BestFrames;
use super::crop::upright_crop;
use super::{Processed, Sink};
use crate::files::{output, picture};

/// Room around the face's square for hair and chin.
const MARGIN: f32 = 1.5;
const MAX_SIDE: f32 = 2048.0;

/// The head, at the picture's own resolution.
pub fn portrait(picture: &RgbImage, pose: Pose) -> RgbImage {
    let size = pose.size * MARGIN;
    upright_crop(picture, Pose { size, ..pose }, (size.round().min(MAX_SIDE) as u32).max(1))
}

/// Saves the best frame of each track once the track is over.
pub struct TrackCrops {
    folder: PathBuf,
    overwrite: bool,
    best: BestFrames<(String, RgbImage)>,
}

impl TrackCrops {
    pub fn create(folder: &Path, overwrite: bool) -> Result<Self> {
        output::create_folder(folder)?;
        // Better now than when the first track ends, an hour into a recording.
        for entry in folder
            .read_dir()?
            .flatten()
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"track-"))
        {
            output::check_free(&entry.path(), overwrite)?;
        }
        Ok(Self { folder: folder.into(), overwrite, best: BestFrames::default() })
    }

    fn save(&self, crops: Vec<(String, RgbImage)>) -> Result<()> {
        crops.iter().try_for_each(|(name, crop)| picture::save(crop, &self.folder.join(name), self.overwrite))
    }
}

impl Sink for TrackCrops {
    fn accept(&mut self, Processed { frame, faces, .. }: Processed<'_>) -> Result<()> {
        let mut picture = None;
        let over = self.best.update(frame, faces, |face| {
            let name = format!("track-{}-frame-{}.png", face.id.unwrap_or(0), frame.number);
            (name, portrait(picture.get_or_insert_with(|| frame.to_rgb()), face.pose))
        });
        self.save(over)
    }

    fn finish(&mut self) -> Result<()> {
        let rest = self.best.finish();
        self.save(rest)
    }
}
