//! Finding pictures and videos in folders, in the order that a person would put them.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

pub const PICTURES: &[&str] = &[
    "jpg", "jpeg", "jpe", "jfif", "png", "bmp", "gif", "pbm", "pgm", "ppm", "pnm", "tif", "tiff", "webp",
    "apng", "heic", "heif", "hif", "avif",
];
const UNREADABLE_PICTURES: &[&str] = &["jxl"];

/// Whether the name ends in one of `extensions`, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|wanted| actual.eq_ignore_ascii_case(wanted)))
}

/// Whether the name is that of a picture that can be read.
pub fn is_picture(path: &Path) -> bool {
    has_extension(path, PICTURES)
}

/// Whether the name is that of a picture in a format that has to be converted first.
pub fn is_unreadable_picture(path: &Path) -> bool {
    has_extension(path, UNREADABLE_PICTURES)
}

/// Every file in and below `folder`, `2.png` before `10.png`. Links are followed; hidden files and
/// folders are left out. A folder that cannot be listed is an error, and the walk goes on.
pub fn files_under(folder: &Path) -> impl Iterator<Item = Result<PathBuf>> + Send + use<> {
    files_under_except(folder, |_| false)
}

/// The same, without the files and the whole folders that are `unwanted`.
pub fn files_under_except<F: Fn(&Path) -> bool + Send>(
    folder: &Path,
    unwanted: F,
) -> impl Iterator<Item = Result<PathBuf>> + Send + use<F> {
    files_to_depth(folder, usize::MAX, unwanted)
}

/// The pictures among [`files_under`].
pub fn pictures_under(folder: &Path) -> impl Iterator<Item = Result<PathBuf>> + Send + use<> {
    files_under(folder).filter(is_picture_or_error)
}

/// The pictures in `folder` itself.
pub fn pictures_in(folder: &Path) -> Result<Vec<PathBuf>> {
    files_to_depth(folder, 1, |_| false).filter(is_picture_or_error).collect()
}

fn is_picture_or_error(found: &Result<PathBuf>) -> bool {
    found.as_ref().map_or(true, |path| is_picture(path))
}

fn files_to_depth<F: Fn(&Path) -> bool + Send>(
    folder: &Path,
    depth: usize,
    unwanted: F,
) -> impl Iterator<Item = Result<PathBuf>> + Send + use<F> {
    let visible = move |entry: &DirEntry| {
        entry.depth() == 0
            || !(entry.file_name().as_encoded_bytes().starts_with(b".") || unwanted(entry.path()))
    };
    WalkDir::new(folder)
        .max_depth(depth)
        .follow_links(true)
        .sort_by(|one, other| natural_order(one.file_name(), other.file_name()))
        .into_iter()
        .filter_entry(visible)
        .filter_map(|entry| match entry {
            Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
            // What a loop leads to has been listed already.
            Err(error) if error.loop_ancestor().is_some() => None,
            Err(error) => match (error.path(), error.io_error()) {
                // A broken link is a file like any other: it fails if someone wants to read it.
                (Some(path), _) if error.depth() > 0 && path.is_symlink() && !path.exists() => {
                    Some(Ok(path.into()))
                }
                (Some(path), Some(cause)) => Some(Err(anyhow!("cannot read {}: {cause}", path.display()))),
                _ => Some(Err(error.into())),
            },
        })
}

fn natural_order(one: &OsStr, other: &OsStr) -> Ordering {
    natord::compare_ignore_case(&one.to_string_lossy(), &other.to_string_lossy()).then_with(|| one.cmp(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_come_in_natural_order_without_other_or_hidden_files() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("more")).unwrap();
        for name in ["f10.png", "F2.JPG", "f1.png", "notes.txt", "._f1.png", "more/a.webp"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let found: Vec<_> = pictures_under(folder.path()).map(Result::unwrap).collect();
        assert_eq!(
            found,
            ["f1.png", "F2.JPG", "f10.png", "more/a.webp"].map(|name| folder.path().join(name))
        );
        assert_eq!(pictures_in(folder.path()).unwrap(), found[..3]);
    }
}
