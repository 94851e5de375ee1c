//! Writing a JPEG as its source was written. With the same tables and the same blocks, the pixels that
//! were not painted come out almost as they went in.

use anyhow::{Context, Result};
use image::DynamicImage;
use image::metadata::Orientation;
use img_parts::jpeg::markers;
use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, QuantizationTableType, SamplingFactor};

use super::metadata::Metadata;

/// Where the source was no JPEG.
const QUALITY: u8 = 92;

/// `page` is upright, and is stored as `orientation` says.
pub(super) fn encode(
    page: &DynamicImage,
    orientation: Orientation,
    profile: Option<&[u8]>,
    source: &Metadata,
) -> Result<Vec<u8>> {
    let (mut stored, mut bytes) = (page.clone(), Vec::new());
    stored.apply_orientation(match orientation {
        Orientation::Rotate90 => Orientation::Rotate270,
        Orientation::Rotate270 => Orientation::Rotate90,
        its_own_inverse => its_own_inverse,
    });
    let mut encoder = Encoder::new(&mut bytes, QUALITY);
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    if let Some((sampling, [luma, chroma])) = coding(source) {
        encoder.set_sampling_factor(sampling);
        encoder.set_quantization_tables(luma, chroma);
    }
    if orientation != Orientation::NoTransforms {
        // A directory whose one entry is the orientation.
        let entry = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
        encoder.add_exif_metadata(&[&entry[..], &[orientation.to_exif()], &[0; 6]].concat())?;
    }
    if let Some(xmp) = source.xmp() {
        encoder.add_app_segment(1, format!("http://ns.adobe.com/xap/1.0/\0{xmp}").into())?;
    }
    profile.map(|profile| encoder.add_icc_profile(profile)).transpose()?;
    let side = |pixels: u32| u16::try_from(pixels).context("it is too large for a JPEG");
    let colours = if stored.color().has_color() { ColorType::Rgb } else { ColorType::Luma };
    encoder.encode(stored.as_bytes(), side(stored.width())?, side(stored.height())?, colours)?;
    Ok(bytes)
}

/// The source's sampling, and its tables for luma and chroma.
fn coding(source: &Metadata) -> Option<(SamplingFactor, [QuantizationTableType; 2])> {
    let header = source.coding.iter().find(|segment| segment.marker() != markers::DQT)?.contents();
    // Each component is an id, its sampling factors and the number of its table.
    let (luma, chroma) = match header.get(6..)?.as_chunks::<3>().0 {
        [gray] => (gray, gray),
        [luma, chroma, _] => (luma, chroma),
        _ => return None,
    };
    let relative = |shift: u8| (luma[1] >> shift & 15).checked_div(chroma[1] >> shift & 15);
    let sampling = SamplingFactor::from_factors(relative(4)?, relative(0)?)?;
    Some((sampling, [table(source, luma[2])?, table(source, chroma[2])?]))
}

fn table(source: &Metadata, number: u8) -> Option<QuantizationTableType> {
    let segments = source.coding.iter().filter(|segment| segment.marker() == markers::DQT);
    // A table of 16-bit steps has a first byte of 16 or more, and ends the search of its segment.
    let mut tables = segments
        .flat_map(|segment| segment.contents().as_chunks::<65>().0.iter().take_while(|table| table[0] < 16));
    let steps = &tables.find(|table| table[0] == number)?[1..];
    let mut zigzag: [usize; 64] = std::array::from_fn(|place| place);
    zigzag.sort_by_key(|place| {
        let (row, column) = (place / 8, place % 8);
        (row + column, if (row + column) % 2 == 1 { row } else { column })
    });
    let mut by_rows = Box::new([0; 64]);
    zigzag.into_iter().zip(steps).for_each(|(place, &step)| by_rows[place] = step.into());
    Some(QuantizationTableType::Custom(by_rows))
}
