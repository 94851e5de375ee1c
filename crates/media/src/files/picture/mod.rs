//! Still pictures, upright as a viewer shows them. The content decides the format, not the name.

pub(crate) mod animation;
pub mod common;
pub mod heif;
pub mod jpeg;
mod libheif;
mod pages;
mod tiff;

use std::path::Path;

use anyhow::Result;
use image::{GrayImage, RgbImage};

use super::walk;
pub use crate::pixels::{Picture, luma};
pub use pages::Pages;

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

pub fn is_jpeg_name(path: &Path) -> bool {
    walk::has_extension(path, &["jpg", "jpeg", "jpe", "jfif"])
}
