//! TIFF, page by page. The `image` crate reads only the first, and no palette or grey with alpha.

use std::io::{self, Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};
use image::metadata::Orientation;
use image::{GrayImage, RgbImage};
use tiff::decoder::{BufferLayoutPreference, Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, PhotometricInterpretation, Tag};
use tiff::{ColorType, TiffResult};

use super::common::{MAX_DECODED_BYTES, damaged};
use crate::pixels::{Encoding, Picture, check_picture_size};

/// The bit of `NewSubfileType` that marks a smaller copy of another page.
const THUMBNAIL: u32 = 1;

pub(super) struct Tiff<R: Read + Seek> {
    decoder: Decoder<Patched<R>>,
    /// The directories that are pages.
    pages: Vec<usize>,
}

impl<R: Read + Seek> Tiff<R> {
    pub fn new(bytes: R) -> Result<Self> {
        let mut limits = Limits::default();
        limits.decoding_buffer_size = usize::try_from(MAX_DECODED_BYTES).unwrap_or(usize::MAX);
        limits.intermediate_buffer_size = limits.decoding_buffer_size;
        let mut decoder =
            Decoder::new(Patched { bytes, position: 0, patch: None }).map_err(damaged)?.with_limits(limits);
        let mut pages = Vec::new();
        for directory in 0.. {
            let kind = decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType).ok().flatten();
            if kind.unwrap_or(0) & THUMBNAIL == 0 {
                pages.push(directory);
            }
            if !decoder.more_images() {
                break;
            }
            if decoder.next_image().is_err() {
                // It fails again in its turn, and is reported then.
                pages.push(directory + 1);
                break;
            }
        }
        if pages.is_empty() {
            pages.push(0);
        }
        Ok(Self { decoder, pages })
    }

    pub fn count(&self) -> usize {
        self.pages.len()
    }

    pub fn decode(&mut self, page: usize) -> Result<Picture> {
        let palette = self.go_to(self.pages[page]).map_err(damaged)?;
        let (width, height) = self.decoder.dimensions().map_err(damaged)?;
        check_picture_size(width as usize, height as usize)?;
        let orientation = self.decoder.find_tag_unsigned(Tag::Orientation).ok().flatten();
        let (kind, mut buffer) = (self.decoder.colortype().map_err(damaged)?, DecodingResult::U8(Vec::new()));
        let layout = self.decoder.read_image_to_buffer(&mut buffer).map_err(damaged)?;
        ensure!(buffer.as_buffer(0).as_bytes().len() >= layout.complete_len, "the TIFF is too large");
        let mut picture = match (kind, buffer, layout.planes) {
            (ColorType::RGB(8), DecodingResult::U8(rgb), 1) => {
                RgbImage::from_raw(width, height, rgb).map(Picture::from)
            }
            (_, mut buffer, _) => Samples::new(kind, &mut buffer, &layout)
                .and_then(|samples| samples.to_picture(width, height, palette.as_deref())),
        }
        .with_context(|| format!("the TIFF is of a rare kind ({kind:?}); save it again as RGB"))?;
        picture.orient(orientation.and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms));
        Ok(picture)
    }

    /// Returns the page's palette, if it has one. The decoder refuses such a page, so it is shown a
    /// directory that calls the indices grey.
    fn go_to(&mut self, directory: usize) -> TiffResult<Option<Vec<u16>>> {
        let decoder = &mut self.decoder;
        decoder.seek_to_image(directory)?;
        let photometric = decoder.find_tag_unsigned(Tag::PhotometricInterpretation)?;
        if photometric != Some(PhotometricInterpretation::RGBPalette.to_u16()) {
            return Ok(None);
        }
        let grey = PhotometricInterpretation::BlackIsZero.to_u16() as u8;
        decoder.inner().patch = low_byte_of(decoder, Tag::PhotometricInterpretation)?.map(|at| (at, grey));
        decoder.seek_to_image(directory)?;
        decoder.get_tag_u16_vec(Tag::ColorMap).map(Some)
    }
}

/// Where in the file the low byte of a short tag of the current directory lies.
fn low_byte_of<R: Read + Seek>(decoder: &mut Decoder<R>, tag: Tag) -> io::Result<Option<u64>> {
    const BIG_TIFF: u16 = 43;
    let Some(directory) = decoder.ifd_pointer() else { return Ok(None) };
    decoder.goto_offset(2)?;
    let is_big = decoder.read_short()? == BIG_TIFF;
    decoder.goto_offset_u64(directory.0)?;
    let (entries, first, entry_bytes, value_at) =
        if is_big { (decoder.read_long8()?, 8, 20, 12) } else { (decoder.read_short()?.into(), 2, 12, 8) };
    for entry in (0..entries).map(|index| directory.0 + first + index * entry_bytes) {
        decoder.goto_offset_u64(entry)?;
        if decoder.read_short()? == tag.to_u16() {
            return Ok(Some(entry + value_at + u64::from(decoder.byte_order() == ByteOrder::BigEndian)));
        }
    }
    Ok(None)
}

/// A file with one byte read as another.
struct Patched<R> {
    bytes: R,
    position: u64,
    patch: Option<(u64, u8)>,
}

impl<R: Read> Read for Patched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        if let Some((at, value)) = self.patch
            && (self.position..self.position + length as u64).contains(&at)
        {
            buffer[(at - self.position) as usize] = value;
        }
        self.position += length as u64;
        Ok(length)
    }
}

impl<R: Seek> Seek for Patched<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.bytes.seek(to)?;
        Ok(self.position)
    }
}

/// A decoded page, interleaved or in planes, at any usual depth.
struct Samples<'a> {
    kind: ColorType,
    bytes: &'a [u8],
    row_stride: usize,
    /// If each channel has a plane of its own.
    plane_stride: Option<usize>,
}

impl<'a> Samples<'a> {
    fn new(kind: ColorType, buffer: &'a mut DecodingResult, layout: &BufferLayoutPreference) -> Option<Self> {
        let bytes = match (kind.bit_depth(), buffer) {
            (1 | 2 | 4 | 8, DecodingResult::U8(values)) => &values[..],
            (16, DecodingResult::U16(values)) => bytemuck::cast_slice(values),
            (32, DecodingResult::F32(values)) => bytemuck::cast_slice(values),
            _ => return None,
        };
        let plane_stride = layout.plane_stride.filter(|_| layout.planes > 1).map(usize::from);
        Some(Self { kind, bytes, row_stride: layout.row_stride?.into(), plane_stride })
    }

    fn to_picture(&self, width: u32, height: u32, palette: Option<&[u16]>) -> Option<Picture> {
        let rgb = |pixel: &dyn Fn(u32, u32) -> [u8; 3]| {
            Some(RgbImage::from_fn(width, height, |x, y| pixel(x, y).into()).into())
        };
        match (self.kind, palette) {
            (_, Some(palette))
                if self.kind.bit_depth() <= 16 && palette.len() == 3 << self.kind.bit_depth() =>
            {
                rgb(&|x, y| {
                    let index = self.raw(x, y, 0) as usize;
                    [0, 1, 2].map(|channel| (palette[channel * palette.len() / 3 + index] >> 8) as u8)
                })
            }
            (
                ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. },
                None,
            ) => Some(GrayImage::from_fn(width, height, |x, y| self.pixel::<1>(x, y).into()).into()),
            (ColorType::RGB(_) | ColorType::RGBA(_), None) => rgb(&|x, y| self.pixel(x, y)),
            (ColorType::CMYK(_) | ColorType::CMYKA(_), None) => rgb(&|x, y| {
                let [cyan, magenta, yellow, black] = self.pixel(x, y).map(|ink| u16::from(255 - ink));
                [cyan, magenta, yellow].map(|light| (light * black / 255) as u8)
            }),
            (ColorType::YCbCr(_), None) => {
                rgb(&|x, y| Encoding::JPEG.to_rgb(self.pixel(x, y)).map(|value| (255.0 * value + 0.5) as u8))
            }
            _ => None,
        }
    }

    /// The first `N` channels, at 8 bits.
    fn pixel<const N: usize>(&self, x: u32, y: u32) -> [u8; N] {
        std::array::from_fn(|channel| match (self.kind.bit_depth(), self.raw(x, y, channel)) {
            (8, value) => value as u8,
            (16, value) => ((value + 128) / 257) as u8,
            (32, bits) => (255.0 * f32::from_bits(bits) + 0.5) as u8,
            (depth, value) => (value * 255 / ((1 << depth) - 1)) as u8,
        })
    }

    fn raw(&self, x: u32, y: u32, channel: usize) -> u32 {
        let (plane, index) = match self.plane_stride {
            Some(stride) => (channel * stride, x as usize),
            None => (0, x as usize * usize::from(self.kind.num_samples()) + channel),
        };
        let depth = usize::from(self.kind.bit_depth());
        let from =
            self.bytes.get(plane + y as usize * self.row_stride + index * depth / 8..).unwrap_or_default();
        match (depth, from) {
            (16, &[a, b, ..]) => u16::from_ne_bytes([a, b]).into(),
            (32, &[a, b, c, d, ..]) => u32::from_ne_bytes([a, b, c, d]),
            (..=8, &[byte, ..]) => u32::from(byte << (index * depth % 8)) >> (8 - depth),
            _ => 0,
        }
    }
}
