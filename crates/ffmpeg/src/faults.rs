//! Whether frames were lost. ffmpeg ends with status 0 after a file that is cut short, and prints
//! errors over one that is whole, so neither tells by itself.

use std::collections::BTreeMap;

use super::input_info::InputInfo;
use super::lines::Line;

/// How a container or a protocol says that the data ended too soon.
const CUT_SHORT: [&str; 3] = ["prematurely", "partial file", "Failed to open segment"];
/// A frame that did not decode, or decoded with holes, in the words of ffmpeg 4 to 8.
const BAD_FRAME: [&str; 4] = [
    "Error while decoding stream",
    "Error submitting packet to decoder",
    "Decoding error",
    "corrupt decoded frame",
];
/// The length that HTTP is taken to promise when the server gave none.
const NO_LENGTH: &str = "should be 18446744073709551615";
/// Besides the container, what reads the input. The empty name is the program itself.
const READERS: [&str; 5] = ["", "http", "https", "tcp", "tls"];

#[derive(Debug, Default)]
pub(super) struct Faults {
    frames: u64,
    first_error: Option<String>,
    first_error_by_speaker: BTreeMap<String, String>,
    cut_short: Option<String>,
    has_short_packet: bool,
    bad_frames: u64,
    next_frame_is_corrupt: bool,
    /// Until then, bad frames only mean that the video starts between key frames.
    has_good_frame: bool,
}

impl Faults {
    pub fn read(&mut self, text: &str) {
        let Some(line) = Line::parse(text).filter(|line| line.level != "info") else { return };
        let says = |phrase: &str| line.words.contains(phrase);
        if says(NO_LENGTH) {
            return;
        }
        if BAD_FRAME.into_iter().any(says) {
            self.bad_frames += u64::from(self.has_good_frame);
            self.next_frame_is_corrupt = says("corrupt");
        } else if CUT_SHORT.into_iter().any(says) {
            self.cut_short.get_or_insert_with(|| line.words.into());
        } else if line.is_error() {
            self.first_error_by_speaker.entry(line.speaker.into()).or_insert_with(|| line.words.into());
        }
        self.has_short_packet |= says("Packet corrupt");
        if line.is_error() {
            self.first_error.get_or_insert_with(|| line.words.into());
        }
    }

    pub fn count_frame(&mut self) {
        self.frames += 1;
        self.has_good_frame |= !std::mem::take(&mut self.next_frame_is_corrupt);
    }

    pub fn first_error(&self) -> Option<&str> {
        self.first_error.as_deref()
    }

    /// Why frames are missing or spoilt, if any are.
    pub fn damage(&self, input: &InputInfo) -> Option<String> {
        let too_few = input.frames().is_some_and(|stated| self.frames + 2 + stated / 50 < stated);
        let mut read_errors = [&*input.format]
            .into_iter()
            .chain(READERS)
            .filter_map(|speaker| self.first_error_by_speaker.get(speaker));
        if let Some(words) = self.cut_short.as_ref().or(read_errors.next().filter(|_| too_few)) {
            Some(words.clone())
        // In a transport stream it only means that a counter jumped, as where recordings are joined.
        } else if self.has_short_packet && !["mpegts", "hls"].contains(&&*input.format) {
            Some("it ends in the middle of a frame".into())
        } else {
            (self.bad_frames > 0).then(|| format!("{} of its frames did not decode whole", self.bad_frames))
        }
    }
}
