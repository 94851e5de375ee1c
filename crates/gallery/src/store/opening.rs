//! Opening the file.

use std::fs::OpenOptions;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::file::{self, FORMAT, Store};
use super::migration;
use super::model::{ModelChoice, ModelRecord};
use crate::error::Error;
use crate::listener::Listener;

/// "FSWG" in SQLite's header.
const APPLICATION_ID: i32 = 0x4653_5747;
/// Enough for every one that is run for each face.
const CACHED_STATEMENTS: usize = 64;

impl Store {
    /// Opens a gallery, making an empty one, for its owner's eyes only, if there is no file.
    pub fn create(path: &Path, listener: Listener, choice: &ModelChoice) -> Result<Self> {
        if !path.exists() {
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let created = options.append(true).create(true).open(path);
            created.with_context(|| format!("cannot create the gallery {}", path.display()))?;
        }
        Self::with_model(connect(path, true)?, path, listener, choice)
    }

    pub fn open(path: &Path, listener: Listener, choice: &ModelChoice) -> Result<Self> {
        ensure!(path.exists(), Error::NoGallery(path.into()));
        Self::with_model(connect(path, false)?, path, listener, choice)
    }

    /// Another connection, for another thread.
    pub(crate) fn reopen(&self) -> Result<Self> {
        let (path, record, model) = (self.path.clone(), self.record.clone(), self.model.clone());
        Ok(Self { connection: connect(&path, false)?, path, record, model, ..*self })
    }

    fn with_model(
        connection: Connection,
        path: &Path,
        listener: Listener,
        choice: &ModelChoice,
    ) -> Result<Self> {
        let (mut record, mut model) = (ModelRecord::stored(&connection)?, Default::default());
        if let Some((file, asked)) = &choice.asked {
            let stored = std::mem::replace(&mut record, ModelRecord::of(file, asked)?);
            let has_faces = connection.prepare("SELECT 1 FROM faces")?.exists([])?;
            ensure!(
                choice.may_convert || !has_faces || ModelRecord::agree(&stored, &record),
                Error::OtherModel { stored: ModelRecord::describe(&stored), asked: asked.name().into() }
            );
            model = asked.clone().into();
        }
        let store = Self { connection, path: path.into(), listener, record, model, load_model: choice.load };
        store.up_to_date().with_context(|| {
            format!("cannot bring the gallery {} up to date, so it is left as it was", path.display())
        })
    }
}

fn connect(path: &Path, may_start: bool) -> Result<Connection> {
    let foreign = || Error::NotAGallery(path.into());
    ensure!(path.is_file(), foreign());
    // One thread uses a connection at a time, and SQLite's own lock would be taken for every value read.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // An absolute path is never taken for `:memory:` or a `file:` address.
    let mut connection = Connection::open_with_flags(std::path::absolute(path)?, flags)
        .with_context(|| format!("cannot open the gallery {}", path.display()))?;
    connection.busy_timeout(Duration::from_secs(60))?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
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
    let format = file::format(&connection)?;
    ensure!(
        (1..=FORMAT).contains(&format),
        "{} is a gallery of format {format}, but this release reads 1 to {FORMAT}; upgrade faceswarm",
        path.display()
    );
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
    Ok(connection)
}
