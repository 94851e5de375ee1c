//! The commands that show the people in a gallery, and take the user's decisions on them.

use anyhow::Result;
use faceswarm_gallery::{Appearance, FaceSource, Person, Store};
use serde_json::json;

use super::shared::{json_line, place, printable};
use crate::cli::console::print;
use crate::messages::say;

#[derive(clap::Subcommand)]
pub(super) enum People {
    /// Print everyone, the most photographed first, or one person's faces
    #[command(name = "people")]
    List {
        /// A name or a number
        person: Option<String>,
        /// Print the hidden people instead
        #[arg(long, conflicts_with = "person")]
        hidden: bool,
        /// Print one line of JSON for each person
        #[arg(long)]
        json: bool,
    },
    /// Name a person, which confirms their faces. Someone unnamed joins whoever has the name already
    Name {
        /// A name or a number
        person: String,
        /// An empty one takes the name away
        name: String,
    },
    /// Make one person of several, under the first name among them
    Merge {
        /// Names or numbers
        #[arg(value_name = "PERSON", required = true, num_args = 2..)]
        people: Vec<String>,
    },
    /// Print other faces that may be a person's, the likeliest first
    Suggest {
        /// A name or a number
        person: String,
        /// Print one line of JSON for each face
        #[arg(long)]
        json: bool,
    },
    /// Say that faces are a person's
    Confirm {
        /// A name or a number
        person: String,
        /// The faces' numbers [default: all that the person has]
        #[arg(value_name = "FACE")]
        faces: Vec<i64>,
    },
    /// Say that faces are not a person's, which takes them out and keeps them out
    Reject {
        /// A name or a number
        person: String,
        /// The faces' numbers
        #[arg(value_name = "FACE", required = true)]
        faces: Vec<i64>,
    },
    /// Leave people out of the list and the page
    Hide {
        /// Names or numbers
        #[arg(value_name = "PERSON", required = true)]
        people: Vec<String>,
        /// Show them again
        #[arg(long)]
        undo: bool,
    },
}

impl People {
    pub fn execute(self, store: &Store) -> Result<()> {
        let number = |typed: &String| Ok(store.person_called(typed)?.person);
        let numbers = |typed: &[String]| typed.iter().map(number).collect::<Result<Vec<_>>>();
        let decisions = store.decisions(None);
        let changed = match self {
            Self::List { person: None, hidden, json } => return list(store, hidden, json),
            Self::List { person: Some(typed), json, .. } => {
                let person = store.person_called(&typed)?;
                return print(&if json { json_line(&person)? } else { faces_table(&person) });
            }
            Self::Suggest { person, json } => return suggest(store, &store.person_called(&person)?, json),
            Self::Name { person, name } => vec![decisions.name(number(&person)?, &name)?],
            Self::Merge { people } => vec![decisions.merge(&numbers(&people)?)?],
            Self::Confirm { person, mut faces } => {
                let person = store.person_called(&person)?;
                if faces.is_empty() {
                    faces.extend(person.faces.iter().map(|own| own.face));
                }
                decisions.judge(person.person, &faces, &[]).map(|()| vec![person.person])?
            }
            Self::Reject { person, faces } => {
                let person = number(&person)?;
                decisions.judge(person, &[], &faces).map(|()| vec![person])?
            }
            Self::Hide { people, undo } => {
                let people = numbers(&people)?;
                decisions.hide(&people, !undo).map(|()| people)?
            }
        };
        // What a rejection leaves of someone unnamed may have joined another group.
        for person in changed.into_iter().filter_map(|person| store.person(person).ok()) {
            let (faces, state) = (person.faces.len(), if person.hidden { ", and is hidden" } else { "" });
            let plural = if faces == 1 { "" } else { "s" };
            say!("{person} has {faces} face{plural}, {} confirmed{state}", confirmed(&person));
        }
        Ok(())
    }
}

fn confirmed(person: &Person) -> usize {
    person.faces.iter().filter(|face| face.confirmed).count()
}

fn list(store: &Store, hidden: bool, json: bool) -> Result<()> {
    let (people, others): (Vec<_>, Vec<_>) = store.people()?.into_iter().partition(|it| it.hidden == hidden);
    if json {
        print(&people.iter().map(json_line).collect::<Result<String>>()?)?;
    } else if !people.is_empty() {
        let row = |it: &Person| {
            let example = it.faces.iter().find(|face| Some(face.face) == it.cover());
            let example = example.map_or_else(String::new, |face| place(&face.file, face.time));
            let name = it.name.as_deref().unwrap_or("-");
            format!("{:>7}  {:>6}  {:>9}  {name:<20}  {example}\n", it.person, it.faces.len(), confirmed(it))
        };
        let rows: String = people.iter().map(row).collect();
        print(&format!("{:>7}  {:>6}  Confirmed  {:<20}  For example\n{rows}", "Person", "Faces", "Name"))?;
    }
    if !hidden && !others.is_empty() {
        say!("{} more hidden; --hidden lists them", others.len());
    } else if people.is_empty() {
        say!("{} has nobody{}", store.path().display(), if hidden { " hidden" } else { " yet" });
    }
    Ok(())
}

fn faces_table(person: &Person) -> String {
    let row = |Appearance { face, file, time, confirmed, .. }: &Appearance| {
        format!("{face:>7}  {:<9}  {}\n", if *confirmed { "yes" } else { "no" }, place(file, *time))
    };
    format!("{:>7}  Confirmed  Source\n{}", "Face", person.faces.iter().map(row).collect::<String>())
}

fn suggest(store: &Store, person: &Person, json: bool) -> Result<()> {
    let faces = store.suggestions(person.person)?;
    let row = |FaceSource { id, source, time }: &FaceSource| match json {
        true => json_line(&json!({"face": id, "file": source, "time": time})),
        false => Ok(format!("{id:>7}  {}\n", place(source, *time))),
    };
    print(&faces.iter().map(row).collect::<Result<String>>()?)?;
    match faces.is_empty() {
        true => say!("no other face looks like {}", printable(&person.to_string())),
        false => {
            say!("answer with `gallery confirm {0} FACE...` and `gallery reject {0} FACE...`", person.person)
        }
    }
    Ok(())
}
