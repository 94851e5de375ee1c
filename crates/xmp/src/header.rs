//! What a picture's file says of it, short of its pixels.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use faceswarm_pictures::picture::common::limits;
use faceswarm_pictures::picture::heif::{Heif, is_heif};
use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat, ImageReader};
use tiff::tags::Tag;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::region::is_sideways;

const TIFF_XMP: Tag = Tag::Unknown(700);
const PNG_XMP: &str = "XML:com.adobe.xmp";
/// libheif needs the file in memory.
const MAX_HEIF_BYTES: u64 = 1 << 30;

pub(crate) struct Header {
    /// The width and height before `orientation` is applied.
    pub size: [u32; 2],
    pub orientation: Orientation,
    /// Its XMP.
    pub packets: Vec<Vec<u8>>,
}

impl Header {
    pub fn read(photo: &Path) -> Result<Self> {
        Self::of(photo).with_context(|| format!("cannot read {}", photo.display()))
    }

    fn of(photo: &Path) -> Result<Self> {
        let about = photo.metadata()?;
        ensure!(about.is_file(), "it is not a file");
        let mut file = BufReader::new(File::open(photo)?);
        let start = file.fill_buf()?;
        if is_heif(start) {
            ensure!(about.len() <= MAX_HEIF_BYTES, "the file is past the limit of 1 GiB");
            return Self::of_heif(file);
        }
        // BigTIFF too, which `image` does not guess.
        if start.starts_with(b"II") || start.starts_with(b"MM") {
            return Self::of_tiff(file);
        }
        match image::guess_format(start).ok().context("it is not a picture")? {
            ImageFormat::Jpeg => Self::of_jpeg(file),
            ImageFormat::Png => Self::of_png(file),
            format => Self::of_common(file, format),
        }
    }

    /// `image` would read the whole file, and miss the XMP that goes on in further segments.
    fn of_jpeg(file: impl BufRead + Seek) -> Result<Self> {
        let options = DecoderOptions::default().set_strict_mode(false);
        let mut decoder =
            JpegDecoder::new_with_options(file, options.set_max_width(usize::MAX).set_max_height(usize::MAX));
        decoder.decode_headers()?;
        let info = decoder.info().context("the JPEG has no size")?;
        let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
        Ok(Self {
            size: [info.width, info.height].map(u32::from),
            orientation: orientation.unwrap_or(Orientation::NoTransforms),
            packets: info.xmp_data.into_iter().chain(info.extended_xmp).collect(),
        })
    }

    fn of_tiff(file: impl Read + Seek) -> Result<Self> {
        let mut decoder = tiff::decoder::Decoder::new(file)?;
        let orientation = decoder.find_tag_unsigned(Tag::Orientation).ok().flatten();
        Ok(Self {
            size: decoder.dimensions()?.into(),
            orientation: orientation.and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms),
            packets: Vec::from_iter(decoder.find_tag(TIFF_XMP)?.map(|xmp| xmp.into_u8_vec()).transpose()?),
        })
    }

    /// Some programs put the XMP after the pixels, where `image` does not look.
    fn of_png(mut file: impl BufRead + Seek) -> Result<Self> {
        let mut header = Self::of_common(&mut file, ImageFormat::Png)?;
        if header.packets.is_empty() {
            file.rewind()?;
            let mut reader = png::Decoder::new(file).read_info()?;
            // A file that is cut short has no more to say, and its sidecar still counts.
            let _ = reader.finish();
            for text in reader.info().utf8_text.iter().filter(|text| text.keyword == PNG_XMP) {
                header.packets.push(text.get_text()?.into());
            }
        }
        Ok(header)
    }

    fn of_common(file: impl BufRead + Seek, format: ImageFormat) -> Result<Self> {
        let mut reader = ImageReader::with_format(file, format);
        reader.limits(limits());
        let mut decoder = reader.into_decoder()?;
        Ok(Self {
            size: decoder.dimensions().into(),
            orientation: decoder.orientation()?,
            packets: Vec::from_iter(decoder.xmp_metadata()?),
        })
    }

    /// A phone repeats the container's rotation in EXIF, and its regions are from before that rotation.
    fn of_heif(mut file: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let heif = Heif::new(bytes)?;
        let orientation = heif.exif_orientation(0).unwrap_or(Orientation::NoTransforms);
        let mut size = heif.size(0)?.map(|side| side as u32);
        if heif.has_own_orientation && is_sideways(orientation) {
            size.reverse();
        }
        Ok(Self { size, orientation, packets: Vec::from_iter(heif.xmp(0)) })
    }
}
