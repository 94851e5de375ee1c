//! The gallery's SQLite file.

mod forget;

use std::fs::OpenOptions;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};
use half::f16;
use ndarray::{ArcArray2, Array2};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior, params};
use serde::Serialize;

pub use self::forget::Unwanted;
use super::classify::{Classifier, Rates};
use super::describe::{Description, Feature, Features};
use super::portrait::Portrait;
use super::tensors::{Reader, Writer};
use faceswarm_core::Pose;

/// "FSWG" in SQLite's header.
const APPLICATION_ID: i32 = 0x4653_5747;
/// Covers the schema and the weights: features from different weights cannot be compared.
const FORMAT: i32 = 1;

pub struct Store {
    connection: Connection,
    path: PathBuf,
}

/// A photo, a video, or one run of a camera.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Origin {
    /// A file's absolute path, as the system spells it, or a description of the run.
    name: Vec<u8>,
    /// A file's size and time of change.
    stamp: Option<String>,
}

impl Origin {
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

pub(super) struct NewFace {
    pose: Pose,
    /// Seconds into a video.
    time: Option<f64>,
    jpeg: Vec<u8>,
    description: Description,
}

impl NewFace {
    pub fn new(portrait: &Portrait, pose: Pose, time: Option<f64>) -> Result<Self> {
        Ok(Self { pose, time, jpeg: portrait.jpeg()?, description: Description::new(portrait) })
    }
}

/// Where a face was seen.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Sighting {
    pub id: i64,
    pub source: String,
    pub time: Option<f64>,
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
        match number(&connection, "application_id") {
            Ok(APPLICATION_ID) => {}
            Ok(_) if may_start && path.metadata()?.len() == 0 => {
                let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
                transaction.execute_batch(include_str!("schema.sql"))?;
                transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                transaction.pragma_update(None, "user_version", FORMAT)?;
                transaction.commit()?;
            }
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
    pub(super) fn write<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        self.within(TransactionBehavior::Immediate, change)
    }

    /// Keeps other programs' changes out of sight while `look` runs.
    pub(super) fn read<T>(&self, look: impl FnOnce() -> Result<T>) -> Result<T> {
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
    pub(super) fn revision(&self) -> Result<i64> {
        Ok(self.connection.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }

    /// Whether this very file was added to its end.
    pub(super) fn has(&self, origin: &Origin) -> Result<bool> {
        let mut query = self
            .connection
            .prepare_cached("SELECT 1 FROM sources WHERE name = ? AND stamp = ? AND complete")?;
        Ok(query.exists(params![origin.name, origin.stamp])?)
    }

    pub(super) fn begin_source(&self, origin: &Origin) -> Result<i64> {
        let mut insert = self.connection.prepare_cached("INSERT INTO sources (name, stamp) VALUES (?, ?)")?;
        Ok(insert.insert(params![origin.name, origin.stamp])?)
    }

    /// Only now do the faces from an interrupted pass, or from an older version of the file, give way.
    pub(super) fn complete_source(&self, source: i64) -> Result<()> {
        for change in [
            "UPDATE sources SET complete = 1 WHERE id = ?1",
            "DELETE FROM sources WHERE id < ?1 AND name = (SELECT name FROM sources WHERE id = ?1 AND stamp NOTNULL)",
        ] {
            self.connection.prepare_cached(change)?.execute([source])?;
        }
        Ok(())
    }

    pub(super) fn insert(&self, source: i64, face: &NewFace) -> Result<i64> {
        let [worn, embedding, learned, eigen] = Feature::ALL.map(|feature| -> Vec<u8> {
            face.description
                .of(feature)
                .iter()
                .flat_map(|value| f16::from_f32(*value).to_le_bytes())
                .collect()
        });
        let Pose { cx, cy, size, roll } = face.pose;
        let id = self
            .connection
            .prepare_cached(
                "INSERT INTO faces (source, time, cx, cy, size, roll, worn, embedding, learned, eigen)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?
            .insert(params![source, face.time, cx, cy, size, roll, worn, embedding, learned, eigen])?;
        self.connection
            .prepare_cached("INSERT INTO crops (face, jpeg) VALUES (?, ?)")?
            .execute(params![id, face.jpeg])?;
        Ok(id)
    }

    pub(super) fn remove(&self, face: i64) -> Result<()> {
        self.connection.execute("DELETE FROM faces WHERE id = ?", [face])?;
        Ok(())
    }

    /// Removes what an earlier pass over the same video stored of this very face.
    pub(super) fn remove_twin(&self, source: i64, face: &NewFace) -> Result<()> {
        let delete = "DELETE FROM faces WHERE time = ?2 AND abs(cx - ?3) + abs(cy - ?4) < size / 4 AND source IN
            (SELECT id FROM sources WHERE id < ?1 AND (name, stamp) = (SELECT name, stamp FROM sources WHERE id = ?1))";
        self.connection.execute(delete, params![source, face.time, face.pose.cx, face.pose.cy])?;
        Ok(())
    }

    pub fn face_count(&self) -> Result<usize> {
        Ok(self.connection.query_row("SELECT count(*) FROM faces", [], |row| row.get(0))?)
    }

    /// In rising order, which is the order of the rows of every feature.
    pub(super) fn face_ids(&self) -> Result<Vec<i64>> {
        let mut query = self.connection.prepare("SELECT id FROM faces ORDER BY id")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub(super) fn crop(&self, face: i64) -> Result<Option<Vec<u8>>> {
        Ok(self
            .connection
            .query_row("SELECT jpeg FROM crops WHERE face = ?", [face], |row| row.get(0))
            .optional()?)
    }

    pub(super) fn sighting(&self, id: i64) -> Result<Option<Sighting>> {
        let query = "SELECT name, time FROM faces JOIN sources ON sources.id = source WHERE faces.id = ?";
        let found = self.connection.query_row(query, [id], |row| {
            let source = String::from_utf8_lossy(row.get_ref(0)?.as_bytes()?).into_owned();
            Ok(Sighting { id, source, time: row.get(1)? })
        });
        Ok(found.optional()?)
    }

    pub(super) fn save_class(&self, name: &str, classifier: &Classifier, rates: Rates) -> Result<()> {
        let mut writer = Writer::default();
        classifier.write(&mut writer, "");
        let insert = "INSERT OR REPLACE INTO classes (name, tpr, tnr, classifier) VALUES (?, ?, ?, ?)";
        self.connection.execute(insert, params![name, rates.tpr, rates.tnr, writer.finish()?])?;
        Ok(())
    }

    /// The classes that the user trained.
    pub(super) fn classes(&self) -> Result<Vec<(String, Classifier)>> {
        let mut query = self.connection.prepare("SELECT name, classifier FROM classes ORDER BY name")?;
        let rows = query.query_and_then([], |row| {
            let (name, bytes): (String, Vec<u8>) = (row.get(0)?, row.get(1)?);
            let classifier = Reader::new(&bytes).and_then(|reader| Classifier::read(&reader, ""));
            let classifier = classifier.with_context(|| format!("the class {name} cannot be read"))?;
            Ok((name, classifier))
        })?;
        rows.collect()
    }
}

impl Features for Store {
    fn matrix(&self, feature: Feature) -> Result<ArcArray2<f32>> {
        let mut values = Vec::with_capacity(self.face_count()? * feature.width());
        let mut query =
            self.connection.prepare(&format!("SELECT id, {} FROM faces ORDER BY id", feature.name()))?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let (id, bytes): (i64, _) = (row.get(0)?, row.get_ref(1)?.as_blob()?);
            ensure!(
                bytes.len() == 2 * feature.width(),
                "face {id} is damaged; remove it with `gallery forget --face {id}`"
            );
            values.extend(bytes.as_chunks().0.iter().map(|pair| f16::from_le_bytes(*pair).to_f32()));
        }
        Ok(Array2::from_shape_vec((values.len() / feature.width(), feature.width()), values)?.into_shared())
    }
}
