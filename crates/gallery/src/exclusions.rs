//! What `add` passes over.

use std::cell::LazyCell;
use std::path::Path;
use std::str::FromStr;

use glob::{MatchOptions, Pattern, PatternError};
use unicode_normalization::UnicodeNormalization;

const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// What is excluded is private, so no difference of case or Unicode form may let it in.
fn folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase().nfc().collect()
}

/// A pattern for the end of a path: a name such as `*.png`, or several, such as `2019/private`.
#[derive(Debug, Clone)]
pub struct Exclusion {
    /// As a pattern, and letter for letter, since a folder may be called `Trip [2019]`.
    readings: Vec<Pattern>,
}

impl FromStr for Exclusion {
    type Err = PatternError;

    fn from_str(typed: &str) -> Result<Self, PatternError> {
        // What exists may be spelled through a link, or with `..`.
        let path = Path::new(typed).components().as_path();
        let resolved = path.canonicalize().ok().filter(|_| path.components().count() > 1);
        let end = resolved.as_deref().unwrap_or(path);
        let end = folded(end);
        let end = end.trim_start_matches("./").trim_start_matches('/');
        let pattern = |end: &str| Pattern::new(&format!("**/{end}"));
        Ok(Self { readings: pattern(end).into_iter().chain([pattern(&Pattern::escape(end))?]).collect() })
    }
}

/// Why this file or folder is passed over, if it is.
pub(super) fn reason_to_pass_over(path: &Path, exclusions: &[Exclusion]) -> Option<&'static str> {
    let spellings = LazyCell::new(|| [std::path::absolute(path), path.canonicalize()]);
    let with_folders = || spellings.iter().flatten().flat_map(|path| path.ancestors());
    let mut patterns = exclusions.iter().flat_map(|exclusion| &exclusion.readings);
    if patterns.any(|pattern| with_folders().any(|part| pattern.matches_with(&folded(part), MATCHING))) {
        Some("it is excluded")
    } else if path.iter().any(|part| part == "@eaDir") {
        Some("@eaDir is for a NAS's thumbnails")
    } else {
        path.join(".nomedia").exists().then_some("it holds a file called .nomedia")
    }
}
