//! Copying a file into a folder that may hold others of its name.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faceswarm_files::output::Outputs;

use crate::store::SourceKey;

/// Gives the copy's path, and whether it is new. Nothing is replaced: a second `a.jpg` becomes `a (2).jpg`.
pub(super) fn copy_into(file: &Path, folder: &Path) -> Result<(PathBuf, bool)> {
    let digest = |path: &Path| anyhow::Ok(SourceKey::file(path)?.with_digest()?.digest());
    let (size, mut copy) = (file.metadata()?.len(), folder.join(file.file_name().unwrap_or_default()));
    let mut number = 1;
    while let Ok(taken) = copy.symlink_metadata() {
        if taken.is_file() && taken.len() == size && digest(&copy)? == digest(file)? {
            return Ok((copy, false));
        }
        number += 1;
        let mut name = file.file_stem().unwrap_or_default().to_owned();
        name.push(format!(" ({number})"));
        copy = folder.join(name).with_added_extension(file.extension().unwrap_or_default());
    }
    let outputs = Outputs::default();
    let draft = outputs.draft(&copy)?;
    let fill = || {
        // Opened first, since the copy takes the original's permissions.
        let open = File::options().write(true).open(draft.path())?;
        fs::copy(file, draft.path())?;
        open.set_modified(file.metadata()?.modified()?)
    };
    fill().with_context(|| format!("cannot copy {} to {}", file.display(), copy.display()))?;
    outputs.commit(draft).map(|()| (copy, true))
}
