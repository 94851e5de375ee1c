//! A video, or a series of files, that ffmpeg writes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::guard::Outputs;
use super::{lock, place, series};

/// A place for ffmpeg to write. With nothing to replace, that is the name itself, so that the video
/// can be watched as it grows and outlives a kill. Otherwise it is a folder beside it, until [`Self::commit`].
#[derive(Debug)]
pub struct Recording {
    target: PathBuf,
    drafts: Option<TempDir>,
    lock: Option<File>,
    is_new_file: bool,
    tell: fn(SetAside),
}

/// A recording did not get its name, and is kept in a folder.
#[derive(Debug, thiserror::Error)]
#[error("{target} is as it was; what was recorded is in {folder}")]
pub struct SetAside {
    target: PathBuf,
    folder: PathBuf,
}

impl Outputs {
    /// [`Self::reserve`] for a name that ffmpeg is to be given, which may stand for many files.
    pub fn reserve_recording(&mut self, path: &Path) -> Result<()> {
        self.reserve(path)?;
        series::existing(path).iter().filter(|file| *file != path).try_for_each(|file| self.reserve(file))
    }

    /// `tell` is called if the recording is dropped with something in it and no name.
    pub fn recording(&self, path: &Path, tell: fn(SetAside)) -> Result<Recording> {
        let mut recording =
            Recording { target: path.into(), drafts: None, lock: None, is_new_file: false, tell };
        if place::is_device(path) {
            return Ok(recording);
        }
        let earlier = series::existing(path);
        earlier.iter().try_for_each(|file| self.check(file))?;
        let is_one_file = series::names(path).is_none();
        // On Windows our lock would keep ffmpeg out.
        if is_one_file && cfg!(unix) {
            let options = &mut File::options();
            recording.lock =
                Some(lock::open(&place::resolved(path), options.create_new(earlier.is_empty()))?);
        }
        recording.is_new_file = is_one_file && earlier.is_empty();
        if !earlier.is_empty() {
            recording.drafts = Some(folder_beside(path)?);
        }
        Ok(recording)
    }
}

fn folder_beside(path: &Path) -> Result<TempDir> {
    let home = if series::names(path).is_none() { place::resolved(path) } else { path.into() };
    let folder = tempfile::Builder::new().prefix("unfinished-").tempdir_in(place::folder_of(&home));
    folder.with_context(|| format!("cannot write beside {}", path.display()))
}

impl Recording {
    /// The name to give ffmpeg.
    pub fn path(&self) -> PathBuf {
        match &self.drafts {
            Some(drafts) => drafts.path().join(self.target.file_name().unwrap_or_default()),
            None => self.target.clone(),
        }
    }

    /// Takes the name from a video that could not be finished, or is not whole. The video is kept beside it.
    pub fn withdraw(&mut self) {
        if self.drafts.is_some() || place::is_device(&self.target) {
            return;
        }
        let Ok(drafts) = folder_beside(&self.target) else { return };
        for file in series::existing(&self.target) {
            let _ =
                fs::rename(place::resolved(&file), drafts.path().join(file.file_name().unwrap_or_default()));
        }
        self.drafts = Some(drafts);
    }

    /// Puts the new files in place of the earlier ones. Call it once ffmpeg has ended well.
    pub fn commit(self) -> Result<()> {
        let Some(drafts) = &self.drafts else { return Ok(()) };
        let moved = || -> std::io::Result<()> {
            for draft in drafts.path().read_dir()?.collect::<Result<Vec<_>, _>>()? {
                let target = place::resolved(&self.target.with_file_name(draft.file_name()));
                if let Ok(earlier) = target.metadata() {
                    place::prepare_replacement(&File::options().write(true).open(draft.path())?, &earlier)?;
                }
                fs::rename(draft.path(), target)?;
            }
            Ok(())
        };
        moved().with_context(|| format!("cannot replace {}", self.target.display()))
    }
}

impl Drop for Recording {
    /// Empty files go. What was recorded stays, since a camera's frames cannot be had again.
    fn drop(&mut self) {
        let is_empty = |file: &Path| file.metadata().is_ok_and(|found| found.len() == 0);
        if self.is_new_file && is_empty(&self.target) {
            let _ = fs::remove_file(place::resolved(&self.target));
        }
        if let Some(drafts) = self.drafts.take()
            && drafts.path().read_dir().into_iter().flatten().flatten().any(|draft| !is_empty(&draft.path()))
        {
            (self.tell)(SetAside { target: self.target.clone(), folder: drafts.keep() });
        }
    }
}
