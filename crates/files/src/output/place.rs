//! Where a name leads.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Makes a folder for outputs, and the folders above it.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file that writing to `path` would reach, whether or not it exists yet.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let followed = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let end = std::iter::successors(Some(path.into()), followed).take(MAX_LINKS).last().unwrap_or_default();
    match (folder_of(&end).canonicalize(), end.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => end,
    }
}

/// A device or a named pipe, which is written as it is and holds nothing to lose.
pub(super) fn is_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Readies a file to take an earlier one's place: as private as that was, and safe from a power cut.
pub(super) fn prepare_replacement(file: &fs::File, earlier: &fs::Metadata) -> std::io::Result<()> {
    // File systems without permissions refuse this.
    let _ = file.set_permissions(earlier.permissions());
    file.sync_all()
}
