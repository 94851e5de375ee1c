//! What it takes to trade names with a photo's XMP regions.

use anyhow::Result;
use faceswarm_core::Pose;
use rusqlite::params;

use super::file::Store;
use super::source_key::SourceKey;
use crate::people::Name;
use crate::place::Digest;

/// Which of a photo's regions the gallery has not seen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unread {
    Nothing,
    /// The photo has changed and its sidecars have not, so they speak of what it was.
    Inside,
    All,
}

/// A face in a photo.
pub(crate) struct Square {
    pub face: i64,
    pub pose: Pose,
    /// The digest and size of its picture, unless it was stored without them.
    pub picture: Option<(Digest, [u32; 2])>,
}

impl Store {
    pub(crate) fn square(&self, face: i64) -> Result<Square> {
        let query = "SELECT faces.cx, faces.cy, faces.size, picture, width, height
                     FROM faces LEFT JOIN places ON face = id WHERE id = ?";
        Ok(self.connection.prepare_cached(query)?.query_row([face], |row| {
            let pose = Pose { cx: row.get(0)?, cy: row.get(1)?, size: row.get(2)?, roll: 0.0 };
            let size = row.get::<_, Option<u32>>(4)?.zip(row.get(5)?).map(<[u32; 2]>::from);
            Ok(Square { face, pose, picture: row.get::<_, Option<Digest>>(3)?.zip(size) })
        })?)
    }

    /// The faces of the file with this name and stamp, or with this digest.
    pub(crate) fn squares_in(&self, file: &SourceKey) -> Result<Vec<Square>> {
        let query = "SELECT id FROM faces WHERE time ISNULL
                     AND source IN (SELECT id FROM sources WHERE name = ? AND stamp = ? OR digest = ?)";
        let faces = self.numbers(query, params![file.name, file.stamp, file.digest])?;
        faces.into_iter().map(|face| self.square(face)).collect()
    }

    /// `None` if the gallery does not have the photo under this name.
    pub(crate) fn unread_regions(&self, photo: &SourceKey, sidecars: &str) -> Result<Option<Unread>> {
        let query =
            "SELECT iif(sidecars IS ?, inherited, 2) FROM sources LEFT JOIN regions_read ON source = id
                     WHERE name = ? AND stamp = ?";
        let state = self.numbers(query, params![sidecars, photo.name, photo.stamp])?.pop();
        Ok(state.map(|state| match state {
            0 => Unread::Nothing,
            1 => Unread::Inside,
            _ => Unread::All,
        }))
    }

    pub(crate) fn mark_regions_read(&self, photo: &SourceKey, sidecars: &str) -> Result<()> {
        let mark = "REPLACE INTO regions_read SELECT id, ?3, 0 FROM sources WHERE name = ?1 AND stamp = ?2";
        self.change(mark, params![photo.name, photo.stamp, sidecars])
    }

    pub(crate) fn note_region_name(&self, face: i64, name: &Name) -> Result<()> {
        self.change(
            "REPLACE INTO region_names SELECT id, ?2 FROM faces WHERE id = ?1",
            params![face, name.folded()],
        )
    }

    /// Whether this is the name that the face's region was last read or written with.
    pub(crate) fn is_region_name(&self, face: i64, name: &Name) -> Result<bool> {
        let query = "SELECT 1 FROM region_names WHERE face = ? AND folded_name = ?";
        Ok(!self.numbers(query, params![face, name.folded()])?.is_empty())
    }
}
