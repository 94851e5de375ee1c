//! Video files, decoded by the `ffmpeg` program.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use faceswarm_ffmpeg::{self as ffmpeg, Decoded, Decoder, Ending, Input, KillSwitch, NotInstalled, View};
use faceswarm_pictures::pixels::Size;

use super::error::Error;
use super::frame::Frame;
use super::reader::{Delivery, FrameReader, SourceInfo, Step};
use super::timeline::Timeline;

/// A file may be a named pipe, or on a disk that sleeps.
const NO_TIMEOUT: Duration = Duration::MAX;

pub(super) struct VideoReader {
    name: String,
    decoder: Decoder,
    timeline: Timeline,
}

impl VideoReader {
    pub fn open(path: &Path, size: Option<Size>, kill_switch: &KillSwitch) -> Result<Self> {
        let (name, address) = (path.display().to_string(), ffmpeg::file_argument(path));
        // Without this, ffmpeg shifts the timestamps by an amount that the sound's ffmpeg cannot know.
        let input = Input { options: vec!["-copyts".into()], address, name, size, timeout: NO_TIMEOUT };
        // A named pipe can be read only once. What is wrong with a bad file, the decoder says best.
        let view = path.is_file().then(|| View::of(path).ok()).flatten().unwrap_or_default();
        let decoder = Decoder::open_view(&input, view, kill_switch)
            .map_err(|cause| cannot_play(&input.name, cause, "check that it is a whole video file"))?;
        let stated = decoder.info();
        let timeline = Timeline::closing_gaps_over(ffmpeg::longest_gap(&stated.format), stated.fps());
        Ok(Self { name: input.name, timeline, decoder })
    }
}

pub(super) fn cannot_play(name: &str, cause: anyhow::Error, cure: &str) -> anyhow::Error {
    if cause.is::<NotInstalled>() {
        return cause.context(format!("cannot play {name}"));
    }
    anyhow!("cannot play {name} ({cause}); {cure}")
}

impl FrameReader for VideoReader {
    fn info(&self) -> SourceInfo {
        let stated = self.decoder.info();
        SourceInfo {
            name: self.name.clone(),
            fps: stated.fps(),
            frames: stated.frames(),
            delivery: Delivery::Recorded,
        }
    }

    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step> {
        let name = &self.name;
        match self
            .decoder
            .read(&mut frame.picture, NO_TIMEOUT)
            .with_context(|| format!("cannot play {name}"))?
        {
            Decoded::Frame(info) => {
                (frame.time, frame.timestamp) = (self.timeline.time_of(info.timestamp), info.timestamp)
            }
            Decoded::End(Ending::Damaged(cause)) => {
                bail!(Error::DamagedVideo { name: name.clone(), cause, frames: number })
            }
            Decoded::End(Ending::Whole | Ending::TimedOut) => return Ok(Step::End),
        }
        Ok(Step::Filled)
    }
}
