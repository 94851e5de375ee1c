//! What the project's own tests and benchmarks need from inside the program. Not a stable interface.

use std::io::Cursor;

use image::RgbImage;

use crate::files::jpeg;
use crate::files::text::Text;
use crate::log::LogReader;
use crate::source::demo::{self, Demo};
use crate::source::y4m::Y4m;
use crate::source::{Frame, Size};
use crate::{Model, Pose, ffmpeg};

/// Where the demo's three faces truly are at `time` seconds. Frame `n` is at `n / 30`.
pub fn demo_poses(width: u32, height: u32, time: f64) -> [Pose; 3] {
    demo::poses(Size { width, height }, time)
}

/// Draws the demo's faces wherever a test wants them.
pub struct Stage(Demo);

impl Stage {
    /// A stage of this many pixels.
    pub fn new(width: u32, height: u32) -> Self {
        Self(Demo::new(Size { width, height }, 30.0, true))
    }

    /// The demo's background with a different face at each of up to three poses.
    pub fn picture(&self, poses: &[Pose]) -> RgbImage {
        let mut frame = Frame::default();
        self.0.draw(poses, &mut frame);
        frame.to_rgb()
    }
}

/// Gives `bytes` to every parser written here, for fuzzing. Returns how many records and frames came out.
pub fn parse_as_everything(bytes: &[u8]) -> usize {
    let text = String::from_utf8_lossy(bytes);
    let _ =
        (text.parse::<Size>(), Model::from_bytes(bytes), ffmpeg::complaint(&text), ffmpeg::timestamp(&text));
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
    #[cfg(feature = "camera")]
    let bytes = jpeg::without_padding(bytes);
    jpeg::Jpeg::new(&mut bytes.to_vec()).is_ok_and(|jpeg| {
        jpeg.width * jpeg.height <= MOST_PIXELS && jpeg.read_planes(&mut Vec::new(), &mut Vec::new()).is_ok()
    })
}
