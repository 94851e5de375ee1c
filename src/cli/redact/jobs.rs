//! Which file becomes which.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use faceswarm_ffmpeg::rewrite::is_video_name;
use faceswarm_files::walk;

use crate::messages::say;

/// How many of a folder's skipped files are named.
const NAMED: usize = 5;

pub(super) struct Job {
    pub source: PathBuf,
    pub target: PathBuf,
}

/// Each file goes into `output` under its own name, and a folder's files under their paths within it.
pub(super) fn into_folder(paths: &[PathBuf], output: &Path) -> Vec<Result<Job>> {
    let jobs_of = |path: &PathBuf| match path.is_dir() {
        true => of_folder(path, output),
        false => {
            vec![Ok(Job { source: path.clone(), target: output.join(path.file_name().unwrap_or_default()) })]
        }
    };
    paths.iter().flat_map(jobs_of).collect()
}

fn of_folder(folder: &Path, output: &Path) -> Vec<Result<Job>> {
    // An output folder within the input holds results, and is not searched.
    let (root, results) =
        (folder.canonicalize().unwrap_or_default(), output.canonicalize().unwrap_or_default());
    let results = results.strip_prefix(root).ok().filter(|within| !within.as_os_str().is_empty());
    let (mut jobs, mut skipped) = (Vec::new(), Vec::new());
    for found in walk::files_under(folder) {
        let Ok(source) = found else {
            jobs.extend(found.err().map(Err));
            continue;
        };
        let within = source.strip_prefix(folder).unwrap_or(&source).to_path_buf();
        if results.is_some_and(|results| within.starts_with(results)) {
            continue;
        }
        if walk::is_picture(&source) || walk::is_unreadable_picture(&source) || is_video_name(&source) {
            jobs.push(Ok(Job { source, target: output.join(within) }));
        } else {
            skipped.push(within.display().to_string());
        }
    }
    if !skipped.is_empty() {
        let more = if skipped.len() > NAMED {
            format!(" and {} more", skipped.len() - NAMED)
        } else {
            String::new()
        };
        skipped.truncate(NAMED);
        say!(
            "{}: left out what is no known kind of picture or video: {}{more}",
            folder.display(),
            skipped.join(", ")
        );
    }
    if jobs.is_empty() {
        jobs.push(Err(anyhow!("{} holds no pictures or videos", folder.display())));
    }
    jobs
}
