//! The files and live runs that faces came from. Each pass over one gets a row, and the newest that ends replaces the rest.

use std::fmt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use rusqlite::params;

use super::file::Store;

/// A photo, a video, or one run of a camera.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SourceKey {
    /// A file's absolute path, as the system spells it, or a features of the run.
    name: Vec<u8>,
    /// A file's size and time of change.
    stamp: Option<String>,
}

impl SourceKey {
    pub fn file(path: &Path) -> Result<Self> {
        let metadata = path.metadata()?;
        let changed = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok(Self {
            name: path.canonicalize()?.into_os_string().into_encoded_bytes(),
            stamp: Some(format!("{}:{}", metadata.len(), changed.as_nanos())),
        })
    }

    pub fn live(name: &str) -> Self {
        Self { name: name.into(), stamp: None }
    }
}

impl fmt::Display for SourceKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&self.name))
    }
}

impl Store {
    /// Whether this very file was added to its end.
    pub(crate) fn has(&self, key: &SourceKey) -> Result<bool> {
        let mut query = self
            .connection
            .prepare_cached("SELECT 1 FROM sources WHERE name = ? AND stamp = ? AND complete")?;
        Ok(query.exists(params![key.name, key.stamp])?)
    }

    pub(crate) fn begin_source(&self, key: &SourceKey) -> Result<i64> {
        let mut insert = self.connection.prepare_cached("INSERT INTO sources (name, stamp) VALUES (?, ?)")?;
        Ok(insert.insert(params![key.name, key.stamp])?)
    }

    /// Only now do the faces from an interrupted pass, or from an older version of the file, give way.
    pub(crate) fn complete_source(&self, source: i64) -> Result<()> {
        for change in [
            "UPDATE sources SET complete = 1 WHERE id = ?1",
            "DELETE FROM sources WHERE id < ?1 AND name = (SELECT name FROM sources WHERE id = ?1 AND stamp NOTNULL)",
            // A later pass that is under way keeps its own copy of a face, and may never end.
            "DELETE FROM faces WHERE source = ?1 AND EXISTS (
                SELECT 1 FROM sources AS this JOIN sources AS later USING (name, stamp) JOIN faces AS copy ON copy.source = later.id
                WHERE this.id = ?1 AND later.id > ?1 AND copy.time = faces.time
                    AND abs(copy.cx - faces.cx) + abs(copy.cy - faces.cy) < faces.size / 4)",
        ] {
            self.connection.prepare_cached(change)?.execute([source])?;
        }
        Ok(())
    }

    /// False once another program has replaced the source, or forgotten it.
    pub(crate) fn source_exists(&self, source: i64) -> Result<bool> {
        Ok(self.connection.prepare_cached("SELECT 1 FROM sources WHERE id = ?")?.exists([source])?)
    }
}
