//! JPEG decoded to its own planes, with no trip through RGB.

use anyhow::{Context, Result, anyhow};
use image::metadata::Orientation;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, PlaneInfo};

use crate::pixels::{Encoding, Layout, Picture, check_picture_size};

/// A JPEG whose headers have been read.
pub struct Jpeg<'a> {
    decoder: JpegDecoder<ZCursor<&'a [u8]>>,
    pub width: usize,
    pub height: usize,
}

impl<'a> Jpeg<'a> {
    /// Forgives the small faults that cameras make: stray bytes between headers, no Huffman tables,
    /// no end marker. Missing picture data is an error, where a lenient decoder would paint grey.
    pub fn new(bytes: &'a mut Vec<u8>) -> Result<Self> {
        bytes.extend([0xff, 0xd9]);
        let options = DecoderOptions::default()
            .set_strict_mode(false)
            .set_max_width(usize::MAX)
            .set_max_height(usize::MAX);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes[..]), options);
        decoder.decode_headers().map_err(plain)?;
        let (width, height) = decoder.dimensions().context("the JPEG has no size")?;
        check_picture_size(width, height)?;
        decoder.set_options(options.set_strict_mode(true));
        Ok(Self { decoder, width, height })
    }

    pub fn decode_upright(self) -> Result<Picture> {
        let orientation = self.decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
        let mut picture = Picture::default();
        self.decode_into(&mut picture)?;
        picture.orient(orientation.unwrap_or(Orientation::NoTransforms));
        Ok(picture)
    }

    /// As it is stored, into the buffers that `picture` already has.
    pub fn decode_into(mut self, picture: &mut Picture) -> Result<()> {
        let stored = self.decoder.input_colorspace();
        let session = self.decoder.raw_output();
        let planes = session.layout().filter(|_| session.num_components() == Some(3));
        drop(session);
        let (output, layout) = match (stored, planes) {
            (Some(ColorSpace::YCbCr), Some([y, cb, cr, _])) => {
                return self.decode_ycbcr([y, cb, cr], picture);
            }
            (Some(ColorSpace::Luma), _) => (ColorSpace::Luma, Layout::Gray),
            _ => (ColorSpace::RGB, Layout::Rgb),
        };
        self.decoder.set_options(self.decoder.options().jpeg_set_out_colorspace(output));
        let [gray, rgb] = picture.reshape(self.width, self.height, layout, Encoding::JPEG);
        self.decoder.decode_into(if layout == Layout::Gray { gray } else { rgb }).map_err(plain)
    }

    /// The decoder's own route to luma alone misreads any JPEG sampled 1x2, so it is never used.
    fn decode_ycbcr(mut self, stored: [PlaneInfo; 3], picture: &mut Picture) -> Result<()> {
        let (width, height) = (self.width, self.height);
        let sizes = stored.map(|plane| (plane.width, plane.height));
        let usual = [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().find(|&shift| {
            sizes == [[0, 0], shift, shift].map(|shift| Layout::chroma_size(shift, width, height))
        });
        let layout = Layout::Planar { shift: usual.unwrap_or([0, 0]) };
        let [luma, chroma] = picture.reshape(width, height, layout, Encoding::JPEG);
        let (cb, cr) = chroma.split_at_mut(chroma.len() / 2);
        let mut planes = [luma, cb, cr];
        let mut session = self.decoder.raw_output();
        session.set_input_complete();
        session.decode_into_planes_strided(&mut planes, &sizes.map(|(width, _)| width)).map_err(plain)?;
        if usual.is_none() {
            let most = stored.iter().fold([1, 1], |[across, down], plane| {
                [plane.horizontal_sampling_factor.max(across), plane.vertical_sampling_factor.max(down)]
            });
            planes.into_iter().zip(stored).for_each(|(plane, stored)| enlarge(plane, stored, most, width));
        }
        Ok(())
    }
}

/// Stretches the small plane at the start of `plane` to fill it. `most` are the sampling factors of a
/// full plane. Going backwards, nothing is overwritten before it is read.
fn enlarge(plane: &mut [u8], stored: PlaneInfo, most: [usize; 2], width: usize) {
    for y in (0..plane.len() / width).rev() {
        let from_row = y * stored.vertical_sampling_factor / most[1] * stored.width;
        for x in (0..width).rev() {
            plane[y * width + x] = plane[from_row + x * stored.horizontal_sampling_factor / most[0]];
        }
    }
}

fn plain(error: DecodeErrors) -> anyhow::Error {
    let words = error.to_string();
    match words.trim().trim_matches('"') {
        words if words.contains("not a power of two") => {
            anyhow!("the JPEG has a rare sampling, 3 to 1; save it again")
        }
        words => anyhow!("the JPEG is damaged or cut short ({words})"),
    }
}

/// The JPEG at the start of a driver's buffer, which is far larger than it.
pub fn without_padding(bytes: &[u8]) -> &[u8] {
    let up_to_zeros =
        || bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| bytes.len().min(last + 3));
    &bytes[..marked_length(bytes).unwrap_or_else(up_to_zeros)]
}

/// The length up to and including the end marker, if there is one.
fn marked_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    loop {
        at += memchr::memchr(0xff, bytes.get(at..)?)?;
        at += match bytes[at + 1..] {
            [0xd9, ..] => return Some(at + 2),
            [0xff, ..] => 1,
            // A segment, which may hold a thumbnail with an end marker of its own.
            [0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => 2,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Vec<u8> {
        let picture = image::RgbImage::from_fn(97, 65, |x, y| image::Rgb([(x * y) as u8, x as u8, y as u8]));
        let mut bytes = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut bytes, image::ImageFormat::Jpeg).unwrap();
        bytes.into_inner()
    }

    fn decoded(bytes: &[u8]) -> Result<image::RgbImage> {
        Jpeg::new(&mut bytes.to_vec())?.decode_upright().map(Picture::into_rgb)
    }

    #[test]
    fn a_missing_end_marker_or_trailing_bytes_do_no_harm() {
        let bytes = sample();
        let whole = decoded(&bytes).unwrap();
        assert_eq!(decoded(&bytes[..bytes.len() - 2]).unwrap(), whole);
        assert_eq!(decoded(&[&bytes[..], b"\xff\xd8 a second picture"].concat()).unwrap(), whole);
    }

    #[test]
    fn a_cut_is_an_error_and_not_a_grey_picture() {
        let bytes = sample();
        assert!(decoded(&bytes[..bytes.len() * 2 / 3]).is_err());
        assert!(decoded(&[&bytes[..bytes.len() / 2], &bytes[bytes.len() * 3 / 4..]].concat()).is_err());
    }
}
