//! Between the gallery's squares and the named regions of XMP, in which other programs keep who is in a photo.

use std::path::Path;

use anyhow::{Context, Result};
use faceswarm_core::Pose;
use faceswarm_pictures::picture::Pages;
use faceswarm_xmp::{self as xmp, Region};
use rayon::prelude::*;

use super::matrix::highest;
use super::note::Note;
use super::people::Name;
use super::place::PictureKey;
use super::store::{SourceKey, Square, Store, Unread};

/// Programs frame a face differently, from its features alone to the whole head.
const MOST_SIZE_RATIO: f32 = 2.5;

/// The picture that a photo's regions describe, which is its first, with the faces that lie in it.
pub(super) struct FirstPage {
    size: [f32; 2],
    pub squares: Vec<Square>,
}

impl FirstPage {
    /// It is decoded only if the gallery does not know enough of it.
    pub fn of(photo: &Path, mut squares: Vec<Square>) -> Result<Self> {
        let mut pages = Pages::open(photo)?;
        let is_alone = pages.len() == 1;
        let (digest, size) = match squares.iter().find_map(|square| square.picture).filter(|_| is_alone) {
            Some(known) => known,
            None => {
                let key = PictureKey::of(pages.next().context("it has no picture")??.gray());
                (key.digest(), key.size)
            }
        };
        squares.retain(|square| is_alone || square.picture.is_some_and(|(own, _)| own == digest));
        Ok(Self { size: size.map(|side| side as f32), squares })
    }

    /// The part of the square that lies in the picture.
    pub fn region(&self, Pose { cx, cy, size, .. }: Pose, name: &str) -> Region {
        let [(cx, width), (cy, height)] = [(cx, self.size[0]), (cy, self.size[1])].map(|(centre, side)| {
            let [start, end] =
                [-size, size].map(|reach| ((centre + 0.5 + reach / 2.0) / side).clamp(0.0, 1.0));
            (start.midpoint(end), end - start)
        });
        Region { name: name.into(), cx, cy, width, height }
    }

    /// For each region, the face that it frames. The closest pairs come first, and no face has two regions.
    pub fn faces_in(&self, regions: &[Region]) -> Vec<Option<i64>> {
        let [width, height] = self.size;
        let fit = |region: &Region, Pose { cx, cy, size, .. }: Pose| {
            let side = (region.width * width * region.height * height).sqrt();
            let distance = (region.cx * width - cx).hypot(region.cy * height - cy) / side.min(size);
            (distance < 0.5 && (side / size).max(size / side) < MOST_SIZE_RATIO).then_some(-distance)
        };
        let pairs = regions.iter().enumerate().flat_map(|(at, region)| {
            self.squares.iter().filter_map(move |square| Some((fit(region, square.pose)?, (at, square.face))))
        });
        let mut faces = vec![None; regions.len()];
        for (at, face) in highest(pairs, usize::MAX) {
            if faces[at].is_none() && !faces.contains(&Some(face)) {
                faces[at] = Some(face);
            }
        }
        faces
    }
}

/// Names the faces of those `photos` whose regions are new to the gallery, and gives how many it named.
/// A photo whose names cannot be taken goes to `fail`, and is tried again the next time.
pub(super) fn take_names(
    store: &Store,
    photos: &[SourceKey],
    mut fail: impl FnMut(anyhow::Error),
) -> Result<usize> {
    let mut unread = Vec::new();
    for photo in photos {
        let sidecars = sidecar_stamps(&photo.path());
        match store.unread_regions(photo, &sidecars)? {
            Some(Unread::Nothing) => {}
            Some(part) => unread.push((photo, sidecars, part, store.squares_in(photo)?)),
            // A copy that was left out may be the one that has the sidecar.
            None => {
                let content = (!sidecars.is_empty()).then(|| photo.clone().with_digest().ok()).flatten();
                let squares = content.map(|content| store.squares_in(&content)).transpose()?;
                unread
                    .extend(squares.filter(|it| !it.is_empty()).map(|it| (photo, sidecars, Unread::All, it)));
            }
        }
    }
    if unread.is_empty() {
        return Ok(0);
    }
    let (bar, tell) =
        ((store.listener.progress)(Some(unread.len() as u64), "photos read for names"), store.listener.tell);
    let read = |(photo, sidecars, part, squares): (&SourceKey, String, _, _)| {
        bar.inc(1);
        let names = names_in(&photo.path(), part, squares, tell)
            .with_context(|| format!("cannot take the names in {photo}"))?;
        anyhow::Ok((photo.clone(), sidecars, names))
    };
    let results: Vec<_> = unread.into_par_iter().map(read).collect();
    store.write(|| {
        let mut all = Vec::new();
        for (photo, sidecars, names) in
            results.into_iter().filter_map(|result| result.map_err(&mut fail).ok())
        {
            store.mark_regions_read(&photo, &sidecars)?;
            all.extend(names);
        }
        store.decisions(None).take_names(&all)
    })
}

/// It changes when a sidecar does.
pub(super) fn sidecar_stamps(photo: &Path) -> String {
    let sidecars = xmp::possible_sidecars(photo).filter_map(|path| SourceKey::file(&path).ok());
    sidecars.map(|sidecar| format!("{} ", sidecar.stamp())).collect()
}

fn names_in(photo: &Path, part: Unread, squares: Vec<Square>, tell: fn(Note)) -> Result<Vec<(i64, Name)>> {
    let (mut regions, mut names) = (xmp::read(photo)?, Vec::new());
    if part == Unread::Inside {
        let inside = xmp::read_inside(photo)?;
        regions.retain(|region| inside.contains(region));
    }
    if !regions.is_empty() {
        for (face, Region { name, .. }) in
            FirstPage::of(photo, squares)?.faces_in(&regions).into_iter().zip(regions)
        {
            match face
                .context("no face was found there")
                .and_then(|face| Ok(Some(face).zip(Name::new(&name)?)))
            {
                Ok(named) => names.extend(named),
                Err(cause) => tell(Note::NameNotTaken { photo: photo.into(), name, cause }),
            }
        }
    }
    Ok(names)
}
