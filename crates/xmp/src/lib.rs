//! Named faces as photo libraries exchange them: the Metadata Working Group's regions, in XMP.
//!
//! It is a part of the `faceswarm` program, with no stable interface.

mod edit;
mod faces;
mod header;
mod packet;
mod rdf;
mod region;
mod sidecar;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faceswarm_files::output::Outputs;

use self::header::Header;
use self::packet::Packet;
pub use self::region::Region;
use self::sidecar::Sidecars;
pub use self::sidecar::possible_sidecars;

/// What [`write_sidecar`] did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Written {
    /// The sidecar. It does not exist if there was none, and no name to write.
    pub path: PathBuf,
    pub change: Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Made,
    Changed,
    Unchanged,
}

/// The named faces of a photo's first page, from its sidecars and from the file. No pixel is decoded.
///
/// Where several name one face, `a.jpg.xmp` wins over `a.xmp`, and that over the file.
pub fn read(photo: &Path) -> Result<Vec<Region>> {
    let header = Header::read(photo)?;
    let sidecars = Sidecars::of(photo, &header)?;
    let mut sources = sidecars.faces()?;
    sources.push(faces_inside(photo, &header)?);
    Ok(region::merged(sources).iter().map(|face| face.shown(header.orientation)).collect())
}

/// The same from the file alone.
pub fn read_inside(photo: &Path) -> Result<Vec<Region>> {
    let header = Header::read(photo)?;
    Ok(faces_inside(photo, &header)?.iter().map(|face| face.shown(header.orientation)).collect())
}

/// Gives these faces their names in the photo's sidecar, and keeps every other byte of it.
///
/// A new sidecar is called `a.jpg.xmp`. One that cannot be understood is an error, and is left as it is.
pub fn write_sidecar(photo: &Path, regions: &[Region]) -> Result<Written> {
    let header = Header::read(photo)?;
    let sidecars = Sidecars::of(photo, &header)?;
    let (path, earlier) = sidecars.target();
    let mut faces = Vec::new();
    for region in regions {
        region.check().with_context(|| format!("cannot write {}", path.display()))?;
        faces.push(Region { name: region::plain_name(&region.name), ..region.stored(header.orientation) });
    }
    faces.retain(|face| !face.name.is_empty());
    if faces.is_empty() {
        return Ok(Written { path, change: Change::Unchanged });
    }

    let cannot_change = || format!("{} is left as it is", path.display());
    let packet = earlier.cloned().unwrap_or_default();
    if !packet.parse().is_ok_and(|document| faces::lists(&document).next().is_some()) {
        // Immich and digiKam read only the sidecar's list once it has one, which would hide the names elsewhere.
        let inside = faces_inside(photo, &header).unwrap_or_default();
        faces = region::merged([vec![faces], sidecars.faces()?, vec![inside]].concat());
    }
    let edited = edit::with_names(&packet, &faces, header.size).with_context(cannot_change)?;
    if edited == packet {
        return Ok(Written { path, change: Change::Unchanged });
    }
    let mut outputs = Outputs::default();
    outputs.protect(photo);
    if earlier.is_some() {
        outputs.allow_replacing(&path);
    }
    outputs.write(&path, &edited.encode())?;
    Ok(Written { path, change: if earlier.is_some() { Change::Changed } else { Change::Made } })
}

fn faces_inside(photo: &Path, header: &Header) -> Result<Vec<Region>> {
    // Cameras write all kinds of broken XMP, which costs nothing unless it has regions.
    let packets = header.packets.iter().filter(|bytes| faces::may_be_in(bytes));
    let sources: Result<_> = packets.map(|bytes| faces::named(&Packet::decode(bytes)?)).collect();
    Ok(region::merged(sources.with_context(|| format!("cannot read the names in {}", photo.display()))?))
}
