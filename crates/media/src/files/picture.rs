//! Still pictures, upright as a viewer shows them. The content decides the format, not the name.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use faceswarm_core::{Error, GrayView};
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbImage};

use super::jpeg::Jpeg;
use super::walk;

const MAX_JPEG_BYTES: u64 = 1 << 30;

/// The grey picture to search. It is the same whether or not the colours are loaded too.
pub fn load_gray(path: &Path) -> Result<GrayImage> {
    load(path, true).map(into_gray)
}

/// The picture in colour.
pub fn load_rgb(path: &Path) -> Result<RgbImage> {
    load(path, false).map(DynamicImage::into_rgb8)
}

/// Refuses a picture past the limit on pixels, before any memory is set aside for it.
pub fn check_size(width: usize, height: usize) -> Result<()> {
    if width.saturating_mul(height) > GrayView::MAX_PIXELS {
        bail!(Error::TooLarge { width, height });
    }
    if width == 0 || height == 0 {
        bail!("the picture has no pixels");
    }
    Ok(())
}

/// Luma by the weights that JPEG and webcams use.
pub fn luma([red, green, blue]: [u8; 3]) -> u8 {
    ((77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue) + 128) >> 8) as u8
}

pub fn is_jpeg_name(path: &Path) -> bool {
    walk::has_extension(path, &["jpg", "jpeg", "jpe", "jfif"])
}

fn into_gray(picture: DynamicImage) -> GrayImage {
    if !picture.color().has_color() {
        return picture.into_luma8();
    }
    let rgb = picture.into_rgb8();
    let pixels = rgb.as_chunks().0.iter().copied().map(luma).collect();
    GrayImage::from_raw(rgb.width(), rgb.height(), pixels).expect("one byte for each pixel")
}

fn load(path: &Path, gray_will_do: bool) -> Result<DynamicImage> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    decode(BufReader::new(file), gray_will_do).with_context(|| format!("cannot read {}", path.display()))
}

fn decode(mut bytes: impl BufRead + Seek, gray_will_do: bool) -> Result<DynamicImage> {
    let start = bytes.fill_buf()?;
    if start.is_empty() {
        bail!("the file is empty");
    }
    match image::guess_format(start).ok().filter(ImageFormat::reading_enabled) {
        Some(ImageFormat::Jpeg) => decode_jpeg(bytes, gray_will_do),
        Some(format) => decode_as(format, bytes),
        None => {
            bail!("it is not a JPEG, PNG, WebP, GIF, TIFF, BMP or PNM picture; convert it to one of those")
        }
    }
}

fn decode_jpeg(file: impl Read, gray_will_do: bool) -> Result<DynamicImage> {
    let mut bytes = Vec::new();
    if file.take(MAX_JPEG_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_JPEG_BYTES {
        bail!("the JPEG is past the limit of 1 GiB; scale it down");
    }
    let jpeg = Jpeg::new(&mut bytes)?;
    let (width, height, orientation) = (jpeg.width as u32, jpeg.height as u32, jpeg.orientation());
    let decoded = if !jpeg.has_colour() || (gray_will_do && jpeg.has_luma()) {
        // Fresh zeroed pages cost nothing until they are written.
        let mut pixels = vec![0; jpeg.width * jpeg.height];
        jpeg.read_luma(&mut pixels)?;
        GrayImage::from_raw(width, height, pixels).map(DynamicImage::from)
    } else {
        RgbImage::from_raw(width, height, jpeg.read_rgb()?).map(DynamicImage::from)
    };
    let mut picture = decoded.context("the JPEG is of a rare kind; save it again")?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn decode_as(format: ImageFormat, bytes: impl BufRead + Seek) -> Result<DynamicImage> {
    let damaged = |error| anyhow!("the picture is damaged or of a rare kind ({error})");
    let mut limits = Limits::default();
    limits.max_alloc = Some(8 * GrayView::MAX_PIXELS as u64);
    let mut reader = ImageReader::with_format(bytes, format);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}
