//! The frames of an animated PNG, WebP or GIF.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, Frames, ImageDecoder, ImageFormat};

use super::common::{check_size, damaged, limits};
use crate::pixels::Picture;

/// Browsers show a frame that asks for no more than the first of these for the second.
const NO_DELAY: Duration = Duration::from_millis(10);
const DEFAULT_DELAY: Duration = Duration::from_millis(100);

/// Each frame, and how long it is shown, once through.
pub struct Animation<'a> {
    frames: Frames<'a>,
    orientation: Orientation,
}

pub(super) fn is_animated(format: ImageFormat, bytes: impl BufRead + Seek) -> bool {
    // Only a GIF does not say so in its header.
    Animation::new(format, bytes)
        .ok()
        .flatten()
        .is_some_and(|mut animation| format != ImageFormat::Gif || animation.frames.nth(1).is_some())
}

impl<'a> Animation<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        let mut bytes = BufReader::new(File::open(path)?);
        let format = image::guess_format(bytes.fill_buf()?)?;
        Self::new(format, bytes)?.context("it is not animated")
    }

    fn new(format: ImageFormat, bytes: impl BufRead + Seek + 'a) -> Result<Option<Self>> {
        let (orientation, frames) = match format {
            ImageFormat::Png => {
                let mut png = PngDecoder::with_limits(bytes, limits())?;
                if !png.is_apng()? {
                    return Ok(None);
                }
                (prepare(&mut png)?, png.apng()?.into_frames())
            }
            ImageFormat::WebP => {
                let mut webp = WebPDecoder::new(bytes)?;
                if !webp.has_animation() {
                    return Ok(None);
                }
                (prepare(&mut webp)?, webp.into_frames())
            }
            ImageFormat::Gif => {
                let mut gif = GifDecoder::new(bytes)?;
                (prepare(&mut gif)?, gif.into_frames())
            }
            _ => return Ok(None),
        };
        Ok(Some(Self { frames, orientation }))
    }
}

fn prepare(decoder: &mut impl ImageDecoder) -> Result<Orientation> {
    check_size(decoder)?;
    decoder.set_limits(limits())?;
    Ok(decoder.orientation()?)
}

impl Iterator for Animation<'_> {
    type Item = Result<(Picture, Duration)>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.frames.next()?.map_err(damaged).map(|frame| {
            let delay = Duration::from(frame.delay());
            let mut picture = Picture::from(DynamicImage::from(frame.into_buffer()));
            picture.orient(self.orientation);
            (picture, if delay > NO_DELAY { delay } else { DEFAULT_DELAY })
        }))
    }
}
