//! Writing a lossless WebP. The `image` crate's wrapper of this encoder takes no XMP.

use anyhow::{Result, bail};
use image::DynamicImage;
use image_webp::{ColorType, WebPEncoder};

pub(super) fn encode(page: &DynamicImage, profile: Option<&[u8]>, xmp: Option<String>) -> Result<Vec<u8>> {
    let colours = match page {
        DynamicImage::ImageLuma8(_) => ColorType::L8,
        DynamicImage::ImageLumaA8(_) => ColorType::La8,
        DynamicImage::ImageRgb8(_) => ColorType::Rgb8,
        DynamicImage::ImageRgba8(_) => ColorType::Rgba8,
        other => bail!("a WebP cannot hold {:?}", other.color()),
    };
    let mut bytes = Vec::new();
    let mut encoder = WebPEncoder::new(&mut bytes);
    encoder.set_icc_profile(profile.unwrap_or_default().into());
    encoder.set_xmp_metadata(xmp.unwrap_or_default().into());
    encoder.encode(page.as_bytes(), page.width(), page.height(), colours)?;
    Ok(bytes)
}
