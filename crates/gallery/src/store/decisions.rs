//! What the user says of people. Each decision is one transaction, and only another decision undoes it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Result, ensure};
use rusqlite::params;

use super::file::Store;
use crate::error::Error;
use crate::people::{Name, Roster, stragglers};

/// The decisions of a user who has been shown the faces up to some number. Later ones are never confirmed unseen.
pub struct Decisions<'a> {
    store: &'a Store,
    seen: i64,
}

impl Store {
    /// By default the user has seen every face.
    pub fn decisions(&self, seen: Option<i64>) -> Decisions<'_> {
        Decisions { store: self, seen: seen.unwrap_or(i64::MAX) }
    }
}

impl Decisions<'_> {
    /// Gives the person who has the name afterwards: someone unnamed joins whoever bears it already.
    /// A first name confirms their faces, and a blank one takes the name away.
    pub fn name(&self, person: i64, typed: &str) -> Result<i64> {
        let name = Name::new(typed).map_err(|cause| Error::BadName(cause.to_string()))?;
        self.decide(|| {
            let (before, bearer) =
                (self.store.person(person)?, name.as_ref().map(|name| self.store.bearer_of(name)));
            if let Some(bearer) = bearer.transpose()?.flatten().filter(|bearer| *bearer != person) {
                ensure!(before.name.is_none(), Error::NameTaken(self.store.person(bearer)?.to_string()));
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
            let people =
                people.iter().map(|&person| self.store.person(person)).collect::<Result<Vec<_>>>()?;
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
                self.store.person(person)?;
                self.store.change("UPDATE people SET hidden = ? WHERE id = ?", params![is_hidden, person])
            })
        })
    }

    /// Says which faces are this person and which are not, whoever they belong to now.
    pub fn judge(&self, person: i64, confirmed: &[i64], rejected: &[i64]) -> Result<()> {
        self.decide(|| {
            let before = self.store.person(person)?;
            for &face in confirmed.iter().chain(rejected) {
                ensure!(self.store.face_source(face)?.is_some(), Error::NoFace(face));
            }
            let is_emptied =
                confirmed.is_empty() && before.faces.iter().all(|own| rejected.contains(&own.face));
            ensure!(before.name.is_some() || !is_emptied, Error::NoFaceLeft);
            for &face in rejected {
                self.store.change("DELETE FROM members WHERE face = ? AND person = ?", [face, person])?;
                self.store.change("INSERT OR IGNORE INTO rejections VALUES (?, ?)", [face, person])?;
            }
            if confirmed.iter().any(|face| before.faces.iter().all(|own| own.face != *face)) {
                self.adopt(person)?;
            }
            self.assign(&confirmed.iter().map(|&face| (face, person)).collect::<Vec<_>>())
        })
    }

    /// Names faces as their regions do, and gives how many. Call it in a transaction.
    ///
    /// A region that says what it said before is no news. A new name overrules the one that it replaces, but none
    /// that the user gave here, and nothing that they hid or rejected.
    pub(crate) fn take_names(&self, names: &[(i64, Name)]) -> Result<usize> {
        let other_name = "SELECT 1 FROM members JOIN people ON id = person LEFT JOIN region_names USING (face)
            WHERE face = ?1 AND confirmed AND people.folded_name != ?2 AND people.folded_name IS NOT region_names.folded_name";
        let no_news = "SELECT 1 FROM region_names WHERE face = ?1 AND folded_name = ?2
            UNION ALL SELECT 1 FROM members JOIN people ON id = person WHERE face = ?1 AND (hidden OR confirmed AND folded_name = ?2)
            UNION ALL SELECT 1 FROM rejections JOIN people ON id = person WHERE face = ?1 AND folded_name = ?2";
        let mut verdicts = Vec::new();
        for (face, name) in names {
            let holds =
                |query| anyhow::Ok(!self.store.numbers(query, params![face, name.folded()])?.is_empty());
            if self.store.face_source(*face)?.is_none() || holds(other_name)? {
                continue;
            }
            let (is_news, bearer) = (!holds(no_news)?, self.store.bearer_of(name)?);
            self.store.note_region_name(*face, name)?;
            // An edit may have put someone else under the region of a person who is still in the picture.
            let beside = "SELECT face FROM faces JOIN members ON face = id WHERE person = ?2 AND confirmed
                          AND source = (SELECT source FROM faces WHERE id = ?1)";
            let is_unexplained = |other: &i64| names.iter().all(|(named, _)| named != other);
            if is_news && !self.store.numbers(beside, params![face, bearer])?.iter().any(is_unexplained) {
                let person = bearer.map_or_else(|| self.store.new_person(), Ok)?;
                if bearer.is_none() {
                    self.set_name(person, Some(name))?;
                }
                verdicts.push((*face, person));
            }
        }
        self.assign(&verdicts)?;
        self.store.settle().map(|()| verdicts.len())
    }

    fn decide<T>(&self, decision: impl FnOnce() -> Result<T>) -> Result<T> {
        self.store.write(|| {
            let result = decision()?;
            self.store.settle().map(|()| result)
        })
    }

    fn set_name(&self, person: i64, name: Option<&Name>) -> Result<()> {
        let row = params![name.map(Name::as_str), name.map(Name::folded), person];
        self.store.change("UPDATE people SET name = ?, folded_name = ? WHERE id = ?", row)
    }

    fn confirm_all(&self, person: i64) -> Result<()> {
        self.store
            .change("UPDATE members SET confirmed = 1 WHERE person = ? AND face <= ?", [person, self.seen])
    }

    /// A decision about someone with no confirmed face is one about the faces that they have.
    fn adopt(&self, person: i64) -> Result<()> {
        let confirmed =
            self.store.numbers("SELECT 1 FROM members WHERE person = ? AND confirmed LIMIT 1", [person])?;
        if confirmed.is_empty() { self.confirm_all(person) } else { Ok(()) }
    }

    fn join(&self, person: i64, other: i64) -> Result<()> {
        // A rejected face that has drifted into a group of others is not what the user means by that group.
        self.store.change(
            "DELETE FROM members WHERE person IN (?1, ?2) AND NOT confirmed
                AND face IN (SELECT face FROM rejections WHERE person IN (?1, ?2))
                AND person IN (SELECT person FROM members WHERE person IN (?1, ?2)
                    AND face NOT IN (SELECT face FROM rejections WHERE person IN (?1, ?2)))",
            [person, other],
        )?;
        [person, other].into_iter().try_for_each(|each| self.adopt(each))?;
        self.store.absorb(person, other)?;
        self.store.change("DELETE FROM rejections WHERE person = ?1 AND face IN (SELECT face FROM members WHERE person = ?1)", [person])?;
        self.release_companions(person)
    }

    /// Confirms each face as a person. The rest of an unnamed group follows unconfirmed, unless something speaks against that.
    fn assign(&self, verdicts: &[(i64, i64)]) -> Result<()> {
        let mut destinations = BTreeMap::<i64, BTreeSet<i64>>::new();
        for &(face, person) in verdicts {
            if let Some(former) = self.store.person_of(face)? {
                destinations.entry(former).or_default().insert(person);
            }
        }
        // It holds every vector, and is of use only where faces change hands.
        let is_move = destinations.iter().any(|(former, people)| !people.contains(former));
        let before = if is_move { self.store.roster()? } else { Roster::default() };
        let confirmed = HashSet::from_iter(verdicts.iter().map(|&(face, _)| face));
        for &(face, person) in verdicts {
            self.store.change("REPLACE INTO members VALUES (?, ?, 1)", [face, person])?;
            self.store.change("DELETE FROM rejections WHERE face = ? AND person = ?", [face, person])?;
        }
        let objections = "SELECT 1 FROM people WHERE id = ?1 AND (name NOTNULL OR hidden OR id = ?2)
            UNION ALL SELECT 1 FROM members CROSS JOIN rejections USING (face) WHERE members.person = ?1 AND rejections.person = ?2
            UNION ALL SELECT 1 FROM rejections CROSS JOIN members USING (face) WHERE rejections.person = ?1 AND members.person = ?2";
        for (former, people) in destinations {
            if let [person] = Vec::from_iter(people)[..]
                && self.store.numbers(objections, [former, person])?.is_empty()
            {
                let threshold = || Ok(self.store.identity_model()?.threshold());
                self.set_apart(&stragglers(&before, [former, person], &confirmed, threshold)?, former)?;
                self.store.change("UPDATE members SET confirmed = 0 WHERE person = ?", [former])?;
                self.store.absorb(person, former)?;
            }
        }
        let people: BTreeSet<_> = verdicts.iter().map(|&(_, person)| person).collect();
        people.into_iter().try_for_each(|person| self.release_companions(person))
    }

    /// Makes an unnamed person of `faces`, if there are any. Whoever is not their `former` person is not that one.
    fn set_apart(&self, faces: &[i64], former: i64) -> Result<()> {
        if faces.is_empty() {
            return Ok(());
        }
        let person = self.store.new_person()?;
        self.store.change(
            "INSERT INTO rejections SELECT face, ? FROM rejections WHERE person = ?",
            [person, former],
        )?;
        faces.iter().try_for_each(|&face| {
            self.store.change("UPDATE members SET person = ? WHERE face = ?", [person, face])
        })
    }

    /// Only the user may say that two faces of one picture are one person.
    fn release_companions(&self, person: i64) -> Result<()> {
        self.store.change(
            "DELETE FROM members WHERE person = ?1 AND NOT confirmed AND EXISTS (
                SELECT 1 FROM faces AS own CROSS JOIN faces AS other CROSS JOIN members AS companion
                WHERE own.id = members.face AND other.source = own.source AND other.time IS own.time
                    AND other.id != own.id AND companion.face = other.id AND companion.person = ?1)",
            [person],
        )
    }
}
