//! The pictures that `detect` was given, found as they are needed, each with a name for its outputs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use faceswarm_media::files::text::Text;
use faceswarm_media::files::walk;
use faceswarm_media::say;

pub(super) struct Job {
    pub path: PathBuf,
    /// Where its outputs go within an output folder, without an extension. No two jobs share one.
    pub stem: PathBuf,
}

/// `output_folders` exist already. They are not searched, in case they lie within an input.
pub(super) fn jobs(
    paths: Vec<PathBuf>,
    list: Option<Text>,
    output_folders: &[&Path],
) -> impl Iterator<Item = Result<Job>> + Send + use<> {
    let outputs: Vec<_> = output_folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let mut stems = (!outputs.is_empty()).then(HashSet::new);
    let named = paths.into_iter().map(Ok).chain(listed(list));
    named.flat_map(move |path| expand(path, &outputs)).map(move |job| {
        let mut job = job?;
        if let Some(taken) = &mut stems {
            job.stem = unused(&job.stem, taken);
        }
        Ok(job)
    })
}

fn listed(mut list: Option<Text>) -> impl Iterator<Item = Result<PathBuf>> + Send {
    std::iter::from_fn(move || {
        let line = list.as_mut()?.next_bytes().map(|line| line.map(listed_path)).transpose();
        if !matches!(line, Some(Ok(_))) {
            list = None;
        }
        line
    })
}

/// The line as it stands, or failing that without the spaces and quotes that copying adds.
fn listed_path(line: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let path =
        |bytes: &[u8]| PathBuf::from(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes));
    #[cfg(not(unix))]
    let path = |bytes: &[u8]| PathBuf::from(String::from_utf8_lossy(bytes).into_owned());
    let bare = match line.trim_ascii() {
        [b'"', within @ .., b'"'] => within,
        trimmed => trimmed,
    };
    if bare == line || path(line).exists() { path(line) } else { path(bare) }
}

fn expand(path: Result<PathBuf>, outputs: &[PathBuf]) -> Box<dyn Iterator<Item = Result<Job>> + Send> {
    let folder = match path {
        Ok(path) if path.is_dir() => path,
        other => {
            let job = |path: PathBuf| Job { stem: path.file_stem().unwrap_or_default().into(), path };
            return Box::new(std::iter::once(other.map(job)));
        }
    };
    let root = folder.canonicalize().unwrap_or_default();
    let skipped: Vec<PathBuf> = outputs
        .iter()
        .filter_map(|output| Some(output.strip_prefix(&root).ok()?.into()))
        .filter(|within: &PathBuf| !within.as_os_str().is_empty())
        .collect();
    let (mut files, mut found, mut others) = (walk::files_under(&folder), 0, 0);
    Box::new(std::iter::from_fn(move || {
        for path in files.by_ref() {
            let Ok(path) = path else { return path.err().map(Err) };
            let within = path.strip_prefix(&folder).unwrap_or(&path);
            if walk::is_picture(&path) && !skipped.iter().any(|output| within.starts_with(output)) {
                found += 1;
                return Some(Ok(Job { stem: within.with_extension(""), path }));
            }
            others += u64::from(walk::is_unreadable_picture(&path));
        }
        if others > 0 {
            say!(
                "{}: skipped {} HEIC, AVIF or JPEG XL pictures; convert them to JPEG",
                folder.display(),
                std::mem::take(&mut others)
            );
        }
        (std::mem::replace(&mut found, 1) == 0)
            .then(|| Err(anyhow!("{} holds no pictures", folder.display())))
    }))
}

/// Letter case is ignored, as some file systems do.
fn unused(stem: &Path, taken: &mut HashSet<String>) -> PathBuf {
    let mut candidate = stem.to_path_buf();
    for copy in 2.. {
        if taken.insert(candidate.to_string_lossy().to_lowercase()) {
            break;
        }
        candidate = with_ending(stem, &format!("~{copy}"));
    }
    candidate
}

pub(super) fn with_ending(stem: &Path, ending: &str) -> PathBuf {
    let mut name = stem.as_os_str().to_owned();
    name.push(ending);
    name.into()
}
