//! Writing a TIFF, with every page.

use std::io::Cursor;

use anyhow::{Result, bail};
use image::DynamicImage;
use tiff::encoder::colortype::{ColorType, Gray8, Gray16, RGB8, RGB16, RGBA8, RGBA16};
use tiff::encoder::{Compression, TiffEncoder, TiffValue};
use tiff::tags::Tag;

type Encoder<'a> = TiffEncoder<Cursor<&'a mut Vec<u8>>>;

const XMP: Tag = Tag::Unknown(700);

/// The profile and the XMP are the first page's.
pub(super) fn encode(pages: &[DynamicImage], profile: Option<&[u8]>, xmp: Option<String>) -> Result<Vec<u8>> {
    let mut tags = vec![(Tag::IccProfile, profile), (XMP, xmp.as_deref().map(str::as_bytes))];
    let mut bytes = Vec::new();
    let encoder = &mut TiffEncoder::new(Cursor::new(&mut bytes))?.with_compression(Compression::Lzw);
    for page in pages {
        let (size, tags) = ([page.width(), page.height()], std::mem::take(&mut tags));
        match page {
            DynamicImage::ImageLuma8(samples) => add::<Gray8>(encoder, size, &tags, samples),
            DynamicImage::ImageLuma16(samples) => add::<Gray16>(encoder, size, &tags, samples),
            DynamicImage::ImageRgb8(samples) => add::<RGB8>(encoder, size, &tags, samples),
            DynamicImage::ImageRgb16(samples) => add::<RGB16>(encoder, size, &tags, samples),
            DynamicImage::ImageRgba8(samples) => add::<RGBA8>(encoder, size, &tags, samples),
            DynamicImage::ImageRgba16(samples) => add::<RGBA16>(encoder, size, &tags, samples),
            other => bail!("a TIFF cannot hold {:?}", other.color()),
        }?;
    }
    Ok(bytes)
}

fn add<C: ColorType>(
    encoder: &mut Encoder<'_>,
    [width, height]: [u32; 2],
    tags: &[(Tag, Option<&[u8]>)],
    samples: &[C::Inner],
) -> Result<()>
where
    [C::Inner]: TiffValue,
{
    const UNASSOCIATED_ALPHA: u16 = 2;
    let mut page = encoder.new_image::<C>(width, height)?;
    for (tag, bytes) in tags.iter().filter_map(|&(tag, bytes)| Some((tag, bytes?))) {
        page.encoder().write_tag::<&[u8]>(tag, bytes)?;
    }
    if C::BITS_PER_SAMPLE.len() == 4 {
        page.encoder().write_tag(Tag::ExtraSamples, UNASSOCIATED_ALPHA)?;
    }
    Ok(page.write_data(samples)?)
}
