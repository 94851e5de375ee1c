//! Where each face was seen. A forgotten face leaves its places behind, and whatever is found there is not stored.

use std::collections::HashMap;

use anyhow::Result;
use faceswarm_core::Pose;
use faceswarm_pictures::picture::Pages;
use rusqlite::{Row, params};

use super::file::Store;
use super::source_key::SourceKey;
use crate::place::{Digest, PictureKey, Place, is_one_face};

/// Seconds within which two times in one video are the same frame.
const SAME_FRAME: f64 = 0.001;
/// Which photo or frame a face is in. Only the digest tells a file's pages apart.
const PICTURE: &str =
    "SELECT source, time, iif(time ISNULL, (SELECT picture FROM places WHERE face = id), NULL) FROM faces";

/// Equal for the faces of one photo or one frame.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct PictureId(i64, Option<u64>, Option<Digest>);

impl PictureId {
    fn of(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self(row.get(0)?, row.get::<_, Option<f64>>(1)?.map(f64::to_bits), row.get(2)?))
    }
}

/// The places of the forgotten faces, as they bear on one file.
pub(crate) struct Forgotten(Vec<ForgottenPlace>);

struct ForgottenPlace {
    /// Its digest and size, unless the face was stored without them.
    picture: Option<(Digest, [u32; 2])>,
    time: Option<f64>,
    pose: Pose,
    /// By name or by content.
    is_in_this_file: bool,
}

impl Forgotten {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, place: &Place) -> bool {
        self.0.iter().any(|forgotten| forgotten.is(place))
    }
}

impl ForgottenPlace {
    /// The pixels decide, unless they are not known, or the video was read at another size. Then the file and the time do.
    fn is(&self, place: &Place) -> bool {
        let size = place.picture.size;
        let [across, down] = match self.picture {
            Some((digest, _)) if place.is_at(&digest, &self.pose) => return true,
            Some((_, then)) if self.time.is_none() || then == size => return false,
            Some((_, then)) => [0, 1].map(|axis| size[axis] as f32 / then[axis] as f32),
            None => [1.0; 2],
        };
        let Pose { cx, cy, size, roll } = self.pose;
        self.is_in_this_file
            && (self.time.unwrap_or(0.0) - place.time.unwrap_or(0.0)).abs() < SAME_FRAME
            && is_one_face(&Pose { cx: cx * across, cy: cy * down, size: size * across, roll }, &place.pose)
    }
}

impl Store {
    pub(crate) fn add_place(&self, face: i64, place: &Place) -> Result<()> {
        self.insert_place(Some(face), None, place)
    }

    /// So that it stays forgotten as long as this source is there, whatever becomes of the one it was forgotten in.
    pub(crate) fn add_forgotten_place(&self, source: i64, place: &Place) -> Result<()> {
        self.insert_place(None, Some(source), place)
    }

    pub(crate) fn forgotten(&self, file: &SourceKey) -> Result<Forgotten> {
        let mut query = self.connection.prepare_cached(
            "SELECT picture, width, height, time, cx, cy, size, (name = ? OR digest = ?) IS TRUE
             FROM places LEFT JOIN sources ON sources.id = source WHERE face ISNULL",
        )?;
        let places = query.query_map(params![file.name, file.digest], |row| {
            let size = row.get::<_, Option<u32>>(1)?.zip(row.get(2)?).map(<[u32; 2]>::from);
            Ok(ForgottenPlace {
                picture: row.get::<_, Option<Digest>>(0)?.zip(size),
                time: row.get(3)?,
                pose: Pose { cx: row.get(4)?, cy: row.get(5)?, size: row.get(6)?, roll: 0.0 },
                is_in_this_file: row.get(7)?,
            })
        })?;
        Ok(Forgotten(places.collect::<Result<_, _>>()?))
    }

    /// Marks a face's places as forgotten. Call it before the face is deleted.
    pub(super) fn forget_places(&self, face: i64) -> Result<()> {
        let detach = "UPDATE OR REPLACE places SET face = NULL, source = (SELECT source FROM faces WHERE id = ?1) WHERE face = ?1";
        if self.connection.execute(detach, [face])? > 0 {
            return Ok(());
        }
        // It was stored before places were. A photo may still be there to take the digest of.
        let query = "SELECT source, time, cx, cy, size, name, stamp FROM faces JOIN sources ON sources.id = source WHERE faces.id = ?";
        let (source, time, pose, file) = self.connection.query_row(query, [face], |row| {
            let pose = Pose { cx: row.get(2)?, cy: row.get(3)?, size: row.get(4)?, roll: 0.0 };
            Ok((row.get(0)?, row.get::<_, Option<f64>>(1)?, pose, SourceKey::stored(row)?.path()))
        })?;
        let pages = (time.is_none() && file.is_file()).then(|| Pages::open(&file).ok()).flatten();
        match pages.filter(|pages| pages.len() == 1).and_then(|mut pages| pages.next()?.ok()) {
            Some(photo) => {
                self.add_forgotten_place(source, &Place { picture: PictureKey::of(photo.gray()), time, pose })
            }
            None => {
                let copy = "INSERT INTO places (source, time, cx, cy, size) SELECT source, time, cx, cy, size FROM faces WHERE id = ?";
                Ok(self.connection.execute(copy, [face]).map(drop)?)
            }
        }
    }

    pub(crate) fn picture_of(&self, face: i64) -> Result<PictureId> {
        Ok(self
            .connection
            .prepare_cached(&format!("{PICTURE} WHERE id = ?"))?
            .query_row([face], PictureId::of)?)
    }

    /// The faces of the photo or frame that this one is in.
    pub(crate) fn faces_beside(&self, face: i64) -> Result<Vec<i64>> {
        let query = format!(
            "SELECT id FROM faces AS other WHERE source = (SELECT source FROM faces WHERE id = ?1)
             AND ({PICTURE} WHERE id = other.id) IS ({PICTURE} WHERE id = ?1)"
        );
        self.numbers(&query, [face])
    }

    /// For each face in the order of their numbers, a number that those of one photo or frame share.
    pub(super) fn picture_numbers(&self) -> Result<Vec<usize>> {
        let (mut query, mut firsts) =
            (self.connection.prepare(&format!("{PICTURE} ORDER BY id"))?, HashMap::new());
        let pictures = query.query_map([], PictureId::of)?.enumerate();
        pictures.map(|(row, picture)| Ok(*firsts.entry(picture?).or_insert(row))).collect()
    }

    fn insert_place(&self, face: Option<i64>, source: Option<i64>, place: &Place) -> Result<()> {
        let Place { picture, time, pose: Pose { cx, cy, size, .. } } = place;
        let [width, height] = picture.size;
        self.connection
            .prepare_cached("INSERT OR IGNORE INTO places VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(params![face, source, picture.digest(), width, height, time, cx, cy, size])?;
        Ok(())
    }
}
