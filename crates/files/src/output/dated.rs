//! Names such as `door-%Y-%m-%d.jsonl`, which stand for another file each day.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, ZonedDateTime};
use regex_lite::Regex;

use super::place;

/// The letters that may follow a `%`, as in `strftime`.
const FIELDS: &str = "YymdFjH%";
/// How far back a pattern's earlier files are looked for.
const DAYS_BACK: i64 = 366;

/// A pattern lacks a year, or holds a `%` that stands for no part of a date.
#[derive(Debug, thiserror::Error)]
#[error(
    "{0} has a date pattern, which needs a year, and in which % may come only before Y, y, m, d, F, j, H or another %"
)]
pub struct BadPattern(String);

/// The name of an output, which may hold the local date.
#[derive(Debug, Clone)]
pub enum DatedName {
    Fixed(PathBuf),
    Pattern(String),
}

impl DatedName {
    pub fn parse(name: &Path) -> Result<Self, BadPattern> {
        // `100%done` and `%F0`, which is left of a web address, are only names.
        let has = |fields: &str| {
            let field =
                Regex::new(&format!("%[{fields}]([^0-9a-zA-Z]|$)")).expect("the pattern is well formed");
            name.to_str().filter(|name| field.is_match(name))
        };
        let Some(pattern) = has("YyF") else {
            // Without a year it would come round to its old files.
            return has("mdjH")
                .map_or_else(|| Ok(Self::Fixed(name.into())), |name| Err(BadPattern(name.into())));
        };
        let mut letters = pattern.chars();
        while letters.any(|letter| letter == '%') {
            letters.next().filter(|&next| FIELDS.contains(next)).ok_or_else(|| BadPattern(pattern.into()))?;
        }
        Ok(Self::Pattern(pattern.into()))
    }

    pub fn now(&self) -> PathBuf {
        match self {
            Self::Fixed(name) => name.clone(),
            Self::Pattern(pattern) => filled(pattern, &ZonedDateTime::now()),
        }
    }

    /// The present name, if `last` is no longer it.
    pub fn after(&self, last: &Path) -> Option<PathBuf> {
        matches!(self, Self::Pattern(_)).then(|| self.now()).filter(|now| now != last)
    }

    /// A pattern's folders are made as they are needed, since nobody can make them all beforehand.
    pub fn make_folder_of(&self, file: &Path) -> Result<()> {
        match self {
            Self::Fixed(_) => Ok(()),
            Self::Pattern(_) => place::create_folder(place::folder_of(file)),
        }
    }

    /// The files or folders that it has stood for in the last year, oldest first.
    pub fn existing(&self) -> Vec<PathBuf> {
        let mut names = match self {
            Self::Fixed(name) => vec![name.clone()],
            Self::Pattern(pattern) => back_from(pattern, &ZonedDateTime::now()),
        };
        names.retain(|name| name != Path::new("-") && name.exists() && !place::is_device(name));
        names.reverse();
        names
    }
}

fn filled(pattern: &str, moment: &ZonedDateTime) -> PathBuf {
    moment.strftime(pattern).to_string().into()
}

/// Each name once, newest first.
fn back_from(pattern: &str, now: &ZonedDateTime) -> Vec<PathBuf> {
    // Half days, since a day on which the clocks change may be short.
    let (step, mut seen) = (if pattern.contains("%H") { 1 } else { 12 }, HashSet::new());
    let moments = (0..=24 * DAYS_BACK).step_by(step).map(|hours| now - SignedDuration::from_hours(hours));
    moments.map(|moment| filled(pattern, &moment)).filter(|name| seen.insert(name.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_with_a_part_of_a_date_is_a_pattern() {
        for name in ["100%.jsonl", "my%20door/%d0%b4%F0.csv", "50% off", "100%done", "50%more%Young"] {
            assert_eq!(DatedName::parse(name.as_ref()).unwrap().now(), Path::new(name));
        }
        for name in ["%F-%H%M.jsonl", "%Y 100%", "%Y-%é", "%m-%d.jsonl"] {
            assert!(DatedName::parse(name.as_ref()).is_err(), "{name}");
        }
    }

    #[test]
    fn earlier_names_run_back_through_every_day() {
        let now =
            jiff::civil::date(2026, 3, 1).at(0, 30, 0, 0).to_zoned_datetime(jiff::tz::TimeZone::UTC).unwrap();
        let names = back_from("100%%/%Y-%m-%d", &now);
        assert_eq!(names[..2], ["100%/2026-03-01", "100%/2026-02-28"].map(PathBuf::from));
        assert_eq!((names.len(), back_from("%H", &now).len()), (367, 24));
    }
}
