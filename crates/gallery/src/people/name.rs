//! A person's name, however it was typed.

use anyhow::{Result, ensure};
use unicode_normalization::UnicodeNormalization;

const MAX_CHARACTERS: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Name(String);

impl Name {
    /// `None` for a blank one.
    pub fn new(typed: &str) -> Result<Option<Self>> {
        let name: String = typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
        if name.is_empty() {
            return Ok(None);
        }
        ensure!(
            name.chars().count() <= MAX_CHARACTERS,
            "a name may have at most {MAX_CHARACTERS} characters"
        );
        ensure!(!name.contains(char::is_control), "a name may not hold control characters");
        ensure!(
            name.parse::<i64>().is_err(),
            "the name {name} would be taken for a person's number; add a letter"
        );
        Ok(Some(Self(name)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Equal for two spellings of one name.
    pub fn folded(&self) -> String {
        self.0.to_lowercase()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_fold_to_one_name_and_what_cannot_be_one_is_refused() {
        let name = |typed| Name::new(typed).unwrap().unwrap();
        assert_eq!(name(" Zoe\u{308}\u{a0} Ray\n").as_str(), "Zoë Ray");
        assert_eq!(name("ZOË RAY").folded(), name("Zoe\u{308} Ray").folded());
        assert_eq!(Name::new(" \t").unwrap(), None);
        for typed in ["12", "+7", "a\u{1b}[2J", &"a".repeat(201)] {
            assert!(Name::new(typed).is_err(), "{typed}");
        }
    }
}
