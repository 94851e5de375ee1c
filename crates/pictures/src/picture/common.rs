//! The formats that the `image` crate reads as they are: PNG, WebP, GIF, BMP and PNM.

use std::fmt::Display;
use std::io::{BufRead, Seek};

use anyhow::{Result, anyhow};
use faceswarm_core::GrayView;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use crate::pixels::{Picture, check_picture_size};

/// Enough for the largest picture at four channels of 16 bits.
pub(super) const MAX_DECODED_BYTES: u64 = 8 * GrayView::MAX_PIXELS as u64;

pub(super) fn decode(format: ImageFormat, bytes: impl BufRead + Seek) -> Result<Picture> {
    let mut reader = ImageReader::with_format(bytes, format);
    reader.limits(limits());
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    check_size(&decoder)?;
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut picture = Picture::from(DynamicImage::from_decoder(decoder).map_err(damaged)?);
    picture.orient(orientation);
    Ok(picture)
}

pub fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    limits
}

pub(super) fn check_size(decoder: &impl ImageDecoder) -> Result<()> {
    let (width, height) = decoder.dimensions();
    check_picture_size(width as usize, height as usize)
}

pub(super) fn damaged(error: impl Display) -> anyhow::Error {
    anyhow!("the picture is damaged or of a rare kind ({error})")
}
