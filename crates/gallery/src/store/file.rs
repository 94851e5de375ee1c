//! An open gallery, and transactions on it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use faceswarm_core::IdentityModel;
use rusqlite::{Connection, Params, TransactionBehavior};

use super::model::ModelRecord;
use crate::describe::WEIGHTS_FINGERPRINT;
use crate::error::Error;
use crate::listener::Listener;

pub(super) const FORMAT: i32 = 3;

pub struct Store {
    pub(super) connection: Connection,
    pub(super) path: PathBuf,
    pub(crate) listener: Listener,
    pub(super) record: Option<ModelRecord>,
    /// Read when it is first needed, so that a gallery can be listed and forgotten without the file.
    pub(super) model: OnceCell<IdentityModel>,
    pub(super) load_model: fn(&Path) -> Result<IdentityModel>,
}

pub(super) fn format(connection: &Connection) -> rusqlite::Result<i32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

impl Store {
    /// The one that its vectors come from.
    pub fn identity_model(&self) -> Result<&IdentityModel> {
        if let Some(model) = self.model.get() {
            return Ok(model);
        }
        let load = |ModelRecord { path, fingerprint }: &ModelRecord| {
            let model = (self.load_model)(path).context(Error::ModelGone(path.clone()))?;
            ensure!(model.fingerprint() == fingerprint, Error::ModelChanged(path.clone()));
            Ok(model)
        };
        let model = self.record.as_ref().map(load).transpose()?.unwrap_or_default();
        Ok(self.model.get_or_init(|| model))
    }

    /// Whether its features come from this release's weights and this command's identity model.
    pub(super) fn has_these_weights(&self) -> Result<bool> {
        let query = "SELECT 1 FROM weights WHERE fingerprint = ?";
        Ok(format(&self.connection)? > 1
            && self.connection.prepare_cached(query)?.exists([&*WEIGHTS_FINGERPRINT])?
            && ModelRecord::agree(&ModelRecord::stored(&self.connection)?, &self.record))
    }

    /// Call it in the transaction that reads or writes features.
    pub(super) fn check_weights(&self) -> Result<()> {
        ensure!(
            self.has_these_weights()?,
            "another faceswarm has described the faces with its own weights meanwhile; run this one again"
        );
        Ok(())
    }

    pub(super) fn change(&self, statement: &str, values: impl Params) -> Result<()> {
        Ok(self.connection.prepare_cached(statement)?.execute(values).map(drop)?)
    }

    /// The first column of each row.
    pub(super) fn numbers(&self, query: &str, values: impl Params) -> Result<Vec<i64>> {
        let mut query = self.connection.prepare_cached(query)?;
        Ok(query.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Commits all of `change` or none of it.
    pub(crate) fn write<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        self.within(TransactionBehavior::Immediate, change)
    }

    /// Keeps other programs' changes out of sight while `look` runs.
    pub(crate) fn read<T>(&self, look: impl FnOnce() -> Result<T>) -> Result<T> {
        self.within(TransactionBehavior::Deferred, look)
    }

    fn within<T>(&self, behaviour: TransactionBehavior, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let attempt = || {
            let transaction = rusqlite::Transaction::new_unchecked(&self.connection, behaviour)?;
            let result = work()?;
            transaction.commit()?;
            anyhow::Ok(result)
        };
        attempt().with_context(|| format!("in the gallery {}", self.path.display()))
    }

    /// Differs after another program has changed the gallery.
    pub(crate) fn revision(&self) -> Result<i64> {
        Ok(self.connection.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }
}
