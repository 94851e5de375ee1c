//! `--crops`: each face saved upright.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faceswarm_core::Pose;
use faceswarm_files::output::{self, DatedName, Outputs};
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

/// The crops that `run` has saved in a folder, with their tracks.
fn saved_in(folder: &Path) -> Result<impl Iterator<Item = (u64, PathBuf)> + use<>> {
    let entries =
        folder.read_dir().with_context(|| format!("cannot read the folder {}", folder.display()))?;
    Ok(entries
        .flatten()
        .filter_map(|entry| Some((parse_track_crop_name(entry.file_name().to_str()?)?.0, entry.path()))))
}

/// The highest track that has a crop, in the newest folder that has any.
pub fn last_track(folder: &DatedName) -> Result<Option<u64>> {
    let highest = |folder: &PathBuf| saved_in(folder).map(|crops| crops.map(|(id, _)| id).max()).transpose();
    folder.existing().iter().rev().find_map(highest).transpose()
}

/// Saves the best frame of each track once the track is over.
pub struct TrackCrops<'a> {
    folder: DatedName,
    outputs: &'a Outputs,
    best: BestFrames<Crop>,
    finished: Vec<Crop>,
}

struct Crop {
    name: String,
    picture: RgbImage,
    saved_as: Option<PathBuf>,
}

impl Crop {
    fn save(&mut self, folder: &DatedName, outputs: &Outputs) -> Result<PathBuf> {
        if let Some(path) = &self.saved_as {
            return Ok(path.clone());
        }
        let path = folder.now().join(&self.name);
        folder.make_folder_of(&path)?;
        picture::save(&self.picture, &path, outputs)?;
        Ok(self.saved_as.insert(path).clone())
    }
}

impl<'a> TrackCrops<'a> {
    /// Earlier crops are in the way, unless the tracks' ids start after theirs, as they do if it `appends`.
    pub fn create(folder: DatedName, appends: bool, outputs: &'a Outputs) -> Result<Self> {
        let today = folder.now();
        output::create_folder(&today)?;
        // Better now than when the first track ends, an hour into a recording.
        saved_in(&today)?.filter(|_| !appends).try_for_each(|(_, path)| outputs.check(&path))?;
        Ok(Self { folder, outputs, best: BestFrames::default(), finished: Vec::new() })
    }

    /// Saves a track's best frame so far, which then stays whatever comes later. Gives its full path.
    pub fn snapshot(&mut self, track: u64) -> Result<Option<PathBuf>> {
        let Some(crop) = self.best.of_track(track) else { return Ok(None) };
        Ok(Some(std::path::absolute(crop.save(&self.folder, self.outputs)?)?))
    }

    /// The first half of [`Sink::accept`], which writes nothing.
    pub fn observe(&mut self, Processed { frame, found, .. }: Processed<'_>) {
        let mut picture = None;
        self.finished.extend(self.best.update(frame, found.faces(), |face| Crop {
            name: track_crop_name(face.id.unwrap_or(0), frame.number),
            picture: portrait(picture.get_or_insert_with(|| frame.to_rgb()), face.pose),
            saved_as: None,
        }));
    }

    /// The second half.
    pub fn save_finished(&mut self) -> Result<()> {
        self.finished.drain(..).try_for_each(|mut crop| crop.save(&self.folder, self.outputs).map(drop))
    }
}

impl Sink for TrackCrops<'_> {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        self.observe(processed);
        self.save_finished()
    }

    fn finish(&mut self) -> Result<()> {
        self.finished.extend(self.best.finish());
        self.save_finished()
    }
}
