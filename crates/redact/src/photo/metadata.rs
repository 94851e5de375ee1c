//! What a picture's file holds besides pixels: the little that is kept, and names for the rest.

use std::collections::BTreeSet;

use anyhow::Result;
use img_parts::Bytes;
use img_parts::jpeg::{Jpeg, JpegSegment, markers};
use img_parts::png::{Png, PngChunk};
use img_parts::webp::WebP;

use super::panorama::Panorama;

const EXIF: &str = "EXIF (with any location, date, camera and thumbnail)";
/// They say how to show the pixels, and nothing else.
const KEPT_CHUNKS: [&[u8; 4]; 7] = [b"cICP", b"cHRM", b"gAMA", b"sRGB", b"mDCV", b"cLLI", b"pHYs"];
/// The encoder writes its own.
const PIXEL_CHUNKS: [&[u8; 4]; 8] = [b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"iCCP", b"sBIT", b"bKGD"];

#[derive(Default)]
pub(super) struct Metadata {
    /// Of a JPEG: its quantisation tables and its frame header.
    pub coding: Vec<JpegSegment>,
    pub panorama: Option<Panorama>,
    chunks: Vec<PngChunk>,
    dropped: BTreeSet<&'static str>,
}

impl Metadata {
    pub fn of(file: &[u8]) -> Self {
        let (bytes, mut metadata) = (Bytes::copy_from_slice(file), Self::default());
        metadata.panorama = Panorama::of(file);
        if let Ok(jpeg) = Jpeg::from_bytes(bytes.clone()) {
            metadata.dropped.extend(jpeg.segments().iter().filter_map(describe_segment));
            let is_coding = |segment: &&JpegSegment| {
                matches!(segment.marker(), markers::DQT | markers::SOF0..=markers::SOF2)
            };
            metadata.coding.extend(jpeg.segments().iter().filter(is_coding).cloned());
            if !file.ends_with(&[0xff, markers::EOI]) {
                metadata.dropped.insert("whatever follows the picture, such as a motion photo's video");
            }
        } else if let Ok(png) = Png::from_bytes(bytes.clone()) {
            for chunk in png.chunks().iter().filter(|chunk| !PIXEL_CHUNKS.contains(&&chunk.kind())) {
                match &chunk.kind() {
                    kind if KEPT_CHUNKS.contains(&kind) => metadata.chunks.push(chunk.clone()),
                    b"eXIf" => drop(metadata.dropped.insert(EXIF)),
                    b"tEXt" | b"zTXt" | b"iTXt" => drop(metadata.dropped.insert("text")),
                    _ => drop(metadata.dropped.insert("other metadata")),
                }
            }
        } else if let Ok(webp) = WebP::from_bytes(bytes) {
            let kinds = [(*b"EXIF", EXIF), (*b"XMP ", "XMP")];
            metadata
                .dropped
                .extend(kinds.into_iter().filter(|(id, _)| webp.has_chunk(*id)).map(|(_, name)| name));
        } else {
            metadata.dropped.insert("any metadata, thumbnails and depth maps");
        }
        metadata
    }

    pub fn note(&self) -> Option<String> {
        let is_in_part = |name: &str| name == "XMP" && self.panorama.is_some();
        let names: Vec<_> = self
            .dropped
            .iter()
            .map(|&name| if is_in_part(name) { "XMP but its 360° tag" } else { name })
            .collect();
        (!names.is_empty()).then(|| format!("dropped {}", names.join("; ")))
    }

    pub fn xmp(&self) -> Option<String> {
        self.panorama.as_ref().map(Panorama::xmp)
    }

    pub fn add_to_png(&self, encoded: Vec<u8>) -> Result<Vec<u8>> {
        let mut png = Png::from_bytes(encoded.into())?;
        // After the keyword: not compressed, and in no language.
        let xmp =
            self.xmp().map(|xmp| PngChunk::new(*b"iTXt", format!("XML:com.adobe.xmp\0\0\0\0\0{xmp}").into()));
        png.chunks_mut().splice(1..1, self.chunks.iter().cloned().chain(xmp));
        Ok(png.encoder().bytes().into())
    }
}

fn describe_segment(segment: &JpegSegment) -> Option<&'static str> {
    let starts = |name: &[u8]| segment.contents().starts_with(name);
    Some(match segment.marker() {
        markers::APP0 if starts(b"JFIF\0") && segment.contents().len() <= 14 => return None,
        markers::APP2 if starts(b"ICC_PROFILE") => return None,
        markers::APP14 => return None,
        markers::APP0 => "a thumbnail",
        markers::APP1 if starts(b"Exif") => EXIF,
        markers::APP1 => "XMP",
        markers::APP2 if starts(b"MPF") => "further pictures, such as previews and an HDR gain map",
        markers::APP13 => "IPTC (with any caption and credit)",
        markers::COM => "comments",
        markers::APP2..=markers::APP15 => "other metadata",
        _ => return None,
    })
}
