//! Files that appear whole or not at all.

use std::fs;
use std::io::{self, Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, RgbImage};

use super::draft::Draft;
use super::guard::Outputs;
use super::place;
use crate::files::walk;

const JPEG_QUALITY: u8 = 92;

impl Outputs {
    /// If this fails, `path` is as it was and nothing is left beside it.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check(path)?;
        let written = if place::is_device(path) { fs::write(path, bytes) } else { replace(path, bytes) };
        written.map_err(|error| anyhow!("cannot write {}: {error}", path.display()))
    }

    /// Writes a JPEG if the name says so, and otherwise a PNG.
    pub fn write_picture(&self, path: &Path, picture: &RgbImage) -> Result<()> {
        let mut bytes = Cursor::new(Vec::new());
        let encoded = if walk::has_extension(path, &["jpg", "jpeg", "jpe", "jfif"]) {
            picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))
        } else {
            picture.write_to(&mut bytes, ImageFormat::Png)
        };
        encoded.with_context(|| format!("cannot write {}", path.display()))?;
        self.write(path, bytes.get_ref())
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = Draft::beside(path)?;
    draft.file.write_all(bytes)?;
    draft.put_in_place()
}
