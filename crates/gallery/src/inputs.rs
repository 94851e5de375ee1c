//! The files that a path on the command line stands for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faceswarm_files::walk;

use super::exclusions::{Exclusion, reason_to_pass_over};
use super::note::Note;

/// What counts as a video inside a folder. A file that is named outright may be called anything.
const VIDEOS: &[&str] = &[
    "3gp", "avi", "flv", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "ogv", "webm", "wmv",
    "y4m",
];

#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    Photos,
    /// Photos and videos, but for what is passed over.
    Library(&'a [Exclusion]),
}

pub(super) fn is_photo(path: &Path) -> bool {
    walk::is_picture(path) || walk::is_unreadable_picture(path)
}

pub(super) fn files_at(path: &Path, wanted: Wanted<'_>, tell: fn(Note)) -> Vec<Result<PathBuf>> {
    let objection = |path: &Path| match wanted {
        Wanted::Photos => None,
        Wanted::Library(exclusions) => reason_to_pass_over(path, exclusions),
    };
    // A shell's `*` names them as readily as anything else.
    if let Some(reason) = objection(path) {
        tell(Note::PassedOver { path: path.into(), reason });
        return Vec::new();
    }
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let takes_videos = matches!(wanted, Wanted::Library(_));
    let is_wanted = |path: &PathBuf| is_photo(path) || takes_videos && walk::has_extension(path, VIDEOS);
    let files = walk::files_under_except(path, |path| objection(path).is_some());
    let files: Vec<_> = files.filter(|found| found.as_ref().map_or(true, is_wanted)).collect();
    if files.is_empty() {
        let folder = path.into();
        tell(if takes_videos { Note::NoPhotoOrVideo { folder } } else { Note::NoPhoto { folder } });
    }
    files
}
