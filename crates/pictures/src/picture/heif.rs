//! HEIC and AVIF, which are both HEIF files.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Result, anyhow};
use image::metadata::Orientation;
use image::{DynamicImage, RgbImage, RgbaImage};

use super::common::damaged;
use super::libheif::{Container, Failure, PATH_VARIABLE};
use crate::pixels::check_picture_size;

/// Whether a file that starts with these bytes holds HEIF pictures. An MP4 starts the same, with other brands.
pub fn is_heif(start: &[u8]) -> bool {
    has_brand(start, &[b"mif1", b"heic", b"heix", b"hevc", b"avif"]) || is_sequence(start)
}

/// Whether it is animated. libheif then reads only its still, and ffmpeg plays it.
pub(super) fn is_sequence(start: &[u8]) -> bool {
    has_brand(start, &[b"msf1", b"avis"])
}

pub fn is_sequence_file(path: &Path) -> bool {
    // A named pipe can be read only once.
    path.is_file()
        && File::open(path).is_ok_and(|file| BufReader::new(file).fill_buf().is_ok_and(is_sequence))
}

fn has_brand(start: &[u8], wanted: &[&[u8; 4]]) -> bool {
    let [length, [b'f', b't', b'y', b'p'], brands @ ..] = start.as_chunks::<4>().0 else { return false };
    let count = (u32::from_be_bytes(*length) as usize / 4).saturating_sub(2);
    brands.iter().take(count).any(|brand| wanted.contains(&brand))
}

pub struct Heif {
    container: Container,
    ids: Vec<u32>,
    /// Whether the container turns or mirrors its pictures, whatever EXIF says.
    pub has_own_orientation: bool,
}

impl Heif {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let has_own_orientation = has_own_orientation(&bytes);
        let container = Container::parse(bytes).map_err(explain)?;
        Ok(Self { ids: container.picture_ids().map_err(explain)?, container, has_own_orientation })
    }

    pub fn count(&self) -> usize {
        self.ids.len()
    }

    /// The width and height, after the container's own orientation.
    pub fn size(&self, index: usize) -> Result<[usize; 2]> {
        self.container.size(self.ids[index]).map_err(explain)
    }

    pub fn xmp(&self, index: usize) -> Option<Vec<u8>> {
        self.container.metadata(self.ids[index], c"mime")
    }

    /// Upright, at 8 bits.
    pub fn decode(&self, index: usize, with_alpha: bool) -> Result<DynamicImage> {
        let [width, height] = self.size(index)?;
        check_picture_size(width, height)?;
        let (width, height, bytes) = self.container.decode(self.ids[index], with_alpha).map_err(explain)?;
        check_picture_size(width as usize, height as usize)?;
        let mut picture = if with_alpha {
            RgbaImage::from_raw(width, height, bytes).map(DynamicImage::from)
        } else {
            RgbImage::from_raw(width, height, bytes).map(DynamicImage::from)
        }
        .expect("a byte for each channel of each pixel");
        // libheif has applied the file's own orientation, which a phone repeats in EXIF. Some converters
        // write only the EXIF one.
        if !self.has_own_orientation {
            picture.apply_orientation(self.exif_orientation(index).unwrap_or(Orientation::NoTransforms));
        }
        Ok(picture)
    }

    pub fn exif_orientation(&self, index: usize) -> Option<Orientation> {
        let block = self.container.metadata(self.ids[index], c"Exif")?;
        let (offset, exif) = block.split_first_chunk()?;
        Orientation::from_exif_chunk(exif.get(u32::from_be_bytes(*offset) as usize..)?)
    }
}

/// Whether the `meta` box holds a rotation or a mirroring, which libheif before 1.16 does not tell.
fn has_own_orientation(file: &[u8]) -> bool {
    // If it is unknown, the standard holds, and EXIF is ignored.
    meta_box(file)
        .is_none_or(|meta| meta.windows(8).any(|head| matches!(head, b"\0\0\0\x09irot" | b"\0\0\0\x09imir")))
}

/// The box that describes the file's pictures.
pub fn meta_box(mut boxes: &[u8]) -> Option<&[u8]> {
    while let Some((length, _)) = boxes.split_first_chunk()
        && let Some((first, rest)) = boxes.split_at_checked((u32::from_be_bytes(*length) as usize).max(8))
    {
        if &first[4..8] == b"meta" {
            return Some(first);
        }
        boxes = rest;
    }
    None
}

fn explain(failure: Failure) -> anyhow::Error {
    match failure {
        Failure::NoLibrary => anyhow!(
            "HEIC and AVIF need the libheif library; install it (`sudo apt install libheif1` or `brew install libheif`), or give its file in {PATH_VARIABLE}"
        ),
        Failure::NoCodec => anyhow!(
            "libheif has no decoder for it; install them (`sudo apt install libheif-plugin-libde265 libheif-plugin-dav1d`)"
        ),
        Failure::Refused(words) => damaged(words),
    }
}
