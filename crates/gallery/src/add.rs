//! Adding the faces in photos, folders and videos.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use faceswarm_core::{People, Recogniser, Tracker};
use faceswarm_pictures::picture::Pages;
use faceswarm_pipeline::{Identity, Pipeline, Search};
use faceswarm_sinks::controls::Controls;
use faceswarm_sinks::{Processed, Sink};
use faceswarm_sources::{Source, SourceOptions, SourceSpec};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::detection::DetectorConfig;
use super::exclusions::Exclusion;
use super::inputs::{Wanted, files_at, is_photo};
use super::listener::Listener;
use super::note::Note;
use super::place::{PictureKey, Place};
use super::recorder::Recorder;
use super::regions;
use super::store::{NewFace, Recognition, SourceKey, Store};

/// Photos to a commit: the most that a kill can undo.
const BATCH: usize = 64;

/// What happened to the files.
#[derive(Debug, Default)]
pub struct AddCounts {
    faces: usize,
    searched: usize,
    faceless: usize,
    /// Faces that were found again after they were forgotten.
    forgotten: usize,
    /// Faces that got a name from their photo's regions.
    named: usize,
    known: usize,
    moved: usize,
    copies: usize,
    unreadable: usize,
    /// Forgotten by another program while they were read.
    cancelled: usize,
}

impl AddCounts {
    /// Whether the gallery now has every file.
    pub fn is_complete(&self) -> bool {
        self.unreadable + self.cancelled == 0
    }

    fn note_searched(&mut self, tell: fn(Note), path: &Path, faces: usize, forgotten: usize) {
        self.searched += 1;
        self.faces += faces;
        self.forgotten += forgotten;
        if faces + forgotten == 0 {
            self.faceless += 1;
            tell(Note::NoFace(path.into()));
        }
    }

    fn note_copy(&mut self, tell: fn(Note), path: &Path, original: String) {
        self.copies += 1;
        tell(Note::Copy { file: path.into(), original });
    }

    fn note_unreadable(&mut self, tell: fn(Note), error: anyhow::Error) {
        self.unreadable += 1;
        tell(Note::Unreadable(error));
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
            (self.moved, "already in the gallery and now under their new names"),
            (self.copies, "left out as copies"),
            (self.named, "named from XMP regions"),
            (self.unreadable, "unreadable"),
            (self.cancelled, "forgotten meanwhile"),
        ]
        .iter()
        .filter(|(count, _)| *count > 0)
        .try_for_each(|(count, what)| write!(out, ", {count} {what}"))?;
        match self.forgotten {
            0 => Ok(()),
            count => write!(out, ", and left out {count} forgotten face{}", plural(count)),
        }
    }
}

/// A file that cannot be read is named and counted; only trouble with the gallery itself is an error.
pub fn add(
    store: &Store,
    paths: &[PathBuf],
    exclusions: &[Exclusion],
    detection: &DetectorConfig,
) -> Result<AddCounts> {
    let mut counts = AddCounts::default();
    let (listed, tell) = (list(store, paths, exclusions, &mut counts), store.listener.tell);
    let unknown = unknown_by_name(store, &listed, &mut counts)?;
    let (photos, videos): (Vec<_>, Vec<_>) =
        unknown_by_content(store, &unknown, &mut counts)?.into_iter().partition(|(path, _)| is_photo(path));
    add_photos(store, &photos, detection, &mut counts)?;
    for (path, key) in &videos {
        add_video(store, path, key, detection, &mut counts)?;
    }
    // Names come second, so that a name for one face reaches its whole group.
    store.group_new_faces()?;
    let photos: Vec<_> = listed.into_iter().filter(|(path, _)| is_photo(path)).map(|(_, key)| key).collect();
    counts.named = regions::take_names(store, &photos, |error| counts.note_unreadable(tell, error))?;
    Ok(counts)
}

/// Each file once.
fn list(
    store: &Store,
    paths: &[PathBuf],
    exclusions: &[Exclusion],
    counts: &mut AddCounts,
) -> Vec<(PathBuf, SourceKey)> {
    let (mut listed, mut seen, tell) = (Vec::new(), HashSet::new(), store.listener.tell);
    for found in paths.iter().flat_map(|path| files_at(path, Wanted::Library(exclusions), tell)) {
        match found.and_then(|path| Ok((SourceKey::file(&path)?, path))) {
            Err(error) => counts.note_unreadable(tell, error),
            Ok((key, path)) => listed.extend(seen.insert(key.clone()).then_some((path, key))),
        }
    }
    listed
}

fn unknown_by_name(
    store: &Store,
    files: &[(PathBuf, SourceKey)],
    counts: &mut AddCounts,
) -> Result<Vec<(PathBuf, SourceKey)>> {
    let mut unknown = Vec::new();
    for file in files {
        match store.has(&file.1)? {
            true => counts.known += 1,
            false => unknown.push(file.clone()),
        }
    }
    store.fill_in_digests(&files.iter().filter_map(|(_, key)| key.size()).collect())?;
    Ok(unknown)
}

/// Every move is followed before any file is added, since a new file may have taken a moved one's name.
fn unknown_by_content(
    store: &Store,
    files: &[(PathBuf, SourceKey)],
    counts: &mut AddCounts,
) -> Result<Vec<(PathBuf, SourceKey)>> {
    let Listener { tell, progress } = store.listener;
    let bar = progress(Some(files.len() as u64), "files compared with the gallery");
    let keys: Vec<_> =
        files.par_iter().map(|(_, key)| key.clone().with_digest()).inspect(|_| bar.inc(1)).collect();
    let (mut unknown, mut recognised, mut first_with) = (Vec::new(), Vec::new(), HashMap::new());
    store.write(|| {
        for ((path, _), key) in files.iter().zip(keys) {
            let Ok(key) = key.map_err(|error| counts.note_unreadable(tell, error)) else { continue };
            let earlier = key.digest().map(|digest| *first_with.entry(digest).or_insert(path));
            match (store.recognise(&key)?, earlier.filter(|earlier| *earlier != path)) {
                (Recognition::Known, _) => counts.known += 1,
                (Recognition::Moved, _) => counts.moved += 1,
                (Recognition::CopyOf(original), _) => counts.note_copy(tell, path, original),
                (Recognition::New, Some(earlier)) => {
                    counts.note_copy(tell, path, earlier.display().to_string())
                }
                (Recognition::New, None) => {
                    unknown.push((path.clone(), key));
                    continue;
                }
            }
            recognised.push(key);
        }
        recognised.iter().try_for_each(|key| store.remove_overwritten(key))
    })?;
    Ok(unknown)
}

fn add_photos(
    store: &Store,
    photos: &[(PathBuf, SourceKey)],
    detection: &DetectorConfig,
    counts: &mut AddCounts,
) -> Result<()> {
    let Listener { tell, progress } = store.listener;
    let bar = progress(Some(photos.len() as u64), "photos");
    let faces_in = |(path, _): &(PathBuf, SourceKey)| -> Result<Vec<NewFace>> {
        bar.inc(1);
        let mut found = Vec::new();
        let pages = Pages::open(path)?;
        if pages.is_animated() {
            tell(Note::FirstFrameAdded(path.clone()));
        }
        for page in pages {
            let page = page?;
            let picture = PictureKey::of(page.gray());
            for face in detection.sightings(page)? {
                found.push(NewFace::new(
                    &face,
                    Place { picture: picture.clone(), time: None, pose: face.pose },
                )?);
            }
        }
        Ok(found)
    };
    for batch in photos.chunks(BATCH) {
        let results: Vec<_> = batch.par_iter().map(faces_in).collect();
        store.write(|| {
            for ((path, key), result) in batch.iter().zip(results) {
                match result {
                    Err(error) => counts.note_unreadable(tell, error),
                    // Another program added it since it was listed.
                    Ok(_) if store.has(key)? => counts.known += 1,
                    Ok(faces) => {
                        let (source, forgotten) = (store.begin_source(key)?, store.forgotten(key)?);
                        let (left_out, faces): (Vec<_>, Vec<_>) =
                            faces.iter().partition(|face| forgotten.has(&face.place));
                        left_out
                            .iter()
                            .try_for_each(|face| store.add_forgotten_place(source, &face.place))?;
                        faces.iter().try_for_each(|face| store.insert(source, face).map(drop))?;
                        store.complete_source(source)?;
                        counts.note_searched(tell, path, faces.len(), left_out.len());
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
    counts: &mut AddCounts,
) -> Result<()> {
    if store.has(key)? {
        counts.known += 1;
        return Ok(());
    }
    let Listener { tell, progress } = store.listener;
    let source = match Source::open(&SourceSpec::file(path), SourceOptions::default(), drop) {
        Ok(source) => source,
        Err(error) => {
            counts.note_unreadable(tell, error);
            return Ok(());
        }
    };
    let mut recorder = Recorder::start(store.reopen()?, key)?;
    let search = Search::new(Tracker::new(&detection.model, &detection.settings)?);
    let bar = progress(source.info().frames, &format!("frames of {}", path.display()));
    let mut stored = Ok(());
    let mut pipeline = Pipeline::new(
        source,
        search.with_people(People::new(Recogniser::new(&detection.identity)), Identity::Checked),
    );
    pipeline.sinks.push(Box::new(VideoSink { recorder: &mut recorder, stored: &mut stored, bar }));
    let ending = pipeline.run(&Controls::default(), None);
    stored?;
    if let Err(error) = ending {
        counts.note_unreadable(tell, error);
        return Ok(());
    }
    match recorder.complete()? {
        Some([stored, forgotten]) => counts.note_searched(tell, path, stored, forgotten),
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
