//! A CSV of pictures, who is in each, and yes-or-no answers about them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use faceswarm_files::table::Table;
use faceswarm_pictures::picture;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::detection::DetectorConfig;
use super::listener::Listener;
use super::note::Note;
use super::sighting::Sighting;

pub(super) struct LabelRow {
    pub file: PathBuf,
    /// Numbered from 0. A row that names nobody is a person of its own.
    pub person: usize,
    /// For each class; `None` where the cell is empty.
    pub answers: Vec<Option<bool>>,
    place: String,
}

pub struct Labels {
    pub(super) classes: Vec<String>,
    pub(super) rows: Vec<LabelRow>,
    pub(super) names_people: bool,
    pub(super) listener: Listener,
}

/// The same for a cell however its letters are encoded or capitalised, and with or without a full stop.
fn folded(cell: &str) -> String {
    cell.nfkc().collect::<String>().trim_end_matches(['.', '\0']).to_lowercase()
}

fn parse_answer(cell: &str) -> Option<bool> {
    match folded(cell).as_str() {
        "yes" | "y" | "true" => Some(true),
        "no" | "n" | "false" => Some(false),
        number => match number.replace(',', ".").parse::<f32>() {
            Ok(1.0) => Some(true),
            Ok(0.0 | -1.0) => Some(false),
            _ => None,
        },
    }
}

/// A column that may be a class.
struct Column {
    at: usize,
    name: String,
    answers: Vec<Option<bool>>,
    odd_cells: usize,
    complaint: Option<String>,
}

impl Column {
    fn take(&mut self, table: &Table) {
        let (cell, name) = (table.cell(self.at), &self.name);
        let answer = parse_answer(cell);
        self.answers.push(answer);
        if answer.is_none() && !cell.is_empty() {
            self.odd_cells += 1;
            let complaint = || {
                format!("{}: `{name}` is {cell:?}, but must be 1 or 0, yes or no, or empty", table.place())
            };
            self.complaint.get_or_insert_with(complaint);
        }
    }

    /// Unlike a column of notes or row numbers.
    fn is_mostly_answers(&self) -> bool {
        self.answers.iter().flatten().count() > self.odd_cells
    }
}

impl Labels {
    /// Reads the `wanted` classes, which are in lower case, or every yes-or-no column if there are none.
    pub fn read(path: &Path, wanted: &[String], listener: Listener) -> Result<Self> {
        let mut table = Table::open(path)?;
        let position = |name: &str| {
            let headers = table.headers().join(", ");
            table.column(name).with_context(|| {
                format!("{} has no `{name}` column; its first row has: {headers}", path.display())
            })
        };
        let (file_column, person_column) = (position("file")?, table.column("person"));
        wanted.iter().try_for_each(|class| position(class).map(drop))?;
        let mut columns = Vec::new();
        for (at, name) in table.headers().iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            ensure!(
                table.column(name) == Some(at),
                "{} has two `{name}` columns; rename one",
                path.display()
            );
            if wanted.contains(name) || wanted.is_empty() && at != file_column && Some(at) != person_column {
                columns.push(Column {
                    at,
                    name: name.clone(),
                    answers: Vec::new(),
                    odd_cells: 0,
                    complaint: None,
                });
            }
        }

        let (mut rows, mut people, mut places) = (Vec::new(), HashMap::new(), HashMap::new());
        while table.next_row()? {
            let (place, file) = (table.place(), picture_named(&table, file_column, path)?);
            if let Some(first) = places.insert(file.clone(), place.clone()) {
                bail!("{place}: {} is labelled twice, first at {first}; keep one row", file.display());
            }
            let name = folded(person_column.map_or("", |column| table.cell(column)));
            let (unnamed, next) = (name.is_empty().then_some(rows.len()), people.len());
            let person = *people.entry((name, unnamed)).or_insert(next);
            columns.iter_mut().for_each(|column| column.take(&table));
            rows.push(LabelRow { file, person, answers: Vec::new(), place });
        }
        ensure!(!rows.is_empty(), "{} has a header but no rows", path.display());

        for Column { name, .. } in
            columns.extract_if(.., |column| wanted.is_empty() && !column.is_mostly_answers())
        {
            (listener.tell)(Note::ColumnLeftOut(name));
        }
        if let Some(complaint) = columns.iter_mut().find_map(|column| column.complaint.take()) {
            bail!(complaint);
        }
        ensure!(!columns.is_empty(), "{} has no column of 1 and 0, or of yes and no", path.display());
        for (at, row) in rows.iter_mut().enumerate() {
            row.answers = columns.iter().map(|column| column.answers[at]).collect();
        }
        let classes = columns.into_iter().map(|column| column.name).collect();
        Ok(Self { classes, rows, names_people: person_column.is_some(), listener })
    }

    /// The rows whose picture has a face, and what `describe` makes of each face.
    pub(super) fn faces<T: Send>(
        &self,
        detection: &DetectorConfig,
        describe: impl Fn(&Sighting) -> T + Sync,
    ) -> Result<(Vec<&LabelRow>, Vec<T>)> {
        let bar = (self.listener.progress)(Some(self.rows.len() as u64), "labelled pictures");
        let look = |row: &LabelRow| {
            bar.inc(1);
            let faces = detection.sightings(picture::load(&row.file).context(row.place.clone())?)?;
            // The labels are taken to be about the face that is large and near the middle.
            Ok(faces.first().map(&describe))
        };
        let described = self.rows.par_iter().map(look).collect::<Result<Vec<_>>>()?;
        let (found, missed): (Vec<_>, Vec<_>) =
            self.rows.iter().zip(described).partition(|(_, face)| face.is_some());
        if let Some((first, _)) = missed.first() {
            let (count, all, first) = (missed.len(), self.rows.len(), first.file.clone());
            (self.listener.tell)(Note::FacelessRows { count, all, first });
        }
        ensure!(!found.is_empty(), "none of the labelled pictures has a face");
        Ok(found.into_iter().filter_map(|(row, face)| Some((row, face?))).unzip())
    }
}

fn picture_named(table: &Table, column: usize, labels: &Path) -> Result<PathBuf> {
    let (name, folder) = (table.cell(column), labels.parent().unwrap_or(Path::new("")));
    ensure!(
        !name.is_empty(),
        "{}: the `file` cell is empty; name a picture or remove the row",
        table.place()
    );
    // A list made on Windows parts its folders with backslashes.
    [name.to_owned(), name.replace('\\', "/")]
        .iter()
        .map(|name| folder.join(name))
        .find(|file| file.is_file())
        .with_context(|| {
            format!(
                "{}: there is no file {}; names count from the CSV's folder, so correct or remove the row",
                table.place(),
                folder.join(name).display()
            )
        })
}

#[cfg(test)]
impl Labels {
    /// One class, from each row's person and answer.
    pub(super) fn of(rows: impl Iterator<Item = (usize, bool)>) -> Self {
        let row = |(person, answer)| LabelRow {
            file: PathBuf::new(),
            person,
            answers: vec![Some(answer)],
            place: String::new(),
        };
        Self {
            classes: vec!["scarf".into()],
            rows: rows.map(row).collect(),
            names_people: true,
            listener: Listener::NOBODY,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Summary = (Vec<String>, Vec<(usize, Vec<Option<bool>>)>);

    fn read(text: &str) -> Result<Summary> {
        let folder = tempfile::tempdir()?;
        std::fs::create_dir(folder.path().join("in"))?;
        for name in ["a", "b", "in/c"] {
            std::fs::write(folder.path().join(name), "")?;
        }
        std::fs::write(folder.path().join("labels.csv"), text)?;
        let labels = Labels::read(&folder.path().join("labels.csv"), &[], Listener::NOBODY)?;
        Ok((labels.classes, labels.rows.into_iter().map(|row| (row.person, row.answers)).collect()))
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let expected =
            (vec!["scarf".into()], vec![(0, vec![Some(true)]), (1, vec![Some(false)]), (0, vec![None])]);
        for text in [
            "file,person,scarf\na,ann,1\nb,bo,0\nin/c,ann,\n",
            "\u{feff}File;Person;SCARF\r\na;Ann;TRUE\r\n\r\n;;\r\nb;Bo;FALSE\r\nin\\c;ann\r\n",
            "scarf\tnote\tfile\tperson\t\nYes \tblurred\t a\t7\t\nno\t\tb\t8\t\n\t\tin/c\t7\t",
            ",file,person,scarf\n0,a,x,1.0\n1,b,,-1\n2,in/c,x,\n",
            "file,person,scarf\na,Zo\u{eb},１\nb,bo,No.\nin/c,Ｚoe\u{308}.,\n",
        ] {
            assert_eq!(read(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (text, words) in [
            ("file,scarf\na,1\n\ngone,0\n", "line 4: there is no file"),
            ("file,scarf\na,1\nb,0\nin/c,maybe\n", "line 4: `scarf` is \"maybe\""),
            ("file,scarf\na,1\na,0\n", "labelled twice"),
            ("file,scarf\n,1\n", "line 2: the `file` cell is empty"),
            ("picture,scarf\na,1\n", "no `file` column"),
            ("file,scarf,Scarf\na,1,0\n", "two `scarf` columns"),
            ("file,note\na,nice\n", "no column of 1 and 0"),
            ("file,scarf\n", "no rows"),
        ] {
            let message = format!("{:#}", read(text).unwrap_err());
            assert!(message.contains(words), "{message}");
        }
    }
}
