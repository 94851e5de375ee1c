//! The tracks' faces, from the folder that `run --crops` wrote.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use faceswarm_pictures::picture;
use faceswarm_sinks::crops::parse_track_crop_name;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::{self, FilterType};

use super::people::Someone;
use super::summary::LogSummary;
use crate::error::Error;

/// Twice the size that the page shows, for dense screens.
const SIDE: u32 = 96;
const JPEG_QUALITY: u8 = 80;

/// The crops in a folder: for each track id, the frame and path of each.
pub struct CropFolder(HashMap<u64, Vec<(u64, PathBuf)>>);

impl CropFolder {
    pub fn open(folder: &Path) -> Result<Self> {
        let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let paths: Vec<PathBuf> =
            paths.map_err(|source| Error::UnreadableCrops { folder: folder.into(), source })?;
        let mut crops = HashMap::<_, Vec<_>>::new();
        for path in paths {
            if let Some((id, frame)) = path.file_name().and_then(|name| parse_track_crop_name(name.to_str()?))
            {
                crops.entry(id).or_default().push((frame, path));
            }
        }
        Ok(Self(crops))
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.values().flatten().map(|(_, path)| path.as_path())
    }

    /// A `data:` address, from the longest of their tracks that has a crop.
    pub(super) fn thumbnail(&self, who: &Someone, summary: &LogSummary) -> Result<Option<String>> {
        let crops = who.ids.iter().filter_map(|&id| {
            let track = &summary.tracks[&(who.run, id)];
            Some((track.frames, self.of_track(id, track.frame_numbers)?))
        });
        crops.max().map(|(_, path)| encode(path)).transpose()
    }

    fn of_track(&self, id: u64, [first, last]: [u64; 2]) -> Option<&Path> {
        // An earlier run may have left crops under the same id, of someone else.
        let fitting =
            self.0.get(&id).into_iter().flatten().filter(|(frame, _)| (first..=last).contains(frame));
        let newest = fitting
            .max_by_key(|(frame, path)| (path.metadata().and_then(|file| file.modified()).ok(), frame));
        newest.map(|(_, path)| path.as_path())
    }
}

fn encode(crop: &Path) -> Result<String> {
    let small = imageops::resize(&picture::load_rgb(crop)?, SIDE, SIDE, FilterType::Triangle);
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&small)?;
    Ok(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)))
}
