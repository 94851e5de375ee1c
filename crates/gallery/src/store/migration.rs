//! Bringing a gallery of an older format, or of other weights, up to date.

use anyhow::Result;
use faceswarm_core::Embedding;
use rayon::prelude::*;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OptionalExtension, Transaction, TransactionBehavior, params};

use super::encoding::{Identity, to_halves};
use crate::describe::{self, WEIGHTS_FINGERPRINT};
use crate::feature::Feature;
use crate::listener::Listener;
use crate::note::Note;
use crate::sighting::Sighting;

pub(super) const FORMAT: i32 = 2;
/// Crops in memory at a time.
const BATCH: usize = 64;

pub(super) fn format(connection: &Connection) -> rusqlite::Result<i32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

pub(super) fn is_current(connection: &Connection) -> Result<bool> {
    let query = "SELECT 1 FROM weights WHERE fingerprint = ?";
    Ok(format(connection)? == FORMAT && connection.prepare_cached(query)?.exists([&*WEIGHTS_FINGERPRINT])?)
}

/// Adds what the schema lacks, and says that the features are this release's.
pub(super) fn complete_schema(connection: &Connection) -> Result<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.execute("DELETE FROM weights", [])?;
    connection.execute("INSERT INTO weights VALUES (?)", [&*WEIGHTS_FINGERPRINT])?;
    Ok(connection.pragma_update(None, "user_version", FORMAT)?)
}

/// The same connection, or one to a private copy if the file may only be read.
pub(super) fn up_to_date(connection: Connection, name: &str, listener: Listener) -> Result<Connection> {
    if is_current(&connection)? && connection.table_exists(None, "places")? {
        return Ok(connection);
    }
    let is_read_only = |error: &anyhow::Error| {
        error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) == Some(ErrorCode::ReadOnly)
    };
    match migrate(&connection, name, listener) {
        Err(error) if is_read_only(&error) => {
            (listener.tell)(Note::ReadOnly { gallery: name.into() });
            // SQLite keeps a database with no name in a file that it has already unlinked.
            let mut copy = Connection::open("")?;
            copy.restore(MAIN_DB, connection.path().unwrap_or(name), None::<fn(_)>)?;
            migrate(&copy, name, listener)?;
            copy.pragma_update(None, "query_only", true)?;
            Ok(copy)
        }
        migrated => migrated.map(|()| connection),
    }
}

/// One transaction, so that a kill leaves the gallery as it was.
fn migrate(connection: &Connection, name: &str, listener: Listener) -> Result<()> {
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    // Only a table is lacking, or another program has done it all while this one waited for the lock.
    if is_current(connection)? {
        complete_schema(connection)?;
        return Ok(transaction.commit()?);
    }
    let reason = if format(connection)? == 1 {
        connection.execute_batch(include_str!("from_format_1.sql"))?;
        "is of format 1, and becomes format 2"
    } else {
        "was made with other weights"
    };
    complete_schema(connection)?;
    let mut query = connection.prepare("SELECT id, size FROM faces ORDER BY id")?;
    let faces = query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<Vec<_>, _>>()?;
    (listener.tell)(Note::Migrating { gallery: name.into(), reason, faces: faces.len() });
    let bar = (listener.progress)(Some(faces.len() as u64), "faces");
    for batch in faces.chunks(BATCH) {
        describe_again(connection, batch, listener.tell)?;
        bar.inc(batch.len() as u64);
    }
    Ok(transaction.commit()?)
}

/// `faces` has each one's number and size. The features that trained classes rest on are left as they are.
fn describe_again(connection: &Connection, faces: &[(i64, f32)], tell: fn(Note)) -> Result<()> {
    let mut crop = connection.prepare_cached("SELECT jpeg FROM crops WHERE face = ?")?;
    let with_crop = |&(face, size): &(i64, f32)| {
        Ok((crop.query_row([face], |row| row.get::<_, Vec<u8>>(0)).optional()?.unwrap_or_default(), size))
    };
    let crops = faces.iter().map(with_crop).collect::<Result<Vec<_>>>()?;
    let describe = |(jpeg, size): &(Vec<u8>, f32)| {
        let Sighting { aligned, identity, .. } = Sighting::restore(jpeg, *size)?;
        let [worn, resemblance, _] = describe::network_outputs(&aligned.pixels);
        Ok((worn, resemblance, Identity::to_bytes(&identity.embedding), identity.is_reliable))
    };
    let described: Vec<Result<_>> = crops.par_iter().map(describe).collect();

    let mut update = connection.prepare_cached(
        "UPDATE faces SET worn = ?, resemblance = ?, identity = ?, reliable = ? WHERE id = ?",
    )?;
    for ((face, _), described) in faces.iter().zip(described) {
        let (worn, resemblance, identity, is_reliable) = described.unwrap_or_else(|cause| {
            tell(Note::DamagedCrop { face: *face, cause });
            let blank = |feature: Feature| vec![0.0; feature.width()];
            (blank(Feature::ShippedScores), blank(Feature::Resemblance), [0; Embedding::LEN], false)
        });
        update.execute(params![to_halves(&worn), to_halves(&resemblance), identity, is_reliable, face])?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rusqlite::OpenFlags;

    use super::*;

    #[test]
    fn a_read_only_gallery_opens_as_a_copy_that_takes_no_changes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let writable = Connection::open(file.path()).unwrap();
        complete_schema(&writable).unwrap();
        let change = "UPDATE weights SET fingerprint = 'other'; INSERT INTO sources (name) VALUES (x'61')";
        writable.execute_batch(change).unwrap();
        let read_only = Connection::open_with_flags(file.path(), OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();

        let copy = up_to_date(read_only, "gallery", Listener::NOBODY).unwrap();
        assert!(is_current(&copy).unwrap() && !is_current(&writable).unwrap());
        assert!(copy.prepare("SELECT 1 FROM sources").unwrap().exists([]).unwrap());
        assert!(copy.execute("DELETE FROM sources", []).is_err());
    }
}
