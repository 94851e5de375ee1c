//! The faces, with their features and crops.

use anyhow::Result;
use faceswarm_core::{Embedding, Pose};
use ndarray::{ArcArray2, Array2};
use rusqlite::{OptionalExtension, params};
use serde::Serialize;

use super::encoding::{Identity, check_length, from_halves, to_halves};
use super::file::Store;
use crate::describe::describe;
use crate::feature::{Feature, FeatureSource, FeatureVectors};
use crate::place::Place;
use crate::sighting::Sighting;

pub(crate) struct NewFace {
    pub place: Place,
    jpeg: Vec<u8>,
    features: FeatureVectors,
    identity: [u8; Embedding::LEN],
    is_reliable: bool,
}

impl NewFace {
    pub fn new(face: &Sighting, place: Place) -> Result<Self> {
        Ok(Self {
            place,
            jpeg: face.aligned.jpeg()?,
            features: describe(face),
            identity: Identity::to_bytes(&face.identity.embedding),
            is_reliable: face.identity.is_reliable,
        })
    }
}

/// Where a face was seen.
#[derive(Debug, PartialEq, Serialize)]
pub struct FaceSource {
    pub id: i64,
    pub source: String,
    pub time: Option<f64>,
}

impl Store {
    pub(crate) fn insert(&self, source: i64, face: &NewFace) -> Result<i64> {
        self.check_weights()?;
        let [worn, resemblance, learned, eigen] =
            [Feature::ShippedScores, Feature::Resemblance, Feature::Learned, Feature::Eigen]
                .map(|feature| to_halves(face.features.of(feature)));
        let NewFace {
            place: Place { pose: Pose { cx, cy, size, roll }, time, .. },
            identity,
            is_reliable,
            ..
        } = face;
        let mut insert = self.connection.prepare_cached(
            "INSERT INTO faces (source, time, cx, cy, size, roll, worn, resemblance, learned, eigen, identity, reliable)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?;
        let row = params![
            source,
            time,
            cx,
            cy,
            size,
            roll,
            worn,
            resemblance,
            learned,
            eigen,
            identity,
            is_reliable
        ];
        let id = insert.insert(row)?;
        self.connection
            .prepare_cached("INSERT INTO crops (face, jpeg) VALUES (?, ?)")?
            .execute(params![id, face.jpeg])?;
        self.add_place(id, &face.place)?;
        Ok(id)
    }

    pub(crate) fn remove(&self, face: i64) -> Result<()> {
        self.connection.execute("DELETE FROM faces WHERE id = ?", [face])?;
        Ok(())
    }

    /// Puts `face` in place of what an earlier pass over the same video stored of it.
    pub(crate) fn replace_earlier_duplicate(&self, source: i64, face: i64, place: &Place) -> Result<()> {
        let query =
            "SELECT id FROM faces WHERE time = ?2 AND abs(cx - ?3) + abs(cy - ?4) < size / 4 AND source IN
            (SELECT earlier.id FROM sources AS this JOIN sources AS earlier
                ON (earlier.name, earlier.stamp) = (this.name, this.stamp) OR earlier.digest = this.digest
             WHERE this.id = ?1 AND earlier.id < ?1)";
        let duplicates = self.numbers(query, params![source, place.time, place.pose.cx, place.pose.cy])?;
        duplicates.into_iter().try_for_each(|earlier| self.replace_face(earlier, face))
    }

    pub fn face_count(&self) -> Result<usize> {
        Ok(self.connection.query_row("SELECT count(*) FROM faces", [], |row| row.get(0))?)
    }

    /// In rising order, which is the order of the rows of every feature.
    pub(crate) fn face_ids(&self) -> Result<Vec<i64>> {
        self.numbers("SELECT id FROM faces ORDER BY id", [])
    }

    pub(crate) fn crop(&self, face: i64) -> Result<Option<Vec<u8>>> {
        Ok(self
            .connection
            .query_row("SELECT jpeg FROM crops WHERE face = ?", [face], |row| row.get(0))
            .optional()?)
    }

    pub(crate) fn face_source(&self, id: i64) -> Result<Option<FaceSource>> {
        let query = "SELECT name, time FROM faces JOIN sources ON sources.id = source WHERE faces.id = ?";
        let found = self.connection.prepare_cached(query)?.query_row([id], |row| {
            let source = String::from_utf8_lossy(row.get_ref(0)?.as_bytes()?).into_owned();
            Ok(FaceSource { id, source, time: row.get(1)? })
        });
        Ok(found.optional()?)
    }
}

impl FeatureSource for Store {
    fn pictures(&self) -> Result<Vec<usize>> {
        self.picture_numbers()
    }

    fn people(&self) -> Result<Vec<usize>> {
        self.person_numbers()
    }

    fn pair_threshold(&self) -> Result<f32> {
        Ok(self.identity_model()?.threshold())
    }

    fn matrix(&self, feature: Feature) -> Result<ArcArray2<f32>> {
        let mut values = Vec::with_capacity(self.face_count()? * feature.width());
        if feature == Feature::Identity {
            self.for_each_identity(|_, identity, _| values.extend(identity.values()))?;
        } else {
            self.check_weights()?;
            let mut query = self
                .connection
                .prepare(&format!("SELECT id, {} FROM faces ORDER BY id", feature.column()))?;
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                let bytes = row.get_ref(1)?.as_blob()?;
                check_length(row.get(0)?, bytes, 2 * feature.width())?;
                values.extend(from_halves(bytes));
            }
        }
        Ok(Array2::from_shape_vec((values.len() / feature.width(), feature.width()), values)?.into_shared())
    }
}
