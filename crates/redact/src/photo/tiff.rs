//! Writing a TIFF, with every page.

use std::io::Cursor;

use anyhow::{Result, bail};
use image::DynamicImage;
use tiff::encoder::colortype::{ColorType, Gray8, Gray16, RGB8, RGB16, RGBA8, RGBA16};
use tiff::encoder::{Compression, TiffEncoder, TiffValue};
use tiff::tags::Tag;

type Encoder<'a> = TiffEncoder<Cursor<&'a mut Vec<u8>>>;

/// The profile is the first page's.
pub(super) fn encode(pages: &[DynamicImage], mut profile: Option<&[u8]>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoder = &mut TiffEncoder::new(Cursor::new(&mut bytes))?.with_compression(Compression::Lzw);
    for page in pages {
        let (size, profile) = ([page.width(), page.height()], profile.take());
        match page {
            DynamicImage::ImageLuma8(samples) => add::<Gray8>(encoder, size, profile, samples),
            DynamicImage::ImageLuma16(samples) => add::<Gray16>(encoder, size, profile, samples),
            DynamicImage::ImageRgb8(samples) => add::<RGB8>(encoder, size, profile, samples),
            DynamicImage::ImageRgb16(samples) => add::<RGB16>(encoder, size, profile, samples),
            DynamicImage::ImageRgba8(samples) => add::<RGBA8>(encoder, size, profile, samples),
            DynamicImage::ImageRgba16(samples) => add::<RGBA16>(encoder, size, profile, samples),
            other => bail!("a TIFF cannot hold {:?}", other.color()),
        }?;
    }
    Ok(bytes)
}

fn add<C: ColorType>(
    encoder: &mut Encoder<'_>,
    [width, height]: [u32; 2],
    profile: Option<&[u8]>,
    samples: &[C::Inner],
) -> Result<()>
where
    [C::Inner]: TiffValue,
{
    const UNASSOCIATED_ALPHA: u16 = 2;
    let mut page = encoder.new_image::<C>(width, height)?;
    if let Some(profile) = profile {
        page.encoder().write_tag::<&[u8]>(Tag::IccProfile, profile)?;
    }
    if C::BITS_PER_SAMPLE.len() == 4 {
        page.encoder().write_tag(Tag::ExtraSamples, UNASSOCIATED_ALPHA)?;
    }
    Ok(page.write_data(samples)?)
}
