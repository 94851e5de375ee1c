//! The pictures in one file, and which decoder reads them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read, Seek};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::ImageFormat;

use super::heif::{self, Heif};
use super::jpeg::Jpeg;
use super::tiff::Tiff;
use super::{animation, common};
use crate::pixels::Picture;

/// For what is held in memory whole: JPEG, HEIC, AVIF and anything from a pipe.
const MAX_HELD_BYTES: u64 = 1 << 30;

/// Every page of a TIFF, every picture of a HEIC or AVIF, or the one picture of any other file. Each is
/// decoded when its turn comes, and one that is damaged does not end the rest.
pub struct Pages {
    name: String,
    count: usize,
    left: Range<usize>,
    is_animated: bool,
    decode: Box<dyn FnMut(usize) -> Result<Picture> + Send>,
}

impl Pages {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
        let opened = match file.metadata() {
            Ok(about) if about.is_file() => Self::new(BufReader::new(file), about.len(), &name),
            _ => Self::from_pipe(file, &name),
        };
        opened.with_context(|| format!("cannot read {name}"))
    }

    pub fn from_stdin() -> Result<Self> {
        ensure!(!io::stdin().is_terminal(), "`-` reads a picture from standard input; pipe one in");
        Self::from_pipe(io::stdin(), "standard input").context("cannot read standard input")
    }

    /// `name` is for messages.
    pub fn from_bytes(bytes: Vec<u8>, name: &str) -> Result<Self> {
        let length = bytes.len() as u64;
        Self::new(Cursor::new(bytes), length, name)
    }

    /// Whether the one picture is only the first frame of an animation.
    pub fn is_animated(&self) -> bool {
        self.is_animated
    }

    fn from_pipe(pipe: impl Read, name: &str) -> Result<Self> {
        Self::from_bytes(read_whole(pipe, 0)?, name)
    }

    fn new(mut bytes: impl BufRead + Seek + Send + 'static, length: u64, name: &str) -> Result<Self> {
        let start = bytes.fill_buf()?;
        ensure!(!start.is_empty(), "the file is empty");
        if heif::is_heif(start) {
            let is_animated = heif::is_sequence(start);
            let heif = Heif::new(read_whole(bytes, length)?)?;
            let count = heif.count();
            let decode = move |index| heif.decode(index, false).map(Picture::from);
            return Ok(Self { is_animated, ..Self::of(name, count, decode) });
        }
        let big_tiff =
            (start.starts_with(b"II+\0") || start.starts_with(b"MM\0+")).then_some(ImageFormat::Tiff);
        Ok(match image::guess_format(start).ok().filter(ImageFormat::reading_enabled).or(big_tiff) {
            Some(ImageFormat::Jpeg) => {
                Self::of(name, 1, move |_| Jpeg::new(&mut read_whole(&mut bytes, length)?)?.decode_upright())
            }
            Some(ImageFormat::Tiff) => {
                let mut tiff = Tiff::new(bytes)?;
                Self::of(name, tiff.count(), move |index| tiff.decode(index))
            }
            Some(format) => {
                let is_animated = animation::is_animated(format, &mut bytes);
                bytes.rewind()?;
                Self { is_animated, ..Self::of(name, 1, move |_| common::decode(format, &mut bytes)) }
            }
            None => bail!(
                "it is not a JPEG, PNG, HEIC, AVIF, WebP, GIF, TIFF, BMP or PNM picture; convert it to one of those"
            ),
        })
    }

    fn of(name: &str, count: usize, decode: impl FnMut(usize) -> Result<Picture> + Send + 'static) -> Self {
        Self { name: name.into(), count, left: 0..count, is_animated: false, decode: Box::new(decode) }
    }
}

impl Iterator for Pages {
    type Item = Result<Picture>;

    fn next(&mut self) -> Option<Self::Item> {
        let index = self.left.next()?;
        Some((self.decode)(index).with_context(|| match self.count {
            1 => format!("cannot read {}", self.name),
            _ => format!("cannot read page {} of {}", index + 1, self.name),
        }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl ExactSizeIterator for Pages {}

/// `length` is what the file is known to hold at least.
fn read_whole(file: impl Read, length: u64) -> Result<Vec<u8>> {
    let check = |length| {
        ensure!(length <= MAX_HELD_BYTES, "the file is past the limit of 1 GiB; scale the picture down");
        Ok(())
    };
    check(length)?;
    // With room for the end marker that a JPEG is given.
    let mut bytes = Vec::with_capacity(length as usize + 2);
    check(file.take(MAX_HELD_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jpeg_past_the_limit_is_refused_by_its_length_alone() {
        let mut pages = Pages::new(Cursor::new(b"\xff\xd8\xff"), MAX_HELD_BYTES + 1, "a.jpg").unwrap();
        assert!(format!("{:#}", pages.next().unwrap().unwrap_err()).contains("limit of 1 GiB"));
    }
}
