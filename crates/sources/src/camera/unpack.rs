//! From a driver's buffer to a frame. Pixels are copied out as they stand, with no trip through RGB.

use anyhow::{Context, Result, bail};
use faceswarm_pictures::picture::jpeg;
use faceswarm_pictures::pixels::{Encoding, Layout, Matrix, Range, check_picture_size};
use nokhwa::utils::{CameraFormat, FrameFormat};

use super::device::Platform;
use crate::frame::Frame;

/// What webcams give at any size.
const WEBCAM: Encoding = Encoding { matrix: Matrix::Bt601, range: Range::Limited };
/// What systems round a row up to.
const ROW_ALIGNMENTS: [usize; 7] = [256, 128, 64, 32, 16, 4, 1];

/// `stride` is the bytes from row to row, where the system tells it.
pub(super) fn unpack(
    bytes: &[u8],
    format: CameraFormat,
    stride: Option<usize>,
    platform: Platform,
    frame: &mut Frame,
) -> Result<()> {
    let (width, height) = (format.width() as usize, format.height() as usize);
    check_picture_size(width, height)?;
    let even_width = width.next_multiple_of(2);
    let (layout, encoding, row_bytes, rows) = match format.format() {
        FrameFormat::MJPEG => {
            jpeg::without_padding(bytes).clone_into(&mut frame.jpeg);
            frame.undecoded_pixels = Some(width * height);
            return Ok(());
        }
        FrameFormat::YUYV => (Layout::Yuyv, WEBCAM, 2 * even_width, height),
        FrameFormat::NV12 => (Layout::Nv12, WEBCAM, even_width, height + height.div_ceil(2)),
        FrameFormat::RAWRGB | FrameFormat::RAWBGR => (Layout::Rgb, Encoding::JPEG, 3 * width, height),
        other => bail!("{other} frames are not read"),
    };
    // Spare rows in NV12 might lie between its planes.
    let spare_rows = if layout == Layout::Nv12 { 1 } else { rows / 16 };
    let stride = stride
        .or_else(|| likely_stride(bytes.len(), row_bytes, rows, spare_rows))
        .filter(|&stride| stride >= row_bytes && bytes.len() >= stride * (rows - 1) + row_bytes)
        .with_context(|| {
            format!("a frame of {} bytes does not hold {rows} rows of {row_bytes}", bytes.len())
        })?;
    let is_bottom_up = platform == Platform::Windows && layout == Layout::Rgb;

    frame.undecoded_pixels = None;
    let [luma, colour] = frame.picture.reshape(width, height, layout, encoding);
    for (y, row) in luma.chunks_exact_mut(width).chain(colour.chunks_exact_mut(row_bytes)).enumerate() {
        let stored = if is_bottom_up { rows - 1 - y } else { y };
        row.copy_from_slice(&bytes[stored * stride..][..row.len()]);
        if format.format() == FrameFormat::RAWBGR {
            row.as_chunks_mut::<3>().0.iter_mut().for_each(|pixel| pixel.reverse());
        }
    }
    Ok(())
}

/// The stride that explains a buffer's length, with less than `spare_rows` left over at its end.
/// Without one the buffer is refused: a guess would scramble the picture.
fn likely_stride(length: usize, row_bytes: usize, rows: usize, spare_rows: usize) -> Option<usize> {
    let exact =
        length.is_multiple_of(16 * rows).then_some(length / rows).filter(|&stride| stride < row_bytes + 256);
    exact.or_else(|| {
        let stride = ROW_ALIGNMENTS
            .map(|to| row_bytes.next_multiple_of(to))
            .into_iter()
            .find(|stride| stride * rows <= length)?;
        (length - stride * rows < (spare_rows * stride).max(1)).then_some(stride)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::modes::FORMATS;
    use super::*;

    fn unpacked(
        bytes: &[u8],
        format: FrameFormat,
        stride: Option<usize>,
        platform: Platform,
    ) -> Result<Frame> {
        let mut frame = Frame::default();
        unpack(bytes, CameraFormat::new_from(2, 2, format, 30), stride, platform, &mut frame)?;
        Ok(frame)
    }

    #[test]
    fn padded_rows_are_read_by_their_stride_or_refused() {
        let luma = |bytes, format, stride| {
            unpacked(bytes, format, stride, Platform::Linux).map(|frame| frame.to_gray().into_raw())
        };
        assert_eq!(luma(b"aUbV..cUdV..", FrameFormat::YUYV, Some(6)).unwrap(), b"abcd");
        assert!(luma(b"aUbV..cUdV..", FrameFormat::YUYV, None).is_err());
        assert_eq!(luma(b"ab.cd.UV.spare", FrameFormat::NV12, Some(3)).unwrap(), b"abcd");
    }

    #[test]
    fn a_mac_buffer_may_be_longer_than_its_rows() {
        for (width, height, stride, spare) in [
            (640, 480, 1280, 0),
            (640, 480, 1280, 64),
            (320, 240, 640, 4096),
            (1920, 1080, 3840, 8 * 3840),
            (424, 240, 896, 128),
            (640, 480, 1344, 0),
        ] {
            let value = |x: usize, y: usize| (x + 3 * y) as u8;
            let mut bytes: Vec<u8> =
                (0..stride * height).map(|at| value(at % stride / 2, at / stride)).collect();
            bytes.resize(bytes.len() + spare, 0);
            let (mut frame, format) =
                (Frame::default(), CameraFormat::new_from(width, height as u32, FrameFormat::YUYV, 30));
            unpack(&bytes, format, None, Platform::MacOs, &mut frame).unwrap();
            let is_right =
                |(x, y, luma): (u32, u32, &image::Luma<u8>)| luma[0] == value(x as usize, y as usize);
            assert!(frame.to_gray().enumerate_pixels().all(is_right), "{width} {stride} {spare}");
            // The lengths of NV12 and of BGRA, where the format is not what was asked for.
            for length in [bytes.len() * 3 / 4, bytes.len() * 2] {
                assert!(unpack(&vec![0; length], format, None, Platform::MacOs, &mut frame).is_err());
            }
        }
    }

    #[test]
    fn rgb_from_windows_is_turned_upright() {
        // Blue above red, in rows padded to four bytes.
        let bottom_up = [0, 0, 255, 0, 0, 255, 9, 9, 255, 0, 0, 255, 0, 0, 9, 9];
        let top_left =
            |platform| unpacked(&bottom_up, FrameFormat::RAWBGR, None, platform).unwrap().to_rgb()[(0, 0)].0;
        assert_eq!([top_left(Platform::Windows), top_left(Platform::Linux)], [[0, 0, 255], [255, 0, 0]]);
    }

    #[test]
    fn red_is_red_in_every_format() {
        for (format, bytes) in [
            (FrameFormat::YUYV, [81, 90, 81, 240].repeat(2)),
            (FrameFormat::NV12, vec![81, 81, 81, 81, 90, 240]),
            (FrameFormat::RAWRGB, [255, 0, 0].repeat(4)),
            (FrameFormat::RAWBGR, [0, 0, 255].repeat(4)),
        ] {
            let picture = unpacked(&bytes, format, None, Platform::Linux).unwrap().to_rgb();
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
            if unpack(&bytes, format, stride, Platform::Windows, &mut frame).and_then(|()| frame.decode()).is_ok() {
                prop_assert_eq!(frame.to_rgb().dimensions(), (width, height));
                prop_assert_eq!(frame.view().width(), frame.gray().width());
            }
        }
    }
}
