//! Taking people out of the gallery: copies of their photos, and sidecars with their names. No original is written to.

mod copies;
mod sidecars;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Result, bail};
use faceswarm_files::output::create_folder;

use super::note::Note;
use super::people::Name;
use super::store::{Appearance, Person, SourceKey, Store};

pub struct ExportOptions<'a> {
    /// Where the files are copied to, if they are.
    pub folder: Option<&'a Path>,
    /// Whether sidecars are written: beside the copies, or else beside the originals.
    pub xmp: bool,
}

#[derive(Debug, Default)]
pub struct ExportCounts {
    copied: usize,
    /// By an earlier export.
    present: usize,
    /// Files that have no confirmed face of the person.
    unconfirmed_files: usize,
    sidecars: usize,
    unchanged_sidecars: usize,
    /// Faces that no sidecar names.
    unconfirmed_faces: usize,
    unplaced_faces: usize,
    live: usize,
    failed: usize,
}

impl ExportCounts {
    pub fn is_complete(&self) -> bool {
        self.failed == 0
    }
}

impl fmt::Display for ExportCounts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.copied, "files copied"),
            (self.present, "there already"),
            (self.unconfirmed_files, "files in which they are not confirmed yet"),
            (self.sidecars, "sidecars written"),
            (self.unchanged_sidecars, "up to date already"),
            (self.unconfirmed_faces, "unconfirmed faces left unnamed"),
            (self.unplaced_faces, "faces in videos and on later pages, which a sidecar cannot name"),
            (self.live, "live runs, which have no file"),
            (self.failed, "failed"),
        ];
        let said: Vec<_> =
            parts.iter().filter(|part| part.0 > 0).map(|(count, what)| format!("{what}: {count}")).collect();
        out.write_str(&if said.is_empty() { "there was nothing to export".into() } else { said.join("; ") })
    }
}

/// A file that is gone or has changed is named and counted, and the rest are still exported.
pub fn export(store: &Store, people: &[Person], options: &ExportOptions<'_>) -> Result<ExportCounts> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for (person, face) in people.iter().flat_map(|person| person.faces.iter().map(move |face| (person, face)))
    {
        if let Some(file) = store.file_of(face.face)? {
            files.entry(file).or_default().push((person, face));
        }
    }
    options.folder.map(create_folder).transpose()?;
    let (mut counts, bar) =
        (ExportCounts::default(), (store.listener.progress)(Some(files.len() as u64), "files"));
    for (file, faces) in files {
        if file.is_live() {
            counts.live += 1;
        } else if let Err(error) = export_file(store, &file, &faces, options, &mut counts) {
            counts.failed += 1;
            (store.listener.tell)(Note::Unreadable(error));
        }
        bar.inc(1);
    }
    Ok(counts)
}

fn export_file(
    store: &Store,
    file: &SourceKey,
    faces: &[(&Person, &Appearance)],
    options: &ExportOptions<'_>,
    counts: &mut ExportCounts,
) -> Result<()> {
    let mut path = file.path_if_unchanged()?;
    let confirmed: Vec<_> = faces.iter().filter(|(_, face)| face.confirmed).collect();
    if let Some(folder) = options.folder {
        let (copy, is_new) = copies::copy_into(&path, folder)?;
        *(if is_new { &mut counts.copied } else { &mut counts.present }) += 1;
        counts.unconfirmed_files += usize::from(confirmed.is_empty());
        path = copy;
    }
    if !options.xmp {
        return Ok(());
    }
    // Other programs take a name in a sidecar for the user's word, and so does `add`.
    counts.unconfirmed_faces += faces.len() - confirmed.len();
    let stills = confirmed.iter().filter(|(_, face)| face.time.is_none());
    let names =
        stills.filter_map(|(person, face)| Some((face.face, Name::new(person.name.as_ref()?).ok()??)));
    let written = sidecars::write(store, file, &path, names.collect())?;
    counts.unplaced_faces += confirmed.len() - written.faces - written.disputed.len();
    if written.faces > 0 {
        *(if written.is_changed { &mut counts.sidecars } else { &mut counts.unchanged_sidecars }) += 1;
    }
    match &written.disputed[..] {
        [] => Ok(()),
        disputed => {
            bail!("{} has other names, which are left as they are: {}", path.display(), disputed.join(", "))
        }
    }
}
