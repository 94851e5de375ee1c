//! One input for every parser written here, shared by the fuzzer and the tests.

use std::io::Cursor;

use faceswarm::Model;
use faceswarm_ffmpeg::{StoredCrop, Transcript};
use faceswarm_files::text::Text;
use faceswarm_log::LogReader;
use faceswarm_pictures::picture::jpeg;
use faceswarm_pictures::pixels::Size;
use faceswarm_sources::Frame;
use faceswarm_sources::y4m::Y4m;

/// Gives `bytes` to every parser written here, for fuzzing. Returns how many records and frames came out.
pub fn parse_as_everything(bytes: &[u8]) -> usize {
    let text = String::from_utf8_lossy(bytes);
    let _ = (text.parse::<Size>(), Model::from_bytes(bytes), Transcript::frames_in(&text));
    StoredCrop::read(Cursor::new(bytes), 0, [320, 240]);
    let log = LogReader::new(Text::new(Cursor::new(bytes.to_vec()), "log"));
    log.into_iter().flatten().flatten().count() + y4m_frames(bytes) + usize::from(jpeg_decodes(bytes))
}

/// A header may rightly ask for gigabytes, which would only slow the fuzzer down.
const MOST_PIXELS: usize = 1 << 16;

fn y4m_frames(bytes: &[u8]) -> usize {
    let Some(mut video) = Y4m::new(bytes, "video").ok().filter(|video| video.pixels() <= MOST_PIXELS) else {
        return 0;
    };
    let (mut frame, mut frames) = (Frame::default(), 0);
    while let Ok(true) = video.read_pixels(0, &mut frame) {
        assert_eq!(frame.to_rgb().len(), 3 * frame.gray().width() * frame.gray().height());
        frames += 1;
    }
    frames
}

fn jpeg_decodes(bytes: &[u8]) -> bool {
    let bytes = jpeg::without_padding(bytes);
    jpeg::Jpeg::new(&mut bytes.to_vec())
        .is_ok_and(|jpeg| jpeg.width * jpeg.height <= MOST_PIXELS && jpeg.decode_upright().is_ok())
}
