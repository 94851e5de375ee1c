//! Which of the XMP files beside a photo speak of it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faceswarm_files::walk;
use file_id::get_file_id;

use crate::faces;
use crate::header::Header;
use crate::packet::Packet;
use crate::rdf::{self, Namespace, Text};
use crate::region::Region;

const PHOTOSHOP: Namespace = Namespace { prefix: "photoshop", uri: "http://ns.adobe.com/photoshop/1.0/" };
/// Files that have sidecars, besides the pictures that faceswarm reads.
const RAW_AND_VIDEO: &[&str] = &[
    "3fr", "arw", "cr2", "cr3", "crw", "dng", "iiq", "jxl", "nef", "nrw", "orf", "pef", "psd", "raf", "raw",
    "rw2", "rwl", "sr2", "srw", "x3f", "avi", "m4v", "mkv", "mov", "mp4", "mts",
];

pub(crate) struct Sidecars {
    photo: PathBuf,
    /// The one that wins comes first.
    found: Vec<Sidecar>,
}

struct Sidecar {
    path: PathBuf,
    packet: Packet,
    /// Whether it belongs to no other file, and so may be written to.
    is_own: bool,
}

impl Sidecars {
    pub fn of(photo: &Path, header: &Header) -> Result<Self> {
        let mut found = Vec::new();
        if let Some(path) = with_ending(photo, "xmp").next() {
            let packet = Packet::load(&path).with_context(|| cannot_read(&path))?;
            found.push(Sidecar { path, packet, is_own: true });
        }
        let stem = photo.with_extension("");
        if let Some(path) = with_ending(&stem, "xmp").next().filter(|_| stem != photo) {
            found.extend(by_stem(&path, photo, header).with_context(|| cannot_read(&path))?);
        }
        Ok(Self { photo: photo.into(), found })
    }

    /// The named faces of each.
    pub fn faces(&self) -> Result<Vec<Vec<Region>>> {
        self.found
            .iter()
            .map(|each| faces::named(&each.packet).with_context(|| cannot_read(&each.path)))
            .collect()
    }

    /// The file to write to, and what it holds if it exists.
    pub fn target(&self) -> (PathBuf, Option<&Packet>) {
        match self.found.iter().find(|sidecar| sidecar.is_own) {
            Some(sidecar) => (sidecar.path.clone(), Some(&sidecar.packet)),
            None => (self.photo.with_added_extension("xmp"), None),
        }
    }
}

/// The files beside a photo that [`read`](crate::read) would look into.
pub fn possible_sidecars(photo: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    with_ending(photo, "xmp").chain(with_ending(&photo.with_extension(""), "xmp"))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// `a.xmp`, if it speaks of `a.jpg` and not of `a.png`.
///
/// It is the photo's own if it says so, or if it says nothing and no other file could claim it. Otherwise it is only
/// read, and only if its regions were drawn on a picture of this one's size and of no other's, as a raw file's are.
fn by_stem(path: &Path, photo: &Path, header: &Header) -> Result<Option<Sidecar>> {
    let packet = Packet::load(path)?;
    let document = packet.parse()?;
    let stated =
        rdf::descriptions(&document).find_map(|node| rdf::text(node, PHOTOSHOP, "SidecarForExtension"));
    let namesakes = namesakes(photo);
    let is_own = match stated.map(Text::value) {
        Some(ending) => photo.extension().is_some_and(|own| own.eq_ignore_ascii_case(OsStr::new(&ending))),
        None => namesakes.is_empty(),
    };
    let drawn_on = faces::lists(&document).find_map(faces::applied_size);
    // Lightroom gives the sides as they are shown, and others as they are stored.
    let fits = |header: &Header| {
        let [width, height] = header.size.map(|side| side as f32);
        drawn_on == Some([width, height]) || drawn_on == Some([height, width])
    };
    let is_rival = |other: &PathBuf| {
        !walk::has_extension(other, RAW_AND_VIDEO)
            && Header::read(other).ok().is_none_or(|header| fits(&header))
    };
    let speaks_of_it = is_own || (fits(header) && !namesakes.iter().any(is_rival));
    Ok(speaks_of_it.then(|| Sidecar { path: path.into(), packet: packet.clone(), is_own }))
}

/// The other files whose sidecar `a.xmp` could be. They are asked for by name, since a folder may be huge.
fn namesakes(photo: &Path) -> Vec<PathBuf> {
    let (stem, own) = (photo.with_extension(""), get_file_id(photo).ok());
    let endings = walk::PICTURES.iter().chain(RAW_AND_VIDEO);
    // For `a.jpg.png`, the stem itself is such a file.
    let files =
        endings.flat_map(|ending| with_ending(&stem, ending)).chain(stem.is_file().then(|| stem.clone()));
    files.filter(|file| get_file_id(file).ok() != own).collect()
}

/// The files called `name.ending`, `name.ENDING` and `name.Ending`.
fn with_ending(name: &Path, ending: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let spellings = [ending.into(), ending.to_uppercase(), ending[..1].to_uppercase() + &ending[1..]];
    spellings.map(|ending| name.with_added_extension(ending)).into_iter().filter(|path| path.is_file())
}
