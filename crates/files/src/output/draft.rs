//! A file that gets its name only once it is complete.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use tempfile::NamedTempFile;

use super::guard::Outputs;
use super::place;

/// A hidden file beside its target, under a name that no player takes for a video. It goes when dropped.
#[derive(Debug)]
pub struct Draft {
    pub(super) file: NamedTempFile,
    target: PathBuf,
}

impl Outputs {
    /// For another program to write to. [`Self::commit`] then gives it the name `path`.
    pub fn draft(&self, path: &Path) -> Result<Draft> {
        self.check(path)?;
        ensure!(!place::is_device(path), "{} is a device or a pipe; name a file", path.display());
        Draft::beside(path).map_err(|error| anyhow!("cannot write {}: {error}", path.display()))
    }

    /// It checks again, since a file may have taken the name meanwhile.
    pub fn commit(&self, draft: Draft) -> Result<()> {
        let target = draft.target.clone();
        self.check(&target)?;
        let placed = draft.file.as_file().sync_all().and_then(|()| draft.put_in_place());
        placed.map_err(|error| anyhow!("cannot write {}: {error}", target.display()))
    }
}

impl Draft {
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// With no check of `path`: for scratch work, or for [`Outputs::commit`], which checks.
    pub fn beside(path: &Path) -> io::Result<Self> {
        let target = place::resolved(path);
        // Opened as any file is: a temporary file's own permissions would keep everyone else out.
        let file = tempfile::Builder::new()
            .prefix(".faceswarm-")
            .suffix(".unfinished")
            .make_in(place::folder_of(&target), |path| File::create_new(path))?;
        Ok(Self { file, target })
    }

    pub(super) fn put_in_place(self) -> io::Result<()> {
        if let Ok(earlier) = self.target.metadata() {
            place::prepare_replacement(self.file.as_file(), &earlier)?;
        }
        self.file.persist(self.target)?;
        Ok(())
    }
}
