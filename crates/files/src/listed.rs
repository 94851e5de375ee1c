//! Paths that were written in a text file.

use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;

/// The file that a listed path means. macOS and other systems encode the same accented letter differently.
pub fn as_stored(path: PathBuf) -> PathBuf {
    let Some(text) = path.to_str().filter(|text| !text.is_ascii() && !path.exists()) else { return path };
    let spellings = [text.nfc().collect::<String>(), text.nfd().collect()].map(PathBuf::from);
    spellings.into_iter().find(|spelling| spelling.exists()).unwrap_or(path)
}
