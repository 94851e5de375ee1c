//! Creating outputs without losing what is already there.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, bail};

/// Fails if writing `path` would replace a file without leave. Devices and named pipes may be written.
pub fn check_free(path: &Path, overwrite: bool) -> Result<()> {
    if path.is_dir() {
        bail!("{} is a folder; name a file", path.display());
    }
    if !overwrite && path.is_file() {
        bail!("{} already exists; choose another name or add --overwrite", path.display());
    }
    Ok(())
}

/// Opens `path` for writing. Without `overwrite`, an existing file is an error.
pub fn create(path: &Path, overwrite: bool) -> Result<File> {
    check_free(path, overwrite)?;
    let opened = if overwrite || path.exists() { File::create(path) } else { File::create_new(path) };
    opened.with_context(|| {
        format!("cannot create {} (does its folder exist, and may you write there?)", path.display())
    })
}

/// Makes a folder for outputs, and the folders above it.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}

/// Whether two names lead to one file, or will once it is created.
pub fn same_file(one: &Path, other: &Path) -> bool {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    resolved(one).is_some_and(|one| Some(one) == resolved(other))
}
