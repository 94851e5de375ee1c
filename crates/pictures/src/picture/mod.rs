//! Still pictures, upright as a viewer shows them. The content decides the format, not the name.

pub mod animation;
pub mod common;
pub mod heif;
pub mod jpeg;
mod libheif;
mod pages;
mod tiff;

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};
use faceswarm_files::output::Outputs;
use faceswarm_files::walk;
use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, ImageFormat, RgbImage};

use crate::pixels::Picture;
pub use pages::Pages;

const JPEG_QUALITY: u8 = 92;

/// The first page of a file. What must miss no face goes through [`Pages`].
pub fn load(path: &Path) -> Result<Picture> {
    Pages::open(path)?.next().expect("a file that opens has a page")
}

/// The luma of the first page.
pub fn load_gray(path: &Path) -> Result<GrayImage> {
    load(path).map(|picture| picture.to_gray())
}

/// The first page in red, green and blue.
pub fn load_rgb(path: &Path) -> Result<RgbImage> {
    load(path).map(Picture::into_rgb)
}

/// Writes a JPEG if the name says so, and otherwise a PNG.
pub fn save(picture: &RgbImage, path: &Path, outputs: &Outputs) -> Result<()> {
    let mut bytes = Cursor::new(Vec::new());
    let encoded = if is_jpeg_name(path) {
        picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))
    } else {
        picture.write_to(&mut bytes, ImageFormat::Png)
    };
    encoded.with_context(|| format!("cannot write {}", path.display()))?;
    outputs.write(path, bytes.get_ref())
}

pub fn is_jpeg_name(path: &Path) -> bool {
    walk::has_extension(path, &["jpg", "jpeg", "jpe", "jfif"])
}
