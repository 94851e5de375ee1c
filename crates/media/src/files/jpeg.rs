//! JPEG decoded to its own planes, so that the search gets luma with no trip through RGB.

use anyhow::{Context, Result, anyhow};
use image::metadata::Orientation;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::picture::check_size;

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
            .set_max_height(usize::MAX)
            .jpeg_set_out_colorspace(ColorSpace::Luma);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes[..]), options);
        decoder.decode_headers().map_err(plain)?;
        let (width, height) = decoder.dimensions().context("the JPEG has no size")?;
        check_size(width, height)?;
        decoder.set_options(options.set_strict_mode(true));
        Ok(Self { decoder, width, height })
    }

    /// False for CMYK and RGB files, which have no luma plane.
    pub fn has_luma(&self) -> bool {
        matches!(self.decoder.input_colorspace(), Some(ColorSpace::YCbCr | ColorSpace::Luma))
    }

    pub fn has_colour(&self) -> bool {
        self.decoder.input_colorspace() != Some(ColorSpace::Luma)
    }

    pub fn orientation(&self) -> Orientation {
        self.decoder
            .exif()
            .and_then(|exif| Orientation::from_exif_chunk(exif))
            .unwrap_or(Orientation::NoTransforms)
    }

    /// Decodes luma alone, which skips most of the work on colour.
    pub fn read_luma(mut self, luma: &mut Vec<u8>) -> Result<()> {
        luma.resize(self.width * self.height, 0);
        self.decoder.decode_into(luma).map_err(plain)
    }

    pub fn read_rgb(mut self) -> Result<Vec<u8>> {
        self.decoder.set_options(self.decoder.options().jpeg_set_out_colorspace(ColorSpace::RGB));
        self.decoder.decode().map_err(plain)
    }

    /// Decodes luma, and Cb then Cr into `chroma`. Returns by how many bits the chroma planes are
    /// narrower and shorter, or `None`, with luma alone decoded, if there are none of a usual shape.
    pub fn read_planes(mut self, luma: &mut Vec<u8>, chroma: &mut Vec<u8>) -> Result<Option<[u8; 2]>> {
        let (width, height) = (self.width, self.height);
        let shape = self.decoder.raw_output().layout().and_then(|[y, cb, cr, _]| {
            let fits = |[across, down]: &[u8; 2]| {
                let size = (width.div_ceil(1 << across), height.div_ceil(1 << down));
                (y.width, y.height) == (width, height)
                    && [cb, cr].iter().all(|plane| (plane.width, plane.height) == size)
            };
            [[1, 0], [1, 1], [0, 0], [0, 1]].into_iter().find(fits).map(|shift| (shift, cb.width, cb.height))
        });
        let Some((shift, chroma_width, chroma_height)) = shape else {
            return self.read_luma(luma).map(|()| None);
        };
        luma.resize(width * height, 0);
        chroma.resize(2 * chroma_width * chroma_height, 0);
        let (cb, cr) = chroma.split_at_mut(chroma_width * chroma_height);
        let mut session = self.decoder.raw_output();
        session.set_input_complete();
        session
            .decode_into_planes_strided(&mut [luma, cb, cr], &[width, chroma_width, chroma_width])
            .map_err(plain)?;
        Ok(Some(shift))
    }
}

fn plain(error: DecodeErrors) -> anyhow::Error {
    anyhow!("the JPEG is damaged or cut short ({})", error.to_string().trim().trim_matches('"'))
}

/// The JPEG at the start of a driver's buffer, which is far larger than it.
#[cfg(feature = "camera")]
pub fn without_padding(bytes: &[u8]) -> &[u8] {
    let up_to_zeros =
        || bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| bytes.len().min(last + 3));
    &bytes[..marked_length(bytes).unwrap_or_else(up_to_zeros)]
}

/// The length up to and including the end marker, if there is one.
#[cfg(feature = "camera")]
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

    /// Luma by both routes, which must agree.
    fn luma(bytes: &[u8]) -> Result<Vec<u8>> {
        let (mut alone, mut with_colour) = (Vec::new(), Vec::new());
        let first = Jpeg::new(&mut bytes.to_vec())?.read_luma(&mut alone);
        let second = Jpeg::new(&mut bytes.to_vec())?.read_planes(&mut with_colour, &mut Vec::new());
        assert_eq!(first.is_ok(), second.is_ok(), "{first:?} {second:?}");
        first.map(|()| assert_eq!(alone, with_colour)).map(|()| alone)
    }

    #[test]
    fn a_missing_end_marker_or_trailing_bytes_do_no_harm() {
        let bytes = sample();
        let whole = luma(&bytes).unwrap();
        assert_eq!(luma(&bytes[..bytes.len() - 2]).unwrap(), whole);
        assert_eq!(luma(&[&bytes[..], b"\xff\xd8 a second picture"].concat()).unwrap(), whole);
    }

    #[test]
    fn a_cut_is_an_error_and_not_a_grey_picture() {
        let bytes = sample();
        assert!(luma(&bytes[..bytes.len() * 2 / 3]).is_err());
        assert!(luma(&[&bytes[..bytes.len() / 2], &bytes[bytes.len() * 3 / 4..]].concat()).is_err());
    }
}
