//! `--crops`: each face saved upright.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faceswarm_core::Pose;
use faceswarm_files::output::{self, Outputs};
use faceswarm_pictures::picture;
use image::RgbImage;

use super::best_frames::BestFrames;
use super::crop::upright_crop;
use super::{Processed, Sink};

/// Room around the face's square for hair and chin.
const MARGIN: f32 = 1.5;
const MAX_SIDE: f32 = 2048.0;

/// The head, at the picture's own resolution.
pub fn portrait(picture: &RgbImage, pose: Pose) -> RgbImage {
    let size = pose.size * MARGIN;
    upright_crop(picture, Pose { size, ..pose }, (size.round().min(MAX_SIDE) as u32).max(1))
}

fn track_crop_name(id: u64, frame: u64) -> String {
    format!("track-{id}-frame-{frame}.png")
}

/// The track and the frame of a crop that `run` saved.
pub fn parse_track_crop_name(name: &str) -> Option<(u64, u64)> {
    let (id, frame) = name.strip_prefix("track-")?.strip_suffix(".png")?.split_once("-frame-")?;
    Some((id.parse().ok()?, frame.parse().ok()?))
}

/// Saves the best frame of each track once the track is over.
pub struct TrackCrops<'a> {
    folder: PathBuf,
    outputs: &'a Outputs,
    best: BestFrames<(String, RgbImage)>,
}

impl<'a> TrackCrops<'a> {
    pub fn create(folder: &Path, outputs: &'a Outputs) -> Result<Self> {
        output::create_folder(folder)?;
        // Better now than when the first track ends, an hour into a recording.
        for entry in folder
            .read_dir()?
            .flatten()
            .filter(|entry| entry.file_name().to_str().and_then(parse_track_crop_name).is_some())
        {
            outputs.check(&entry.path())?;
        }
        Ok(Self { folder: folder.into(), outputs, best: BestFrames::default() })
    }

    fn save(&self, crops: Vec<(String, RgbImage)>) -> Result<()> {
        crops.iter().try_for_each(|(name, crop)| picture::save(crop, &self.folder.join(name), self.outputs))
    }
}

impl Sink for TrackCrops<'_> {
    fn accept(&mut self, Processed { frame, found, .. }: Processed<'_>) -> Result<()> {
        let mut picture = None;
        let over = self.best.update(frame, found.faces(), |face| {
            let name = track_crop_name(face.id.unwrap_or(0), frame.number);
            (name, portrait(picture.get_or_insert_with(|| frame.to_rgb()), face.pose))
        });
        self.save(over)
    }

    fn finish(&mut self) -> Result<()> {
        let rest = self.best.finish();
        self.save(rest)
    }
}
