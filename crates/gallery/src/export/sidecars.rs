//! Writing names to a photo's sidecar, without replacing any that another program gave.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use faceswarm_xmp::{self as xmp, Change};

use crate::people::Name;
use crate::regions::{FirstPage, sidecar_stamps};
use crate::store::{SourceKey, Store, Unread};

#[derive(Default)]
pub(super) struct Written {
    pub faces: usize,
    pub is_changed: bool,
    /// Such as "Beth for Ann".
    pub disputed: Vec<String>,
}

/// `path` is the `photo` itself or a copy of it.
pub(super) fn write(
    store: &Store,
    photo: &SourceKey,
    path: &Path,
    mut names: HashMap<i64, Name>,
) -> Result<Written> {
    let mut written = Written::default();
    if names.is_empty() {
        return Ok(written);
    }
    let (page, held) = (FirstPage::of(path, store.squares_in(photo)?)?, xmp::read(path)?);
    let is_original = path == photo.path();
    for (face, region) in page.faces_in(&held).into_iter().zip(held) {
        let Some((face, ours)) = face.and_then(|face| Some((face, names.get(&face)?))) else { continue };
        let is_replaceable = match Name::new(&region.name) {
            Ok(Some(theirs)) => theirs.folded() == ours.folded() || store.is_region_name(face, &theirs)?,
            unusable => unusable.is_ok(),
        };
        if !is_replaceable {
            written.disputed.push(format!("{:?} for {:?}", region.name, ours.as_str()));
            names.remove(&face);
        }
    }
    let named: Vec<_> =
        page.squares.iter().filter_map(|square| Some((square, names.get(&square.face)?))).collect();
    let regions: Vec<_> =
        named.iter().map(|(square, name)| page.region(square.pose, name.as_str())).collect();
    let was_read = store.unread_regions(photo, &sidecar_stamps(path))? == Some(Unread::Nothing);
    (written.faces, written.is_changed) =
        (regions.len(), xmp::write_sidecar(path, &regions)?.change != Change::Unchanged);
    // Or `add` would take these names for news, after the user had changed their mind.
    if is_original && written.is_changed {
        store.write(|| {
            named.iter().try_for_each(|(square, name)| store.note_region_name(square.face, name))?;
            if was_read { store.mark_regions_read(photo, &sidecar_stamps(path)) } else { Ok(()) }
        })?;
    }
    Ok(written)
}
