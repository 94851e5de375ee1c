//! Whether a file holds all that was put in it. ffmpeg ends with status 0 after some failures, such as
//! a full disk, or sound that it stored as data which nothing plays.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::container::Container;
use super::job::Job;
use super::track::Track;
use crate::packets::Packets;

/// How much shorter a track may come out, since each kind of file cuts it into packets in its own way.
const SLACK_SECONDS: f64 = 0.5;

#[derive(Debug, Clone, Copy)]
pub(super) struct Expected {
    pub is_rehearsal: bool,
    pub frames: u64,
    /// The last frame's time.
    pub seconds: f64,
}

/// Returns the kinds of side data that its video has.
pub(super) fn check(job: &Job, path: &Path, expected: Expected) -> Result<Vec<String>> {
    // A pipe, a series of pictures and a playlist cannot be read back whole.
    let can_be_read =
        |container: &&Container| !container.is_playlist() && path.is_file() && expected.frames > 0;
    let Some(container) = job.container.filter(can_be_read) else { return Ok(Vec::new()) };
    // A short file may hold too little to guess its format by.
    let streams = Packets::of(path, Some(container.demuxer())).context("ffmpeg cannot read what it wrote")?;
    let mut streams: Vec<_> = streams.into_values().collect();
    let video = streams.iter().filter(|stream| stream.codec_type == "video").max_by_key(|video| video.count);
    let Packets { count: written, side_data_types, .. } = video.cloned().unwrap_or_default();
    // Theora writes nothing for a frame that repeats the last, and MPEG-2 has only a few rates.
    let may_differ = match job.codec() {
        Some("theora") => true,
        codec => codec == Some("mpeg2video") && job.feed.time_base().is_none(),
    };
    let frames = expected.frames;
    ensure!(
        written == frames || (may_differ && written > 0),
        "ffmpeg wrote {written} of its {frames} frames"
    );
    // A second may hold no subtitle.
    for track in job.tracks().iter().filter(|track| track.is_sound() || !expected.is_rehearsal) {
        let seconds = match job.feed.time_base() {
            _ if expected.is_rehearsal || !track.is_sound() => 0.0,
            Some(_) => track.packets.seconds()[0],
            None => expected.seconds,
        };
        let place = streams.iter().position(|stream| holds(stream, track, seconds));
        let kind = if track.is_sound() { "sound" } else { "subtitles" };
        streams.remove(place.with_context(|| {
            format!("ffmpeg lost some or all of its {kind} (stream {})", track.stream.index)
        })?);
    }
    Ok(side_data_types)
}

fn holds(written: &Packets, track: &Track, seconds: f64) -> bool {
    written.codec_type == track.stream.codec_type
        && (written.codec_name == track.stream.codec_name
            || !(track.is_copied() || written.codec_name.is_empty()))
        && written.plays()
        && written.seconds()[1] >= seconds - SLACK_SECONDS
}
