//! Which file becomes which, and going through them.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use faceswarm_ffmpeg::rewrite::is_video_name;
use faceswarm_files::walk;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cures::describe;
use crate::messages::say;

/// How many of a folder's skipped files are named.
const NAMED: usize = 5;

pub(super) struct Job {
    pub source: PathBuf,
    pub target: PathBuf,
}

/// One that fails is named, and the rest are still done. Gives the failures.
pub(super) fn do_each(
    jobs: Vec<Result<Job>>,
    stop: &AtomicBool,
    progress: &ProgressBar,
    mut work: impl FnMut(&Job) -> Result<()>,
) -> Vec<String> {
    let (count, mut failures) = (jobs.len(), Vec::new());
    for (done, job) in jobs.into_iter().enumerate().take_while(|_| !stop.load(Relaxed)) {
        if count > 1 {
            progress.set_prefix(format!("{} of {count} ", done + 1));
            progress.set_message("");
            progress.set_length(count as u64);
            progress.set_position(done as u64);
        }
        if let (Err(error), false) = (job.and_then(|job| work(&job)), stop.load(Relaxed)) {
            failures.push(describe(&error));
            say!("{}", describe(&error));
        }
    }
    failures
}

/// It shows only on a terminal.
pub(super) fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix}{msg} {wide_bar} {percent:>3}%, {eta} left")
        .expect("a valid template");
    ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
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
