//! Opening the file, and transactions on it.

use std::fs::OpenOptions;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::migration::{self, FORMAT};
use crate::error::Error;
use crate::listener::Listener;

/// "FSWG" in SQLite's header.
const APPLICATION_ID: i32 = 0x4653_5747;

pub struct Store {
    pub(super) connection: Connection,
    path: PathBuf,
    pub(crate) listener: Listener,
}

impl Store {
    /// Opens a gallery, making an empty one, for its owner's eyes only, if there is no file.
    pub fn create(path: &Path, listener: Listener) -> Result<Self> {
        if !path.exists() {
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let created = options.append(true).create(true).open(path);
            created.with_context(|| format!("cannot create the gallery {}", path.display()))?;
        }
        Self::connect(path, true, listener)
    }

    pub fn open(path: &Path, listener: Listener) -> Result<Self> {
        ensure!(path.exists(), Error::NoGallery(path.into()));
        Self::connect(path, false, listener)
    }

    fn connect(path: &Path, may_start: bool, listener: Listener) -> Result<Self> {
        let foreign = || Error::NotAGallery(path.into());
        ensure!(path.is_file(), foreign());
        // One thread uses a connection at a time, and SQLite's own lock would be taken for every value read.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        // An absolute path is never taken for `:memory:` or a `file:` address.
        let mut connection = Connection::open_with_flags(std::path::absolute(path)?, flags)
            .with_context(|| format!("cannot open the gallery {}", path.display()))?;
        connection.busy_timeout(Duration::from_secs(60))?;
        // Asked before the header is read: another program may be starting the same gallery.
        if may_start && path.metadata()?.len() == 0 {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            migration::complete_schema(&transaction)?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.commit()?;
        }
        match connection.pragma_query_value(None, "application_id", |row| row.get(0)) {
            Ok(APPLICATION_ID) => {}
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                bail!("another program is still changing {}; try again when it has finished", path.display())
            }
            Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
                bail!("cannot read the gallery {}: {error}", path.display())
            }
            _ => bail!(foreign()),
        }
        let format = migration::format(&connection)?;
        ensure!(
            (1..=FORMAT).contains(&format),
            "{} is a gallery of format {format}, but this release reads 1 to {FORMAT}; upgrade faceswarm",
            path.display()
        );
        connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
        let name = path.display().to_string();
        let connection = migration::up_to_date(connection, &name, listener).with_context(|| {
            format!("cannot bring the gallery {name} up to date, so it is left as it was")
        })?;
        Ok(Self { connection, path: path.into(), listener })
    }

    /// Call it in the transaction that reads or writes features.
    pub(super) fn check_weights(&self) -> Result<()> {
        ensure!(
            migration::is_current(&self.connection)?,
            "another release of faceswarm has described the faces with its own weights meanwhile; run this one again"
        );
        Ok(())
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
