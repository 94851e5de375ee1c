//! What the user says of people. Each decision is one transaction, and only another decision undoes it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use rusqlite::params;

use super::file::Store;
use crate::error::Error;
use crate::people::Name;

impl Store {
    /// Gives the person who has the name afterwards: someone unnamed joins whoever bears it already.
    /// A first name confirms their faces, and a blank one takes the name away.
    pub fn name(&self, person: i64, typed: &str) -> Result<i64> {
        let name = Name::new(typed).map_err(|cause| Error::BadName(cause.to_string()))?;
        self.decide(|| {
            let (before, bearer) = (self.person(person)?, name.as_ref().map(|name| self.bearer_of(name)));
            if let Some(bearer) = bearer.transpose()?.flatten().filter(|bearer| *bearer != person) {
                ensure!(before.name.is_none(), Error::NameTaken(self.person(bearer)?.to_string()));
                return self.join(bearer, person).map(|()| bearer);
            }
            if before.name.is_none() && name.is_some() {
                self.confirm_all(person)?;
            }
            self.set_name(person, name.as_ref()).map(|()| person)
        })
    }

    /// Makes one person of them all, and gives their number: that of the first who has a name, or else the first.
    pub fn merge(&self, people: &[i64]) -> Result<i64> {
        self.decide(|| {
            let people = people.iter().map(|&person| self.person(person)).collect::<Result<Vec<_>>>()?;
            let numbers: BTreeSet<_> = people.iter().map(|each| each.person).collect();
            ensure!(numbers.len() > 1, Error::NobodyToMerge);
            let kept = people.iter().find(|each| each.name.is_some()).unwrap_or(&people[0]).person;
            numbers.iter().filter(|&&other| other != kept).try_for_each(|&other| self.join(kept, other))?;
            Ok(kept)
        })
    }

    pub fn hide(&self, people: &[i64], is_hidden: bool) -> Result<()> {
        self.decide(|| {
            people.iter().try_for_each(|&person| {
                self.person(person)?;
                self.adopt(person)?;
                self.change("UPDATE people SET hidden = ? WHERE id = ?", params![is_hidden, person])
            })
        })
    }

    /// Says which faces are this person and which are not, whoever they belong to now.
    pub fn judge(&self, person: i64, confirmed: &[i64], rejected: &[i64]) -> Result<()> {
        self.decide(|| {
            let before = self.person(person)?;
            for &face in confirmed.iter().chain(rejected) {
                ensure!(self.face_source(face)?.is_some(), Error::NoFace(face));
            }
            let is_emptied =
                confirmed.is_empty() && before.faces.iter().all(|own| rejected.contains(&own.face));
            ensure!(before.name.is_some() || !is_emptied, Error::NoFaceLeft);
            for &face in rejected {
                self.change("DELETE FROM members WHERE face = ? AND person = ?", [face, person])?;
                self.change("INSERT OR IGNORE INTO rejections VALUES (?, ?)", [face, person])?;
            }
            if confirmed.iter().any(|face| before.faces.iter().all(|own| own.face != *face)) {
                self.adopt(person)?;
            }
            self.assign(&confirmed.iter().map(|&face| (face, person)).collect::<Vec<_>>())
        })
    }

    /// Names faces as their files do, but for those that the user has decided on here. Gives how many it named.
    /// Call it in a transaction.
    pub(crate) fn take_names(&self, names: &[(i64, Name)]) -> Result<usize> {
        let decided = "SELECT 1 FROM members JOIN people ON id = person WHERE face = ?1 AND confirmed AND (name NOTNULL OR hidden)
                       UNION ALL SELECT 1 FROM rejections WHERE face = ?1 AND person = ?2";
        let mut verdicts = Vec::new();
        for (face, name) in names {
            let bearer = self.bearer_of(name)?;
            if self.face_source(*face)?.is_some() && self.numbers(decided, params![face, bearer])?.is_empty()
            {
                let person = bearer.map_or_else(|| self.new_person(), Ok)?;
                if bearer.is_none() {
                    self.set_name(person, Some(name))?;
                }
                verdicts.push((*face, person));
            }
        }
        self.assign(&verdicts)?;
        self.settle().map(|()| verdicts.len())
    }

    fn decide<T>(&self, decision: impl FnOnce() -> Result<T>) -> Result<T> {
        self.write(|| {
            let result = decision()?;
            self.settle().map(|()| result)
        })
    }

    fn set_name(&self, person: i64, name: Option<&Name>) -> Result<()> {
        let row = params![name.map(Name::as_str), name.map(Name::folded), person];
        self.change("UPDATE people SET name = ?, folded_name = ? WHERE id = ?", row)
    }

    fn confirm_all(&self, person: i64) -> Result<()> {
        self.change("UPDATE members SET confirmed = 1 WHERE person = ?", [person])
    }

    /// A decision about someone with no confirmed face is one about the faces that they have.
    fn adopt(&self, person: i64) -> Result<()> {
        let confirmed =
            self.numbers("SELECT 1 FROM members WHERE person = ? AND confirmed LIMIT 1", [person])?;
        if confirmed.is_empty() { self.confirm_all(person) } else { Ok(()) }
    }

    fn join(&self, person: i64, other: i64) -> Result<()> {
        [person, other].into_iter().try_for_each(|each| self.adopt(each))?;
        self.absorb(person, other)?;
        self.change("DELETE FROM rejections WHERE person = ?1 AND face IN (SELECT face FROM members WHERE person = ?1)", [person])?;
        self.release_companions(person)
    }

    /// Confirms each face as a person. The rest of an unnamed group follows, unless something speaks against that.
    fn assign(&self, verdicts: &[(i64, i64)]) -> Result<()> {
        let mut destinations = BTreeMap::<i64, BTreeSet<i64>>::new();
        for &(face, person) in verdicts {
            if let Some(former) = self.person_of(face)? {
                destinations.entry(former).or_default().insert(person);
            }
            self.change("REPLACE INTO members VALUES (?, ?, 1)", [face, person])?;
            self.change("DELETE FROM rejections WHERE face = ? AND person = ?", [face, person])?;
        }
        let objections = "SELECT 1 FROM people WHERE id = ?1 AND (name NOTNULL OR hidden OR id = ?2)
            UNION ALL SELECT 1 FROM rejections JOIN members USING (face)
                WHERE (rejections.person, members.person) IN (VALUES (?1, ?2), (?2, ?1))";
        for (former, people) in destinations {
            if let [person] = Vec::from_iter(people)[..]
                && self.numbers(objections, [former, person])?.is_empty()
            {
                self.absorb(person, former)?;
            }
        }
        let people: BTreeSet<_> = verdicts.iter().map(|&(_, person)| person).collect();
        people.into_iter().try_for_each(|person| self.release_companions(person))
    }

    /// Only the user may say that two faces of one picture are one person.
    fn release_companions(&self, person: i64) -> Result<()> {
        self.change(
            "DELETE FROM members WHERE person = ?1 AND NOT confirmed AND EXISTS (
                SELECT 1 FROM faces AS own CROSS JOIN faces AS other CROSS JOIN members AS companion
                WHERE own.id = members.face AND other.source = own.source AND other.time IS own.time
                    AND other.id != own.id AND companion.face = other.id AND companion.person = ?1)",
            [person],
        )
    }
}
