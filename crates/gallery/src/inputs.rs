//! The files that a path on the command line stands for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faceswarm_files::walk;

use super::note::Note;

/// What counts as a video inside a folder. A file that is named outright may be called anything.
const VIDEOS: &[&str] = &[
    "3gp", "avi", "flv", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "ogv", "webm", "wmv",
    "y4m",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Photos,
    PhotosAndVideos,
}

pub(super) fn is_photo(path: &Path) -> bool {
    walk::is_picture(path) || walk::is_unreadable_picture(path)
}

pub(super) fn files_at(path: &Path, wanted: Wanted, tell: fn(Note)) -> Vec<Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let takes_videos = wanted == Wanted::PhotosAndVideos;
    let is_wanted = |path: &PathBuf| is_photo(path) || takes_videos && walk::has_extension(path, VIDEOS);
    let files: Vec<_> =
        walk::files_under(path).filter(|found| found.as_ref().map_or(true, is_wanted)).collect();
    if files.is_empty() {
        let folder = path.into();
        tell(if takes_videos { Note::NoPhotoOrVideo { folder } } else { Note::NoPhoto { folder } });
    }
    files
}
