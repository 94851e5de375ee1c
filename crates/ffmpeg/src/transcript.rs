//! All that a decoding ffmpeg prints, gathered line by line.

use super::faults::Faults;
use super::frame_info::FrameInfo;
use super::input_info::InputInfo;

#[derive(Debug, Default)]
pub struct Transcript {
    pub(super) input: InputInfo,
    pub(super) faults: Faults,
    unfinished: Option<FrameInfo>,
}

impl Transcript {
    /// How many frames a whole transcript describes. For fuzzing.
    pub fn frames_in(text: &str) -> usize {
        let mut transcript = Self::default();
        let frames = text.lines().filter_map(|line| transcript.read(line)).count();
        transcript.faults.damage(&transcript.input);
        frames
    }

    /// Gives a frame's description at the last of its lines.
    pub(super) fn read(&mut self, line: &str) -> Option<FrameInfo> {
        self.input.read(line);
        self.faults.read(line);
        // The program's own lines quote the file's name and tags, which may look like anything.
        if line.starts_with("[info] ") {
            return None;
        }
        self.unfinished = FrameInfo::begin(line).or(self.unfinished);
        let frame = self.unfinished.take_if(|frame| frame.complete(line))?;
        self.faults.count_frame();
        Some(frame)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use faceswarm_pictures::pixels::{Encoding, HdrTransfer, Layout, Matrix, Range, Size};

    const FRAME: &str = "[Parsed_showinfo_3 @ 0x1] [info] n:   1 pts:  40000 pts_time:0.04 pos: 9 fmt:yuv420p sar:1/1 s:64x48 i:P\n\
        [Parsed_showinfo_3 @ 0x1] [info] color_range:tv color_space:unknown color_primaries:unknown color_trc:unknown\n";

    fn read(text: &str) -> (Transcript, Vec<FrameInfo>) {
        let mut transcript = Transcript::default();
        let frames = text.lines().filter_map(|line| transcript.read(line)).collect();
        (transcript, frames)
    }

    #[test]
    fn a_frame_is_described_though_another_thread_breaks_in_and_a_tag_imitates_one() {
        let (_, frames) = read(
            "[info]     title : n: 0 pts: 0 pts_time:0 fmt:rgb24 s:9x9 color_trc:\n\
            [Parsed_showinfo_3 @ 0x1] [info] n: 0 pts:1500000 pts_time:1.5 fmt:yuv422p sar:1/1 s:64x48 i:P\n\
            [Parsed_showinfo_3 @ 0x1] [info] color_range:pcno frame!\n\
            [Parsed_showinfo_3 @ 0x1] [info]  color_space:bt2020nc color_primaries:bt2020 color_trc:arib-std-b67",
        );
        let [frame] = frames[..] else { panic!("{frames:?}") };
        assert_eq!((frame.timestamp, frame.size), (Some(1.5), Size { width: 64, height: 48 }));
        assert_eq!((frame.layout, frame.hdr), (Layout::YUV422, Some(HdrTransfer::Hlg)));
        assert_eq!(frame.encoding(frame.size), Encoding { matrix: Matrix::Bt2020, range: Range::Full });
    }

    #[test]
    fn damage_is_judged_by_the_frames() {
        let header = "[info] Input #0, matroska,webm, from 'a':\n[info]   Duration: 00:00:00.40, start: 0\n";
        let damage = |before: &str, after: &str, frames: usize| {
            let (transcript, _) = read(&[header, before, &FRAME.repeat(frames), after].concat());
            transcript.faults.damage(&transcript.input)
        };
        let (grumble, lost) = (
            "[h264 @ 0x2] [error] mmco: unref short failure\n",
            "[error] Error while decoding stream #0:0\n",
        );
        let skipped = "[matroska,webm @ 0x3] [error] invalid EBML number\n";
        assert_eq!(damage(grumble, grumble, 10), None);
        assert_eq!(damage(grumble, "", 4), None, "the sound may be longer than the video");
        assert_eq!(damage(lost, "", 10), None, "it starts between key frames");
        assert_eq!(damage("", skipped, 10), None);
        assert_eq!(damage("", skipped, 4).unwrap(), "invalid EBML number");
        assert_eq!(damage("", lost, 9).unwrap(), "1 of its frames did not decode whole");
    }
}
