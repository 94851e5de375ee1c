//! When a file is read again its faces are stored anew. What was decided of the old ones passes to them.

use anyhow::Result;
use faceswarm_core::Pose;
use faceswarm_core::identity::Measurement;

use super::file::Store;
use crate::place::{Digest, is_one_face};

/// A file may have been overwritten by quite another, so an heir must stand out as if from among so many faces.
const STRANGERS: f32 = 1000.0;
/// Only from this similarity is it surely the same shot, and so stays confirmed.
const SAME_SHOT: f32 = 0.8;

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

    fn is_reliable(&self) -> bool {
        self.identity.as_ref().is_some_and(|it| it.is_reliable)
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
            let is_clear =
                |heir: &Likeness| face.to(heir) >= least && face.is_reliable() && heir.is_reliable();
            let is_sure = |heir: &Likeness| face.to(heir) >= SAME_SHOT.max(least);
            if let Some(heir) =
                face.closest(&new).filter(|heir| (is_sure(heir) || is_clear(heir)) && is_mutual(heir))
            {
                self.hand_down(face.face, heir.face, is_sure(heir))?;
            } else {
                self.orphan(face.face)?;
            }
            self.remove(face.face)?;
        }
        Ok(())
    }

    /// Gives the faces of a source what was decided of them when the same file was last in the gallery.
    pub(super) fn reunite_orphans(&self, source: i64) -> Result<()> {
        let found = "SELECT faces.id, person FROM sources JOIN orphans USING (digest) JOIN faces ON source = sources.id
            WHERE sources.id = ? AND faces.time IS orphans.time AND abs(faces.cx - orphans.cx) + abs(faces.cy - orphans.cy) < size / 4";
        self.change(&format!("REPLACE INTO members SELECT *, 1 FROM ({found} AND confirmed)"), [source])?;
        self.change(&format!("INSERT OR IGNORE INTO rejections {found} AND NOT confirmed"), [source])?;
        self.change("DELETE FROM orphans WHERE digest = (SELECT digest FROM sources WHERE id = ?)", [source])
    }

    fn orphan(&self, face: i64) -> Result<()> {
        self.change(
            "INSERT INTO orphans SELECT digest, time, cx, cy, person, confirmed FROM faces JOIN sources ON sources.id = source
             JOIN (SELECT person, confirmed FROM members WHERE face = ?1 AND confirmed UNION ALL SELECT person, 0 FROM rejections WHERE face = ?1)
             WHERE faces.id = ?1 AND digest NOTNULL",
            [face],
        )
    }

    pub(crate) fn replace_face(&self, face: i64, heir: i64) -> Result<()> {
        self.hand_down(face, heir, true)?;
        self.remove(face)
    }

    /// What the user has decided of the heir itself stands.
    pub(super) fn hand_down(&self, face: i64, heir: i64, is_sure: bool) -> Result<()> {
        self.copy_rejections(face, heir)?;
        self.change(
            "INSERT OR IGNORE INTO region_names SELECT ?2, folded_name FROM region_names WHERE face = ?1",
            [face, heir],
        )?;
        self.change(
            "INSERT INTO members SELECT ?2, person, confirmed AND ?3 FROM members
                WHERE face = ?1 AND person NOT IN (SELECT person FROM rejections WHERE face = ?2)
             ON CONFLICT DO UPDATE SET person = excluded.person, confirmed = excluded.confirmed WHERE NOT confirmed",
            [face, heir, is_sure.into()],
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
