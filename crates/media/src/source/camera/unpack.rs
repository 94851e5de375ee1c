//! From a driver's buffer to a frame. Luma is copied out as it stands, with no trip through RGB.

use anyhow::{Result, bail, ensure};
use nokhwa::utils::{CameraFormat, FrameFormat};

use crate::files::{jpeg, picture};
use crate::source::colour::Range;
use crate::source::frame::{Frame, Layout};

/// `stride` is the bytes from row to row, where the system tells it.
pub(super) fn unpack(
    bytes: &[u8],
    format: CameraFormat,
    stride: Option<usize>,
    keep_colour: bool,
    frame: &mut Frame,
) -> Result<()> {
    let (width, height) = (format.width() as usize, format.height() as usize);
    picture::check_size(width, height)?;
    let rows = |row_bytes, count| rows(bytes, row_bytes, count, stride);
    frame.colour.clear();
    match format.format() {
        FrameFormat::MJPEG => {
            frame.reshape(width, height, Layout::Jpeg);
            frame.colour.extend_from_slice(jpeg::without_padding(bytes));
        }
        FrameFormat::YUYV => {
            frame.reshape(
                width,
                height,
                if keep_colour { Layout::Yuyv } else { Layout::Gray(Range::Limited) },
            );
            for (row, luma) in rows(2 * width, height)?.zip(frame.luma.chunks_exact_mut(width)) {
                luma.iter_mut()
                    .zip(row.as_chunks().0)
                    .for_each(|(y, &pixel)| *y = u16::from_le_bytes(pixel) as u8);
                if keep_colour {
                    frame.colour.extend_from_slice(row);
                }
            }
        }
        FrameFormat::NV12 => {
            frame.reshape(
                width,
                height,
                if keep_colour { Layout::Nv12 } else { Layout::Gray(Range::Limited) },
            );
            let mut rows = rows(width, height + height.div_ceil(2))?;
            frame
                .luma
                .chunks_exact_mut(width)
                .zip(&mut rows)
                .for_each(|(luma, row)| luma.copy_from_slice(row));
            rows.filter(|_| keep_colour).for_each(|row| frame.colour.extend_from_slice(row));
        }
        order @ (FrameFormat::RAWRGB | FrameFormat::RAWBGR) => {
            frame.reshape(width, height, Layout::Rgb);
            rows(3 * width, height)?.for_each(|row| frame.colour.extend_from_slice(row));
            for (pixel, y) in frame.colour.as_chunks_mut().0.iter_mut().zip(&mut frame.luma) {
                if order == FrameFormat::RAWBGR {
                    pixel.reverse();
                }
                *y = picture::luma(*pixel);
            }
        }
        other => bail!("{other} frames are not read"),
    }
    Ok(())
}

/// Refuses a buffer whose rows cannot be placed for certain: a guess would scramble the picture.
fn rows(
    bytes: &[u8],
    row_bytes: usize,
    count: usize,
    stride: Option<usize>,
) -> Result<impl Iterator<Item = &[u8]>> {
    let fits = match stride {
        Some(stride) => stride >= row_bytes && bytes.len() >= stride * (count - 1) + row_bytes,
        None => bytes.len() == row_bytes * count,
    };
    ensure!(fits, "a frame of {} bytes does not hold {count} rows of {row_bytes}", bytes.len());
    Ok(bytes.chunks(stride.unwrap_or(row_bytes)).take(count).map(move |row| &row[..row_bytes]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::modes::FORMATS;
    use super::*;

    fn unpacked(bytes: &[u8], format: FrameFormat, stride: Option<usize>) -> Result<Frame> {
        let mut frame = Frame::default();
        unpack(bytes, CameraFormat::new_from(2, 2, format, 30), stride, true, &mut frame)?;
        Ok(frame)
    }

    #[test]
    fn padded_rows_are_read_by_their_stride_or_refused() {
        let padded = b"aUbV..cUdV..";
        assert_eq!(unpacked(padded, FrameFormat::YUYV, Some(6)).unwrap().luma, b"abcd");
        assert!(unpacked(padded, FrameFormat::YUYV, None).is_err());
        assert_eq!(unpacked(b"ab.cd.UV.spare", FrameFormat::NV12, Some(3)).unwrap().colour, b"UV");
    }

    #[test]
    fn red_is_red_in_every_format() {
        for (format, bytes) in [
            (FrameFormat::YUYV, [81, 90, 81, 240].repeat(2)),
            (FrameFormat::NV12, vec![81, 81, 81, 81, 90, 240]),
            (FrameFormat::RAWRGB, [255, 0, 0].repeat(4)),
            (FrameFormat::RAWBGR, [0, 0, 255].repeat(4)),
        ] {
            let picture = unpacked(&bytes, format, None).unwrap().to_rgb();
            assert!(
                picture.pixels().all(|pixel| matches!(pixel.0, [253..=255, 0..3, 0..3])),
                "{format}: {picture:?}"
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

        #[test]
        fn any_buffer_gives_a_whole_frame_or_an_error(
            bytes in prop::collection::vec(any::<u8>(), 0..200),
            (width, height, format) in (0..7u32, 0..7u32, 0..FORMATS.len()),
            stride in prop::option::of(0..24usize),
        ) {
            let (mut frame, format) = (Frame::default(), CameraFormat::new_from(width, height, FORMATS[format].1, 30));
            if unpack(&bytes, format, stride, true, &mut frame).and_then(|()| frame.develop(true)).is_ok() {
                prop_assert_eq!(frame.to_rgb().dimensions(), (width, height));
            }
        }
    }
}
