//! Which identity model a gallery's vectors come from. It never holds those of two.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faceswarm_core::IdentityModel;
use rusqlite::{Connection, OptionalExtension, params};

use super::source_key::path_of;

/// What a command says of the identity model.
#[derive(Clone)]
pub struct ModelChoice {
    /// The model that the user named, and its file. Without one, the gallery's own is used.
    pub asked: Option<(PathBuf, IdentityModel)>,
    /// Whether a gallery of another model is described again, rather than refused.
    pub may_convert: bool,
    /// Reads the file that a gallery remembers.
    pub load: fn(&Path) -> Result<IdentityModel>,
}

#[cfg(test)]
impl ModelChoice {
    pub(crate) const NONE: Self =
        Self { asked: None, may_convert: false, load: |_| anyhow::bail!("no file") };
}

/// A model of the user's, as a gallery remembers it. `None` stands for the built-in one.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct ModelRecord {
    pub path: PathBuf,
    pub fingerprint: String,
}

impl ModelRecord {
    pub fn of(path: &Path, model: &IdentityModel) -> Result<Option<Self>> {
        let record = |path| Self { path, fingerprint: model.fingerprint().into() };
        Ok((!model.is_built_in()).then(|| std::path::absolute(path).map(record)).transpose()?)
    }

    pub fn stored(connection: &Connection) -> Result<Option<Self>> {
        if !connection.table_exists(None, "identity_model")? {
            return Ok(None);
        }
        let record =
            connection.prepare_cached("SELECT path, fingerprint FROM identity_model")?.query_row([], |row| {
                Ok(Self { path: path_of(row.get_ref(0)?.as_bytes()?), fingerprint: row.get(1)? })
            });
        Ok(record.optional()?)
    }

    pub fn save(record: Option<&Self>, connection: &Connection) -> Result<()> {
        connection.execute("DELETE FROM identity_model", [])?;
        if let Some(Self { path, fingerprint }) = record {
            let row = params![path.as_os_str().as_encoded_bytes(), fingerprint];
            connection.execute("INSERT INTO identity_model VALUES (?, ?)", row)?;
        }
        Ok(())
    }

    /// Wherever their files lie.
    pub fn agree(one: &Option<Self>, other: &Option<Self>) -> bool {
        one.as_ref().map(|record| &record.fingerprint) == other.as_ref().map(|record| &record.fingerprint)
    }

    pub fn describe(record: &Option<Self>) -> String {
        record
            .as_ref()
            .map_or_else(|| IdentityModel::default().name().into(), |it| it.path.display().to_string())
    }
}
