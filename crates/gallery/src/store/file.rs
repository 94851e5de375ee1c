//! Opening the file, and transactions on it.

use std::fs::OpenOptions;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

/// "FSWG" in SQLite's header.
const APPLICATION_ID: i32 = 0x4653_5747;
/// Covers the schema and the weights: features from different weights cannot be compared.
const FORMAT: i32 = 1;

pub struct Store {
    pub(super) connection: Connection,
    path: PathBuf,
}

impl Store {
    /// Opens a gallery, making an empty one, for its owner's eyes only, if there is no file.
    pub fn create(path: &Path) -> Result<Self> {
        if !path.exists() {
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let created = options.append(true).create(true).open(path);
            created.with_context(|| format!("cannot create the gallery {}", path.display()))?;
        }
        Self::connect(path, true)
    }

    pub fn open(path: &Path) -> Result<Self> {
        ensure!(
            path.exists(),
            "there is no gallery at {}; make one with `faceswarm gallery add`, or name yours with --gallery",
            path.display()
        );
        Self::connect(path, false)
    }

    fn connect(path: &Path, may_start: bool) -> Result<Self> {
        let foreign =
            || format!("{} is not a faceswarm gallery; name another file with --gallery", path.display());
        ensure!(path.is_file(), foreign());
        // An absolute path is never taken for `:memory:` or a `file:` address.
        let mut connection =
            Connection::open_with_flags(std::path::absolute(path)?, OpenFlags::SQLITE_OPEN_READ_WRITE)
                .with_context(|| format!("cannot open the gallery {}", path.display()))?;
        connection.busy_timeout(Duration::from_secs(60))?;
        let number = |connection: &Connection, name| {
            connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0))
        };
        // Asked before the header is read: another program may be starting the same gallery.
        if may_start && path.metadata()?.len() == 0 {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
            transaction.commit()?;
        }
        match number(&connection, "application_id") {
            Ok(APPLICATION_ID) => {}
            Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
                bail!("cannot read the gallery {}: {error}", path.display())
            }
            _ => bail!(foreign()),
        }
        let format = number(&connection, "user_version")?;
        ensure!(
            format == FORMAT,
            "{} is a gallery of format {format}, but this release reads {FORMAT}; upgrade faceswarm",
            path.display()
        );
        connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
        Ok(Self { connection, path: path.into() })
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
