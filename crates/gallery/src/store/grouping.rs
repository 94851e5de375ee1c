//! Giving each new face a person, and finding the faces that may be someone's too.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::MAIN_DB;

use super::faces::FaceSource;
use super::file::Store;
use super::source_key::SourceKey;
use crate::people::{self, Entry, Group, Roster};

impl Store {
    /// It costs next to nothing when there is none. The faces that have a person are not grouped again.
    pub(crate) fn group_new_faces(&self) -> Result<()> {
        if self.has_new_faces()? && !self.connection.is_readonly(MAIN_DB)? {
            self.write(|| self.settle())?;
        }
        Ok(())
    }

    /// The likeliest first, one screen of them.
    pub fn suggestions(&self, person: i64) -> Result<Vec<FaceSource>> {
        self.group_new_faces()?;
        self.read(|| {
            self.person(person)?;
            let faces = people::suggestions(&self.roster()?, person, self.identity_model()?);
            faces.into_iter().filter_map(|face| self.face_source(face).transpose()).collect()
        })
    }

    /// Leaves every face with a person, and nobody without a face or a name. Call it in a transaction.
    pub(super) fn settle(&self) -> Result<()> {
        if self.has_new_faces()? {
            let mut roster = self.roster()?;
            let doubles = people::doubles(&roster);
            for &[face, original] in &doubles {
                self.copy_rejections(original, face)?;
                // Its file was edited and renamed at once, so only its look says that it is the same face.
                if !self.file_of(original)?.is_some_and(|file| file.is_in_place() || file.is_live()) {
                    self.hand_down(original, face, true)?;
                }
            }
            if !doubles.is_empty() {
                roster = self.roster()?;
            }
            people::group(&roster, self.identity_model()?).iter().try_for_each(|group| self.apply(group))?;
        }
        self.change("DELETE FROM people WHERE name ISNULL AND id NOT IN (SELECT person FROM members)", [])
    }

    /// After new weights. Someone with no confirmed face keeps theirs if hiding them or a rejection depends on it.
    pub(super) fn release_unconfirmed(&self) -> Result<()> {
        self.change(
            "DELETE FROM members WHERE NOT confirmed AND (person NOT IN (SELECT person FROM rejections UNION SELECT id FROM people WHERE hidden)
                OR person IN (SELECT person FROM members WHERE confirmed))",
            [],
        )
    }

    pub(super) fn new_person(&self) -> Result<i64> {
        Ok(self.connection.prepare_cached("INSERT INTO people DEFAULT VALUES")?.insert([])?)
    }

    /// Moves the faces of `other`, and what was said of them.
    pub(super) fn absorb(&self, person: i64, other: i64) -> Result<()> {
        self.change("UPDATE members SET person = ? WHERE person = ?", [person, other])?;
        self.change("UPDATE OR IGNORE rejections SET person = ? WHERE person = ?", [person, other])?;
        self.change("UPDATE orphans SET person = ? WHERE person = ?", [person, other])?;
        self.change("DELETE FROM people WHERE id = ?", [other])
    }

    pub(crate) fn file_of(&self, face: i64) -> Result<Option<SourceKey>> {
        let query = "SELECT name, stamp FROM faces JOIN sources ON sources.id = source WHERE faces.id = ?";
        Ok(self.connection.prepare_cached(query)?.query_map([face], SourceKey::stored)?.next().transpose()?)
    }

    fn has_new_faces(&self) -> Result<bool> {
        Ok(self.numbers("SELECT (SELECT count(*) FROM faces) - (SELECT count(*) FROM members)", [])? != [0])
    }

    fn apply(&self, Group { people, new_faces }: &Group) -> Result<()> {
        let person = people.first().map_or_else(|| self.new_person(), |&person| Ok(person))?;
        people.iter().skip(1).try_for_each(|&other| self.absorb(person, other))?;
        new_faces
            .iter()
            .try_for_each(|&face| self.change("INSERT INTO members VALUES (?, ?, 0)", [face, person]))
    }

    pub(super) fn roster(&self) -> Result<Roster> {
        let mut query = self.connection.prepare_cached("SELECT face, person, confirmed FROM members")?;
        let members = query.query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
        let members = members.collect::<Result<HashMap<i64, (i64, bool)>, _>>()?;
        let (pictures, mut entries, mut identities) = (self.picture_numbers()?, Vec::new(), Vec::new());
        self.for_each_identity(|face, identity, is_reliable| {
            let (person, is_confirmed) = members.get(&face).copied().unzip();
            let (picture, is_confirmed) = (pictures[entries.len()], is_confirmed == Some(true));
            entries.push(Entry { face, picture, is_reliable, person, is_confirmed });
            identities.push(identity.values());
        })?;
        let mut query = self.connection.prepare_cached("SELECT face, person FROM rejections")?;
        let row_of = |face: i64| entries.binary_search_by_key(&face, |entry| entry.face).ok();
        let rejections = query.query_map([], |row| Ok(row_of(row.get(0)?).zip(row.get(1)?)))?;
        let rejections = rejections.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let known =
            self.numbers("SELECT id FROM people WHERE name NOTNULL OR hidden", [])?.into_iter().collect();
        Ok(Roster { entries, identities: identities.into(), rejections, known })
    }
}
