//! Adding the faces in photos, folders and videos.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faceswarm_core::Tracker;
use faceswarm_media::files::picture::Pages;
use faceswarm_media::files::walk;
use faceswarm_media::say;
use faceswarm_media::sink::{Processed, Sink};
use faceswarm_media::source::{Source, SourceOptions, SourceSpec};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::align::AlignedFace;
use super::detection::DetectorConfig;
use super::progress::progress;
use super::recorder::Recorder;
use super::store::{NewFace, SourceKey, Store};

/// Photos to a commit: the most that a kill can undo.
const BATCH: usize = 64;
/// What counts as a video inside a folder. A file that is named outright may be called anything.
const VIDEOS: &[&str] = &[
    "3gp", "avi", "flv", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "ogv", "webm", "wmv",
    "y4m",
];

/// What happened to the files.
#[derive(Debug, Default)]
pub struct AddCounts {
    faces: usize,
    searched: usize,
    faceless: usize,
    known: usize,
    unreadable: usize,
    /// Forgotten by another program while they were read.
    cancelled: usize,
}

impl AddCounts {
    /// Whether the gallery now has every file.
    pub fn is_complete(&self) -> bool {
        self.unreadable + self.cancelled == 0
    }

    fn note_searched(&mut self, path: &Path, faces: usize) {
        self.searched += 1;
        self.faces += faces;
        if faces == 0 {
            self.faceless += 1;
            say!("no face found in {}", path.display());
        }
    }

    fn note_unreadable(&mut self, error: &anyhow::Error) {
        self.unreadable += 1;
        say!("{error:#}");
    }
}

impl fmt::Display for AddCounts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        write!(
            out,
            "added {} face{} from {} file{}",
            self.faces,
            plural(self.faces),
            self.searched,
            plural(self.searched)
        )?;
        [
            (self.faceless, "without a face"),
            (self.known, "already in the gallery"),
            (self.unreadable, "unreadable"),
            (self.cancelled, "forgotten meanwhile"),
        ]
        .iter()
        .filter(|(count, _)| *count > 0)
        .try_for_each(|(count, what)| write!(out, ", {count} {what}"))
    }
}

/// Takes a source through a tracker into a sink, and finishes the sink. It is the loop of `faceswarm run`.
pub type TrackVideo = fn(Source, Tracker, Box<dyn Sink + '_>) -> Result<()>;

/// A file that cannot be read is named and counted; only trouble with the gallery itself is an error.
pub fn add(
    store: &Store,
    paths: &[PathBuf],
    detection: &DetectorConfig,
    track: TrackVideo,
) -> Result<AddCounts> {
    let mut counts = AddCounts::default();
    let (mut photos, mut videos, mut listed) = (Vec::new(), Vec::new(), HashSet::new());
    for found in paths.iter().flat_map(|path| files_at(path)) {
        let identified = found.and_then(|path| {
            Ok((SourceKey::file(&path).with_context(|| format!("cannot open {}", path.display()))?, path))
        });
        match identified {
            Err(error) => counts.note_unreadable(&error),
            Ok((key, _)) if !listed.insert(key.clone()) => {}
            Ok((key, _)) if store.has(&key)? => counts.known += 1,
            Ok((key, path)) if is_photo(&path) => photos.push((path, key)),
            Ok((key, path)) => videos.push((path, key)),
        }
    }
    add_photos(store, &photos, detection, &mut counts)?;
    for (path, key) in &videos {
        add_video(store, path, key, detection, track, &mut counts)?;
    }
    Ok(counts)
}

fn is_photo(path: &Path) -> bool {
    walk::is_picture(path) || walk::is_unreadable_picture(path)
}

fn files_at(path: &Path) -> Vec<Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let is_wanted = |path: &PathBuf| is_photo(path) || walk::has_extension(path, VIDEOS);
    let files: Vec<_> =
        walk::files_under(path).filter(|found| found.as_ref().map_or(true, is_wanted)).collect();
    if files.is_empty() {
        say!("there is no picture or video in {}", path.display());
    }
    files
}

fn add_photos(
    store: &Store,
    photos: &[(PathBuf, SourceKey)],
    detection: &DetectorConfig,
    counts: &mut AddCounts,
) -> Result<()> {
    let bar = progress(Some(photos.len() as u64), "photos");
    let faces_in = |(path, _): &(PathBuf, SourceKey)| -> Result<Vec<NewFace>> {
        bar.inc(1);
        let mut found = Vec::new();
        let pages = Pages::open(path)?;
        if pages.is_animated() {
            say!(
                "{} is animated, and only its first frame is added; `run --gallery` takes them all",
                path.display()
            );
        }
        for page in pages {
            let (photo, faces) = detection.detect_in_photo(page?)?;
            for face in &faces {
                found.push(NewFace::new(&AlignedFace::cut(&photo, face), face.pose, None)?);
            }
        }
        Ok(found)
    };
    for batch in photos.chunks(BATCH) {
        let results: Vec<_> = batch.par_iter().map(faces_in).collect();
        store.write(|| {
            for ((path, key), result) in batch.iter().zip(results) {
                match result {
                    Err(error) => counts.note_unreadable(&error),
                    // Another program added it since it was listed.
                    Ok(_) if store.has(key)? => counts.known += 1,
                    Ok(faces) => {
                        let source = store.begin_source(key)?;
                        faces.iter().try_for_each(|face| store.insert(source, face).map(drop))?;
                        store.complete_source(source)?;
                        counts.note_searched(path, faces.len());
                    }
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// The faces from before a fault in the video are kept.
fn add_video(
    store: &Store,
    path: &Path,
    key: &SourceKey,
    detection: &DetectorConfig,
    track: TrackVideo,
    counts: &mut AddCounts,
) -> Result<()> {
    if store.has(key)? {
        counts.known += 1;
        return Ok(());
    }
    let options = SourceOptions::default();
    let source = match Source::open(&SourceSpec::file(path), options) {
        Ok(source) => source,
        Err(error) => {
            counts.note_unreadable(&error);
            return Ok(());
        }
    };
    let mut recorder = Recorder::start(Store::open(store.path())?, key)?;
    let tracker = Tracker::new(&detection.model, &detection.settings)?;
    let bar = progress(source.info().frames, &format!("frames of {}", path.display()));
    let mut stored = Ok(());
    let ending =
        track(source, tracker, Box::new(VideoSink { recorder: &mut recorder, stored: &mut stored, bar }));
    stored?;
    if let Err(error) = ending {
        counts.note_unreadable(&error);
        return Ok(());
    }
    match recorder.complete()? {
        Some(faces) => counts.note_searched(path, faces),
        None if store.has(key)? => counts.known += 1,
        None => counts.cancelled += 1,
    }
    Ok(())
}

/// Keeps trouble with the gallery apart from trouble with the video.
struct VideoSink<'a> {
    recorder: &'a mut Recorder,
    stored: &'a mut Result<()>,
    bar: ProgressBar,
}

impl Sink for VideoSink<'_> {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        self.bar.inc(1);
        *self.stored = self.recorder.accept(processed);
        Ok(())
    }

    fn wants_more(&self) -> bool {
        self.stored.is_ok() && !self.recorder.is_cancelled()
    }

    fn finish(&mut self) -> Result<()> {
        if self.stored.is_ok() {
            *self.stored = self.recorder.finish();
        }
        Ok(())
    }
}
