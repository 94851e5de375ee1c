//! The people, as users see them.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use faceswarm_core::Embedding;
use rusqlite::{OptionalExtension, Row};
use serde::Serialize;

use super::encoding::Identity;
use super::file::Store;
use super::source_key::SourceKey;
use crate::error::Error;
use crate::people::Name;

#[derive(Debug, Serialize)]
pub struct Person {
    pub person: i64,
    pub name: Option<String>,
    pub hidden: bool,
    /// By file and time.
    pub faces: Vec<Appearance>,
}

#[derive(Debug, Serialize)]
pub struct Appearance {
    pub face: i64,
    /// A path, or the name of a live run.
    pub file: String,
    /// Seconds into a video.
    pub time: Option<f64>,
    pub confirmed: bool,
    /// The one that ranks highest shows the person best.
    #[serde(skip)]
    rank: (bool, bool, u32),
}

impl Person {
    /// The face that stands for them.
    pub fn cover(&self) -> Option<i64> {
        self.faces.iter().max_by_key(|face| face.rank).map(|face| face.face)
    }
}

impl std::fmt::Display for Person {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.name {
            Some(name) => out.write_str(name),
            None => write!(out, "person {}", self.person),
        }
    }
}

fn appearance(row: &Row<'_>) -> rusqlite::Result<(i64, Appearance)> {
    let (confirmed, file) = (row.get(3)?, SourceKey::stored(row)?.to_string());
    let rank = (confirmed, row.get(4)?, row.get::<_, f64>(5)? as u32);
    Ok((row.get(0)?, Appearance { face: row.get(1)?, file, time: row.get(2)?, confirmed, rank }))
}

impl Store {
    /// The most photographed first, hidden ones too.
    pub fn people(&self) -> Result<Vec<Person>> {
        self.group_new_faces()?;
        let mut people = self.read(|| self.people_between(i64::MIN, i64::MAX))?;
        people.retain(|person| person.name.is_some() || !person.faces.is_empty());
        people.sort_by_key(|person| (Reverse(person.faces.len()), person.name.is_none(), person.person));
        Ok(people)
    }

    pub fn person(&self, person: i64) -> Result<Person> {
        Ok(self.people_between(person, person)?.pop().ok_or_else(|| Error::NoPerson(person.to_string()))?)
    }

    /// By their number or their name.
    pub fn person_called(&self, typed: &str) -> Result<Person> {
        self.group_new_faces()?;
        let number = match typed.trim().parse() {
            Ok(number) => Some(number),
            Err(_) => Name::new(typed)?.map(|name| self.bearer_of(&name)).transpose()?.flatten(),
        };
        self.person(number.ok_or_else(|| Error::NoPerson(typed.into()))?)
    }

    /// Each name, with the clear faces that were confirmed for it.
    pub fn named_people(&self) -> Result<Vec<(String, Vec<Embedding>)>> {
        let query = "SELECT name, face, identity FROM people JOIN members ON person = people.id
                     JOIN faces ON faces.id = face WHERE name NOTNULL AND confirmed AND reliable ORDER BY person, face";
        self.read(|| {
            self.check_weights()?;
            let (mut query, mut people) = (self.connection.prepare(query)?, Vec::<(String, Vec<_>)>::new());
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                let identity = Identity::from_bytes(row.get(1)?, row.get_ref(2)?.as_blob()?)?;
                let (name, embedding) = (row.get(0)?, Embedding::from_values(identity.values()));
                match people.last_mut().filter(|(last, _)| *last == name) {
                    Some((_, faces)) => faces.extend(embedding),
                    None => people.push((name, Vec::from_iter(embedding))),
                }
            }
            Ok(people)
        })
    }

    pub(super) fn bearer_of(&self, name: &Name) -> Result<Option<i64>> {
        let mut query = self.connection.prepare_cached("SELECT id FROM people WHERE folded_name = ?")?;
        Ok(query.query_row([name.folded()], |row| row.get(0)).optional()?)
    }

    pub(crate) fn person_of(&self, face: i64) -> Result<Option<i64>> {
        Ok(self.numbers("SELECT person FROM members WHERE face = ?", [face])?.pop())
    }

    /// For each face in the order of their numbers, a number from 0 that those of one person share.
    pub(super) fn person_numbers(&self) -> Result<Vec<usize>> {
        let query = "SELECT coalesce(person, -id) FROM faces LEFT JOIN members ON face = id ORDER BY id";
        let mut numbers = HashMap::new();
        let number = |person| {
            let next = numbers.len();
            *numbers.entry(person).or_insert(next)
        };
        Ok(self.numbers(query, [])?.into_iter().map(number).collect())
    }

    fn people_between(&self, first: i64, last: i64) -> Result<Vec<Person>> {
        let query = "SELECT person, face, time, confirmed, reliable, size, name, stamp
                     FROM members JOIN faces ON faces.id = face JOIN sources ON sources.id = source
                     WHERE person BETWEEN ? AND ? ORDER BY name, time, face";
        let mut faces = HashMap::<i64, Vec<_>>::new();
        for found in self.connection.prepare_cached(query)?.query_map([first, last], appearance)? {
            let (person, face) = found?;
            faces.entry(person).or_default().push(face);
        }
        let mut query =
            self.connection.prepare_cached("SELECT id, name, hidden FROM people WHERE id BETWEEN ? AND ?")?;
        let people = query.query_map([first, last], |row| {
            let (person, name, hidden) = (row.get(0)?, row.get(1)?, row.get(2)?);
            Ok(Person { person, name, hidden, faces: faces.remove(&person).unwrap_or_default() })
        })?;
        Ok(people.collect::<Result<_, _>>()?)
    }
}
