//! `--known`: the people who have names, from a gallery or from a folder of photos for each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use faceswarm_core::people::Known;
use faceswarm_core::{Embedding, IdentityModel};
use faceswarm_files::walk;
use unicode_normalization::UnicodeNormalization;

use super::identity_flags::IdentityFlags;
use super::portrait::Portraits;
use super::usage::UsageError;
use crate::cures::describe;
use crate::messages::say;

const USAGE: &str =
    "--known takes a gallery, or a folder with a folder of photos for each name, as in known/Ann/1.jpg";
/// So many names are listed in a message.
const MOST_LISTED: usize = 20;

pub(crate) fn load(path: &Path, flags: &IdentityFlags, model: &IdentityModel) -> Result<Known> {
    let name = path.display();
    let is_folder = path.metadata().with_context(|| format!("--known cannot read {name}"))?.is_dir();
    ensure!(is_folder || !walk::is_picture(path), UsageError(USAGE.into()));
    let known = Known::new(if is_folder { in_folder(path, model)? } else { in_gallery(path, flags, model)? });
    match (known.people().len(), is_folder) {
        (0, true) => bail!("{name} names nobody; {USAGE}"),
        (0, false) => bail!("nobody in {name} has a name and a clear face; name someone with `gallery name`"),
        _ => say!("knowing {}", listed(&known)),
    }
    Ok(known)
}

/// The inputs, which no output may replace.
pub(crate) fn files(path: Option<&Path>) -> Vec<PathBuf> {
    let each = |path: &Path| {
        if path.is_dir() { photos_under(path).flatten().collect() } else { vec![path.into()] }
    };
    path.map(each).unwrap_or_default()
}

/// The person whom the user means. Letter case counts only where it tells two names apart.
pub(crate) fn find<'a>(known: &'a Known, typed: &Path) -> Option<&'a (Arc<str>, Embedding)> {
    let typed = tidied(&typed.to_string_lossy());
    let matching = |form: fn(&str) -> String| {
        let mut all = known.people().iter().filter(|(name, _)| form(&tidied(name)) == form(&typed));
        all.next().filter(|_| all.next().is_none())
    };
    matching(str::to_owned).or_else(|| matching(str::to_lowercase))
}

pub(crate) fn listed(known: &Known) -> String {
    let names = Vec::from_iter(known.people().iter().take(MOST_LISTED).map(|(name, _)| &**name)).join(", ");
    match known.people().len().saturating_sub(MOST_LISTED) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

/// macOS keeps an accent apart from its letter in a folder's name, and a keyboard does not.
fn tidied(name: &str) -> String {
    name.trim().nfc().collect()
}

/// A NAS's thumbnails are nobody's folder.
fn photos_under(folder: &Path) -> impl Iterator<Item = Result<PathBuf>> {
    let files = walk::files_under_except(folder, |path| path.ends_with("@eaDir"));
    files.filter(|file| file.as_ref().map_or(true, |file| walk::is_picture(file)))
}

fn in_folder(folder: &Path, model: &IdentityModel) -> Result<Vec<(String, Vec<Embedding>)>> {
    let (mut portraits, mut people, mut loose) = (Portraits::new(model), BTreeMap::<_, Vec<_>>::new(), 0);
    for photo in photos_under(folder) {
        let photo = photo?;
        let own_folder = photo.parent().and_then(|parent| parent.strip_prefix(folder).ok()?.iter().next());
        let Some(name) =
            own_folder.map(|name| tidied(&name.to_string_lossy())).filter(|name| !name.is_empty())
        else {
            loose += 1;
            continue;
        };
        let embedded = portraits.embed_without_doubt(&photo);
        people
            .entry(name)
            .or_default()
            .extend(embedded.inspect_err(|error| say!("left out: {}", describe(error))));
    }
    if loose > 0 && !people.is_empty() {
        say!("left out: {loose} of the photos in {}, which are in no name's folder", folder.display());
    }
    for entry in folder.read_dir()?.flatten().filter(|entry| entry.path().is_dir()) {
        let name = tidied(&entry.file_name().to_string_lossy());
        // Those are the system's, as `.git` and `@eaDir` are.
        if !name.is_empty() && !name.starts_with(['.', '@']) {
            people.entry(name).or_default();
        }
    }
    if let Some((name, _)) = people.iter().find(|(_, faces)| faces.is_empty()) {
        bail!("no photo of {name} in {} can be used; add a clear one of them alone", folder.display());
    }
    Ok(people.into_iter().collect())
}

#[cfg(feature = "gallery")]
fn in_gallery(
    path: &Path,
    flags: &IdentityFlags,
    model: &IdentityModel,
) -> Result<Vec<(String, Vec<Embedding>)>> {
    use faceswarm_gallery::{Error, Store};

    // The built-in model is asked for too, since the gallery's own would give vectors that no face here can match.
    let choice = super::gallery::choice_of(flags.file().or(Some(Path::new("default"))), model);
    match Store::open(path, super::gallery::LISTENER, &choice) {
        Err(error) if matches!(error.downcast_ref(), Some(Error::NotAGallery(_))) => {
            bail!("{error}; {USAGE}")
        }
        store => store?.named_people(),
    }
}

#[cfg(not(feature = "gallery"))]
fn in_gallery(path: &Path, _: &IdentityFlags, _: &IdentityModel) -> Result<Vec<(String, Vec<Embedding>)>> {
    bail!("{} is no folder, and this build has no `gallery` feature", path.display())
}
