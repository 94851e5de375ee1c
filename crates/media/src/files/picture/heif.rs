//! HEIC and AVIF, which are both HEIF files.

use anyhow::{Result, anyhow};
use image::RgbImage;
use image::metadata::Orientation;

use super::common::damaged;
use super::libheif::{Container, Failure, PATH_VARIABLE};
use crate::pixels::{Picture, check_picture_size};

/// Whether a file that starts with these bytes holds HEIF pictures. An MP4 starts the same, with other brands.
pub(super) fn is_heif(start: &[u8]) -> bool {
    const BRANDS: [&[u8; 4]; 7] = [b"mif1", b"msf1", b"heic", b"heix", b"hevc", b"avif", b"avis"];
    let [length, [b'f', b't', b'y', b'p'], brands @ ..] = start.as_chunks::<4>().0 else { return false };
    let count = (u32::from_be_bytes(*length) as usize / 4).saturating_sub(2);
    brands.iter().take(count).any(|brand| BRANDS.contains(&brand))
}

pub(super) struct Heif {
    container: Container,
    ids: Vec<u32>,
    has_own_orientation: bool,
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

    pub fn decode(&self, index: usize) -> Result<Picture> {
        let [width, height] = self.container.size(self.ids[index]).map_err(explain)?;
        check_picture_size(width, height)?;
        let (width, height, rgb) = self.container.decode(self.ids[index]).map_err(explain)?;
        check_picture_size(width as usize, height as usize)?;
        let mut picture =
            Picture::from(RgbImage::from_raw(width, height, rgb).expect("three bytes for each pixel"));
        // libheif has applied the file's own orientation, which a phone repeats in EXIF. Some converters
        // write only the EXIF one.
        if !self.has_own_orientation {
            picture.orient(self.exif_orientation(index).unwrap_or(Orientation::NoTransforms));
        }
        Ok(picture)
    }

    fn exif_orientation(&self, index: usize) -> Option<Orientation> {
        let block = self.container.exif(self.ids[index])?;
        let (offset, exif) = block.split_first_chunk()?;
        Orientation::from_exif_chunk(exif.get(u32::from_be_bytes(*offset) as usize..)?)
    }
}

/// Whether the `meta` box holds a rotation or a mirroring, which libheif before 1.16 does not tell.
fn has_own_orientation(mut boxes: &[u8]) -> bool {
    while let Some((length, _)) = boxes.split_first_chunk()
        && let Some((first, rest)) = boxes.split_at_checked((u32::from_be_bytes(*length) as usize).max(8))
    {
        if &first[4..8] == b"meta" {
            return first.windows(8).any(|head| matches!(head, b"\0\0\0\x09irot" | b"\0\0\0\x09imir"));
        }
        boxes = rest;
    }
    // Unknown, so the standard holds, and EXIF is ignored.
    true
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
