//! What tells one source from another: its name, its size and time of change, and its content.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};

use crate::error::Error;

/// A photo, a video, or one run of a camera.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceKey {
    /// A file's absolute path, as the system spells it, or a description of the run.
    pub(super) name: Vec<u8>,
    /// A file's size and time of change.
    pub(super) stamp: Option<String>,
    /// Known only for a plain file, after [`Self::with_digest`].
    pub(super) digest: Option<[u8; blake3::OUT_LEN]>,
}

impl SourceKey {
    pub fn file(path: &Path) -> Result<Self> {
        let look = || {
            let metadata = path.metadata()?;
            let changed = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            anyhow::Ok(Self {
                name: path.canonicalize()?.into_os_string().into_encoded_bytes(),
                stamp: Some(format!("{}:{}", metadata.len(), changed.as_nanos())),
                digest: None,
            })
        };
        look().with_context(|| format!("cannot open {}", path.display()))
    }

    pub fn live(name: &str) -> Self {
        Self { name: name.into(), stamp: None, digest: None }
    }

    /// For a file that is known by its bytes alone.
    pub fn content(bytes: &[u8]) -> Self {
        Self { name: Vec::new(), stamp: None, digest: Some(blake3::hash(bytes).into()) }
    }

    /// From a row's columns `name` and `stamp`.
    pub(super) fn stored(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { name: row.get_ref("name")?.as_bytes()?.into(), stamp: row.get("stamp")?, digest: None })
    }

    /// Reads the whole file. A pipe is left alone, since it can be read only once.
    pub fn with_digest(mut self) -> Result<Self> {
        let path = self.path();
        if self.stamp.is_some() && path.is_file() {
            let digest =
                File::open(&path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
            self.digest = Some(digest.with_context(|| format!("cannot read {self}"))?.into());
        }
        Ok(self)
    }

    pub fn digest(&self) -> Option<[u8; blake3::OUT_LEN]> {
        self.digest
    }

    /// In bytes.
    pub fn size(&self) -> Option<u64> {
        self.stamp.as_ref()?.split_once(':')?.0.parse().ok()
    }

    /// Whether the file is still there, unchanged.
    pub fn is_in_place(&self) -> bool {
        Self::file(&self.path()).is_ok_and(|now| now.stamp == self.stamp)
    }

    /// Whatever has taken its name since may be another picture altogether.
    pub fn path_if_unchanged(&self) -> Result<PathBuf> {
        ensure!(self.is_in_place(), Error::NotInPlace(self.path()));
        Ok(self.path())
    }

    pub fn is_live(&self) -> bool {
        self.stamp.is_none()
    }

    pub fn stamp(&self) -> &str {
        self.stamp.as_deref().unwrap_or_default()
    }

    pub fn path(&self) -> PathBuf {
        path_of(&self.name)
    }
}

/// From a path as the system spells it.
pub(super) fn path_of(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(name).into_owned().into();
}

impl fmt::Display for SourceKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&self.name))
    }
}
