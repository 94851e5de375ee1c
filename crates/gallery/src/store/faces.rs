//! The faces, with their features and crops.

use anyhow::{Result, ensure};
use faceswarm_core::Pose;
use half::f16;
use ndarray::{ArcArray2, Array2};
use rusqlite::{OptionalExtension, params};
use serde::Serialize;

use super::file::Store;
use crate::align::AlignedFace;
use crate::describe::describe;
use crate::feature::{Feature, FeatureSource, FeatureVectors};

pub(crate) struct NewFace {
    pose: Pose,
    /// Seconds into a video.
    time: Option<f64>,
    jpeg: Vec<u8>,
    features: FeatureVectors,
}

impl NewFace {
    pub fn new(aligned: &AlignedFace, pose: Pose, time: Option<f64>) -> Result<Self> {
        Ok(Self { pose, time, jpeg: aligned.jpeg()?, features: describe(aligned) })
    }
}

/// Where a face was seen.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct FaceSource {
    pub id: i64,
    pub source: String,
    pub time: Option<f64>,
}

impl Store {
    pub(crate) fn insert(&self, source: i64, face: &NewFace) -> Result<i64> {
        let [worn, embedding, learned, eigen] = Feature::ALL.map(|feature| -> Vec<u8> {
            face.features.of(feature).iter().flat_map(|value| f16::from_f32(*value).to_le_bytes()).collect()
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

    pub(crate) fn remove(&self, face: i64) -> Result<()> {
        self.connection.execute("DELETE FROM faces WHERE id = ?", [face])?;
        Ok(())
    }

    /// Removes what an earlier pass over the same video stored of this very face.
    pub(crate) fn remove_earlier_duplicate(&self, source: i64, face: &NewFace) -> Result<()> {
        let delete = "DELETE FROM faces WHERE time = ?2 AND abs(cx - ?3) + abs(cy - ?4) < size / 4 AND source IN
            (SELECT id FROM sources WHERE id < ?1 AND (name, stamp) = (SELECT name, stamp FROM sources WHERE id = ?1))";
        self.connection.execute(delete, params![source, face.time, face.pose.cx, face.pose.cy])?;
        Ok(())
    }

    pub fn face_count(&self) -> Result<usize> {
        Ok(self.connection.query_row("SELECT count(*) FROM faces", [], |row| row.get(0))?)
    }

    /// In rising order, which is the order of the rows of every feature.
    pub(crate) fn face_ids(&self) -> Result<Vec<i64>> {
        let mut query = self.connection.prepare("SELECT id FROM faces ORDER BY id")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn crop(&self, face: i64) -> Result<Option<Vec<u8>>> {
        Ok(self
            .connection
            .query_row("SELECT jpeg FROM crops WHERE face = ?", [face], |row| row.get(0))
            .optional()?)
    }

    pub(crate) fn face_source(&self, id: i64) -> Result<Option<FaceSource>> {
        let query = "SELECT name, time FROM faces JOIN sources ON sources.id = source WHERE faces.id = ?";
        let found = self.connection.query_row(query, [id], |row| {
            let source = String::from_utf8_lossy(row.get_ref(0)?.as_bytes()?).into_owned();
            Ok(FaceSource { id, source, time: row.get(1)? })
        });
        Ok(found.optional()?)
    }
}

impl FeatureSource for Store {
    fn matrix(&self, feature: Feature) -> Result<ArcArray2<f32>> {
        let mut values = Vec::with_capacity(self.face_count()? * feature.width());
        let mut query =
            self.connection.prepare(&format!("SELECT id, {} FROM faces ORDER BY id", feature.column()))?;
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
