//! Bringing a gallery of an older format, or of other weights, up to date.

use anyhow::Result;
use faceswarm_core::{Embedding, IdentityModel};
use rayon::prelude::*;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OptionalExtension, params};

use super::encoding::{Identity, to_halves};
use super::file::{FORMAT, Store, format};
use super::model::ModelRecord;
use crate::describe::{self, WEIGHTS_FINGERPRINT};
use crate::feature::Feature;
use crate::note::Note;
use crate::sighting::Sighting;

/// Crops in memory at a time.
const BATCH: usize = 64;

/// Adds what the schema lacks, and says that the features are this release's.
pub(super) fn complete_schema(connection: &Connection) -> Result<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.execute("DELETE FROM weights", [])?;
    connection.execute("INSERT INTO weights VALUES (?)", [&*WEIGHTS_FINGERPRINT])?;
    Ok(connection.pragma_update(None, "user_version", FORMAT)?)
}

impl Store {
    /// The same gallery, or a private copy if the file may only be read.
    pub(super) fn up_to_date(mut self) -> Result<Self> {
        if format(&self.connection)? == FORMAT
            && self.has_these_weights()?
            && ModelRecord::stored(&self.connection)? == self.record
        {
            return Ok(self);
        }
        let is_read_only = |error: &anyhow::Error| {
            error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) == Some(ErrorCode::ReadOnly)
        };
        match self.write(|| self.migrate()) {
            Err(error) if is_read_only(&error) => {
                (self.listener.tell)(Note::ReadOnly { gallery: self.path.display().to_string() });
                // SQLite keeps a database with no name in a file that it has already unlinked.
                self.connection = Connection::open("")?;
                self.connection.restore(MAIN_DB, std::path::absolute(&self.path)?, None::<fn(_)>)?;
                self.write(|| self.migrate())?;
                self.connection.pragma_update(None, "query_only", true)?;
            }
            migrated => migrated?,
        }
        Ok(self)
    }

    /// In one transaction, so that a kill leaves the gallery as it was. Another program may have done it all
    /// while this one waited for the lock.
    fn migrate(&self) -> Result<()> {
        let (format, is_described) = (format(&self.connection)?, self.has_these_weights()?);
        if format == 1 {
            self.connection.execute_batch(include_str!("from_format_1.sql"))?;
        }
        complete_schema(&self.connection)?;
        ModelRecord::save(self.record.as_ref(), &self.connection)?;
        let gallery = self.path.display().to_string();
        if format < FORMAT {
            (self.listener.tell)(Note::NewFormat { gallery: gallery.clone(), from: format, to: FORMAT });
        }
        let mut query = self.connection.prepare("SELECT id, size FROM faces ORDER BY id")?;
        let faces =
            query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<Vec<_>, _>>()?;
        if !is_described && !faces.is_empty() {
            let model = self.identity_model()?;
            (self.listener.tell)(Note::OtherWeights { gallery, faces: faces.len() });
            let bar = (self.listener.progress)(Some(faces.len() as u64), "faces");
            for batch in faces.chunks(BATCH) {
                describe_again(&self.connection, batch, model, self.listener.tell)?;
                bar.inc(batch.len() as u64);
            }
            self.release_unconfirmed()?;
        }
        self.settle()
    }
}

/// `faces` has each one's number and size. The features that trained classes rest on are left as they are.
fn describe_again(
    connection: &Connection,
    faces: &[(i64, f32)],
    model: &IdentityModel,
    tell: fn(Note),
) -> Result<()> {
    let mut crop = connection.prepare_cached("SELECT jpeg FROM crops WHERE face = ?")?;
    let with_crop = |&(face, size): &(i64, f32)| {
        Ok((crop.query_row([face], |row| row.get::<_, Vec<u8>>(0)).optional()?.unwrap_or_default(), size))
    };
    let crops = faces.iter().map(with_crop).collect::<Result<Vec<_>>>()?;
    let describe = |(jpeg, size): &(Vec<u8>, f32)| {
        let Sighting { aligned, identity, .. } = Sighting::restore(jpeg, *size, model)?;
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
    use crate::listener::Listener;
    use crate::store::ModelChoice;

    #[test]
    fn a_read_only_gallery_opens_as_a_copy_that_takes_no_changes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let writable = Store::create(file.path(), Listener::NOBODY, &ModelChoice::NONE).unwrap();
        let change = "UPDATE weights SET fingerprint = 'other'; INSERT INTO sources (name) VALUES (x'61')";
        writable.connection.execute_batch(change).unwrap();
        let connection = Connection::open_with_flags(file.path(), OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();

        let copy = Store { connection, ..writable.reopen().unwrap() }.up_to_date().unwrap();
        assert!(copy.has_these_weights().unwrap() && !writable.has_these_weights().unwrap());
        assert_eq!(copy.numbers("SELECT id FROM sources", []).unwrap(), [1]);
        assert!(copy.change("DELETE FROM sources", []).is_err());
    }
}
