//! When a file is read again its faces are stored anew. What was decided of the old ones passes to them.

use anyhow::Result;
use faceswarm_core::Pose;
use faceswarm_core::identity::Measurement;

use super::file::Store;
use crate::place::{Digest, is_one_face};

/// A file may have been overwritten by quite another, so an heir must stand out as if from among so many faces.
const STRANGERS: f32 = 1000.0;

struct Likeness {
    face: i64,
    identity: Option<Measurement>,
    places: Vec<(Digest, Pose)>,
}

impl Likeness {
    /// The same pixels count for more than any similarity.
    fn to(&self, other: &Self) -> f32 {
        let is_shared = |(picture, pose): &(Digest, Pose)| {
            other.places.iter().any(|(same, square)| same == picture && is_one_face(pose, square))
        };
        match (&self.identity, &other.identity) {
            _ if self.places.iter().any(is_shared) => 2.0,
            (Some(own), Some(other)) => own.embedding.similarity(&other.embedding),
            _ => 0.0,
        }
    }

    fn closest<'a>(&self, others: &'a [Self]) -> Option<&'a Self> {
        others.iter().max_by(|a, b| self.to(a).total_cmp(&self.to(b)))
    }
}

impl Store {
    /// Deletes the `old` faces. Each first hands down to the `new` one that is most like it, if it is most like that too.
    pub(super) fn replace_faces(&self, old: &[i64], new: &[i64]) -> Result<()> {
        if old.is_empty() {
            return Ok(());
        }
        let describe =
            |faces: &[i64]| faces.iter().map(|&face| self.likeness(face)).collect::<Result<Vec<_>>>();
        let (old, new, least) =
            (describe(old)?, describe(new)?, self.identity_model()?.threshold_among(STRANGERS));
        for face in &old {
            let is_mutual =
                |heir: &Likeness| heir.closest(&old).is_some_and(|closest| closest.face == face.face);
            if let Some(heir) = face.closest(&new).filter(|heir| face.to(heir) >= least && is_mutual(heir)) {
                self.hand_down(face.face, heir.face)?;
            }
            self.remove(face.face)?;
        }
        Ok(())
    }

    pub(crate) fn replace_face(&self, face: i64, heir: i64) -> Result<()> {
        self.hand_down(face, heir)?;
        self.remove(face)
    }

    /// What the user has decided of the heir itself stands.
    pub(super) fn hand_down(&self, face: i64, heir: i64) -> Result<()> {
        self.copy_rejections(face, heir)?;
        self.change(
            "INSERT INTO members SELECT ?2, person, confirmed FROM members
                WHERE face = ?1 AND person NOT IN (SELECT person FROM rejections WHERE face = ?2)
             ON CONFLICT DO UPDATE SET person = excluded.person, confirmed = excluded.confirmed WHERE NOT confirmed",
            [face, heir],
        )
    }

    pub(super) fn copy_rejections(&self, face: i64, heir: i64) -> Result<()> {
        self.change(
            "INSERT OR IGNORE INTO rejections SELECT ?2, person FROM rejections
                WHERE face = ?1 AND person NOT IN (SELECT person FROM members WHERE face = ?2 AND confirmed)",
            [face, heir],
        )?;
        self.change("DELETE FROM members WHERE face = ?1 AND person IN (SELECT person FROM rejections WHERE face = ?1)", [heir])
    }

    fn likeness(&self, face: i64) -> Result<Likeness> {
        let query = "SELECT picture, cx, cy, size FROM places WHERE face = ? AND picture NOTNULL";
        let mut query = self.connection.prepare_cached(query)?;
        let places = query.query_map([face], |row| {
            Ok((row.get(0)?, Pose { cx: row.get(1)?, cy: row.get(2)?, size: row.get(3)?, roll: 0.0 }))
        })?;
        // A damaged face must not keep its file from being added again.
        Ok(Likeness {
            face,
            identity: self.identity(face).unwrap_or(None),
            places: places.collect::<Result<_, _>>()?,
        })
    }
}
