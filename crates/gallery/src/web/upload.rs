//! A photo that the page sends. It is searched in memory, and kept nowhere.

use std::io::Cursor;

use anyhow::{Context, Result};
use axum::body::{self, HttpBody};
use axum::extract::Request;
use faceswarm_media::files::picture::Picture;
use image::{DynamicImage, ImageDecoder, ImageReader};

pub(super) const MAX_PHOTO_BYTES: usize = 32_000_000;

/// `None` past the limit, which a request that states its length is told before any of it is read.
pub(super) async fn receive(request: Request) -> Option<Vec<u8>> {
    let body = request.into_body();
    if body.size_hint().lower() > MAX_PHOTO_BYTES as u64 {
        return None;
    }
    body::to_bytes(body, MAX_PHOTO_BYTES).await.ok().map(Vec::from)
}

/// Upright, as a viewer shows it.
pub(super) fn decode(bytes: Vec<u8>) -> Result<Picture> {
    let decode = || {
        let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
        image::Limits::default().reserve(decoder.total_bytes())?;
        let orientation = decoder.orientation()?;
        let mut photo = DynamicImage::from_decoder(decoder)?;
        photo.apply_orientation(orientation);
        let (width, height) = (photo.width() as usize, photo.height() as usize);
        faceswarm_core::GrayView::new(photo.as_bytes(), width, height, width)?;
        anyhow::Ok(photo.into())
    };
    decode().context("That file cannot be read as a photo")
}
