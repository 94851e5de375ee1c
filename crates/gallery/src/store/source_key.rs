//! What tells one source from another: its name, its size and time of change, and its content.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};

/// A photo, a video, or one run of a camera.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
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
    pub(super) fn is_in_place(&self) -> bool {
        Self::file(&self.path()).is_ok_and(|now| now.stamp == self.stamp)
    }

    pub(super) fn path(&self) -> PathBuf {
        #[cfg(unix)]
        return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&self.name).into();
        #[cfg(not(unix))]
        return self.to_string().into();
    }
}

impl fmt::Display for SourceKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&self.name))
    }
}
