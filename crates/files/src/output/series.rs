//! Names for which ffmpeg writes many files: `%03d.png`, and the playlists of HLS and DASH.

use std::path::{Path, PathBuf};

use regex_lite::{Regex, escape};

use super::place;
use crate::walk;

/// What the files of a series are called. `None` if `path` names one file.
pub(super) fn names(path: &Path) -> Option<Regex> {
    let counter = Regex::new("%[0-9]*[dv]").expect("the pattern is well formed");
    let numbered = |text: &str| {
        let literal = |part: &str| escape(part).replace("%%", "%%?");
        counter.split(text).map(literal).collect::<Vec<_>>().join("[0-9]+")
    };
    let (name, stem) = (path.file_name()?.to_string_lossy(), path.file_stem()?.to_string_lossy());
    let others = if walk::has_extension(path, &["m3u8"]) {
        format!(r"{}|{}[0-9]+\.ts", numbered(&name), numbered(&stem))
    } else if walk::has_extension(path, &["mpd"]) {
        r"(init|chunk)-stream[0-9-]+\.\w+".into()
    } else if counter.is_match(&name) {
        numbered(&name)
    } else {
        return None;
    };
    // Some file systems ignore letter case.
    Regex::new(&format!(r"(?i)^({}|{others})(\.tmp)?$", escape(&name))).ok()
}

/// The files that ffmpeg might replace if it were given `path`.
pub(super) fn existing(path: &Path) -> Vec<PathBuf> {
    let Some(names) = names(path) else { return path.exists().then(|| path.into()).into_iter().collect() };
    let beside =
        place::folder_of(path).read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    beside
        .filter(|name| names.is_match(&name.to_string_lossy()))
        .map(|name| path.with_file_name(name))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_knows_its_files() {
        for (output, own, other) in [
            ("f%03d.png", "F0012.png", "f.png"),
            ("100%%-%d.jpg", "100%-7.jpg", "100-7.jpg"),
            ("a+b.m3u8", "a+b10.ts", "aab10.ts"),
            ("o.mpd", "chunk-stream0-00001.m4s", "chunk.m4s"),
        ] {
            let names = names(Path::new(output)).unwrap();
            assert!(names.is_match(output) && names.is_match(own) && !names.is_match(other), "{output}");
        }
        assert!(names(Path::new("50% off.mp4")).is_none());
    }
}
