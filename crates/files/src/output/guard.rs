//! What a command may write.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use file_id::{FileId, get_file_id};

use super::{lock, place};

/// An output would land on an input or on another output. The command line is at fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Clash(String);

/// An output would replace a file, and there is no leave to overwrite.
#[derive(Debug, thiserror::Error)]
#[error("{0} already exists")]
pub struct AlreadyExists(PathBuf);

/// One command's inputs and outputs. The default replaces nothing.
#[derive(Debug, Clone, Default)]
pub struct Outputs {
    pub(super) overwrite: bool,
    /// By identity, so that a link or another spelling is still the same file.
    inputs: HashMap<FileId, PathBuf>,
    replaceable: HashSet<FileId>,
    reserved_files: HashSet<FileId>,
    /// For outputs that do not exist yet, and so have no identity.
    reserved_places: HashSet<PathBuf>,
}

impl Outputs {
    /// With `overwrite`, any file but an input may be replaced.
    pub fn new(overwrite: bool) -> Self {
        Self { overwrite, ..Self::default() }
    }

    /// Notes a file that the command reads. `-` is whatever standard input comes from.
    pub fn protect(&mut self, input: &Path) {
        let file = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
        if let Ok(id) = get_file_id(file) {
            self.inputs.entry(id).or_insert_with(|| input.into());
        }
    }

    /// Gives leave to replace this one file, which the command wrote itself.
    pub fn allow_replacing(&mut self, path: &Path) {
        self.replaceable.extend(get_file_id(path));
    }

    /// Checks an output that the user named, and keeps other outputs off it. Call it once the
    /// inputs are noted and before any work, so that a refusal costs nothing and leaves nothing.
    pub fn reserve(&mut self, path: &Path) -> Result<()> {
        self.reserve_kept(path)?;
        self.check(path)?;
        ensure!(place::folder_of(path).is_dir(), "cannot create {}: make its folder first", path.display());
        Ok(())
    }

    /// The same for a file of lines that is to be [resumed](Self::resume).
    pub fn reserve_resumed(&mut self, path: &Path) -> Result<()> {
        self.allow_replacing(path);
        self.reserve(path)
    }

    /// The same for a file that is added to and never replaced, such as a gallery.
    pub fn reserve_kept(&mut self, path: &Path) -> Result<()> {
        if place::is_device(path) {
            return Ok(());
        }
        self.check_is_no_input(path)?;
        let is_new_file = get_file_id(path).map_or(true, |id| self.reserved_files.insert(id));
        if !(is_new_file && self.reserved_places.insert(place::resolved(path))) {
            bail!(Clash(format!("{} is named twice; give each output a name of its own", path.display())));
        }
        Ok(())
    }

    /// Fails if writing `path` would cost an input, a file that is being written, or any file without leave.
    pub fn check(&self, path: &Path) -> Result<()> {
        ensure!(!path.is_dir(), "{} is a folder; name a file", path.display());
        if path.is_file() {
            self.check_is_no_input(path)?;
            let is_own = || get_file_id(path).is_ok_and(|id| self.replaceable.contains(&id));
            ensure!(self.overwrite || is_own(), AlreadyExists(path.into()));
            lock::open(path, &mut File::options())?;
        }
        Ok(())
    }

    pub(super) fn check_is_no_input(&self, path: &Path) -> Result<()> {
        let Some(input) = get_file_id(path).ok().and_then(|id| self.inputs.get(&id)) else { return Ok(()) };
        let alias = if input == path { String::new() } else { format!(" ({})", input.display()) };
        bail!(Clash(format!(
            "{} is named twice: it is the input itself{alias}, which is never replaced; write somewhere else",
            path.display()
        )))
    }
}
