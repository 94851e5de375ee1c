//! The pictures that `detect` was given, found as they are needed, each with a name for its outputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use faceswarm_files::walk;

use crate::messages::say;

pub(super) struct Job {
    pub path: PathBuf,
    /// Where its outputs go within an output folder, without an extension. No two jobs share one.
    pub stem: PathBuf,
}

impl Job {
    fn of_file(path: PathBuf) -> Self {
        let job = Self { stem: path.file_stem().unwrap_or_default().into(), path };
        if job.is_stdin() { Self { stem: "stdin".into(), ..job } } else { job }
    }

    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    /// The first page has the file's own name.
    pub fn of_page(&self, page: u32) -> Self {
        let ending = if page == 1 { String::new() } else { format!("~page-{page}") };
        Self { path: self.path.clone(), stem: with_ending(&self.stem, &ending) }
    }
}

/// `output_folders` exist already. They are not searched, in case they lie within an input.
pub(super) fn jobs<I: Iterator<Item = Result<PathBuf>> + Send>(
    named: I,
    output_folders: &[&Path],
) -> impl Iterator<Item = Result<Job>> + Send + use<I> {
    let outputs: Vec<_> = output_folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let mut stems = (!outputs.is_empty()).then(HashMap::new);
    named.flat_map(move |path| expand(path, &outputs)).map(move |job| {
        let mut job = job?;
        if let Some(taken) = &mut stems {
            job.stem = unused(&job.stem, taken);
        }
        Ok(job)
    })
}

fn expand(path: Result<PathBuf>, outputs: &[PathBuf]) -> Box<dyn Iterator<Item = Result<Job>> + Send> {
    let folder = match path {
        Ok(path) if path.is_dir() => path,
        other => return Box::new(std::iter::once(other.map(Job::of_file))),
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
                "{}: skipped {} JPEG XL pictures; convert them to JPEG",
                folder.display(),
                std::mem::take(&mut others)
            );
        }
        (std::mem::replace(&mut found, 1) == 0)
            .then(|| Err(anyhow!("{} holds no pictures", folder.display())))
    }))
}

/// `taken` has each name in use, with the last copy number tried for it. Letter case is ignored, as
/// some file systems do.
fn unused(stem: &Path, taken: &mut HashMap<String, u64>) -> PathBuf {
    let key = |stem: &Path| stem.to_string_lossy().to_lowercase();
    let mut candidate = stem.to_path_buf();
    while taken.contains_key(&key(&candidate)) {
        let copy = taken.entry(key(stem)).or_insert(1);
        *copy += 1;
        candidate = with_ending(stem, &format!("~{copy}"));
    }
    taken.insert(key(&candidate), 1);
    candidate
}

pub(super) fn with_ending(stem: &Path, ending: &str) -> PathBuf {
    let mut name = stem.as_os_str().to_owned();
    name.push(ending);
    name.into()
}
