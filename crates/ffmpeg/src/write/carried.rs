//! What goes from a source into a new file besides its frames. Only what is known to be harmless does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use ffmpeg_sidecar::command::FfmpegCommand;

use super::container::Container;
use super::subtitles;
use super::track::{Timing, Track};
use crate::packets::Packets;
use crate::probe::{Probe, Stream, longest_gap};
use crate::process::file_argument;

const KEPT_TAGS: [&str; 4] = ["title", "copyright", "language", "timecode"];
/// These describe the file and not its subject, and a muxer writes its own.
const TECHNICAL_TAGS: [&str; 10] = [
    "major_brand",
    "minor_version",
    "compatible_brands",
    "encoder",
    "software",
    "vendor_id",
    "handler_name",
    "duration",
    "rotate",
    "stereo_mode",
];

#[derive(Debug, Clone)]
pub struct Carried {
    source: PathBuf,
    timing: Timing,
    pub(super) tracks: Vec<Track>,
    /// The tags of the file, the video and the chapters.
    tag_options: Vec<String>,
    has_chapters: bool,
    /// Of the source's clock.
    start: f64,
    /// In words, for the user.
    pub dropped: Vec<String>,
    dropped_tags: BTreeSet<String>,
    has_titles: bool,
}

impl Carried {
    /// All that a copy keeps. Subtitles stay only in their own kind of file, since each has formats of its own.
    pub(crate) fn for_copy(
        source: &Path,
        probe: &Probe,
        video: &Stream,
        container: &Container,
    ) -> Result<Self> {
        let mut carried = Self::new(source, probe, Timing::Own);
        carried.carry_tags("-metadata", &probe.format.tags);
        carried.carry_tags("-metadata:s:0", &video.tags);
        let others: Vec<_> = probe.streams.iter().filter(|stream| stream.index != video.index).collect();
        let mut packets = if others.is_empty() { BTreeMap::new() } else { Packets::of(source, None)? };
        for stream in others {
            let packets = packets.remove(&stream.index).unwrap_or_default();
            let objection = match &*stream.codec_type {
                "audio" | "subtitle" if !packets.plays() => Some("an empty track"),
                "audio" if container.holds_sound() => None,
                "subtitle" if Container::named(source) == Some(container) => {
                    subtitles::objection(source, stream.index)?
                }
                // The muxer makes these again: AVIF's still from the first frame, and the others from the
                // tag and the chapters.
                "video" if stream.codec_name == "av1" && stream.is_still() => continue,
                "data" if stream.codec_tag_string == "tmcd" => continue,
                "data" if stream.codec_tag_string == "text" && carried.has_chapters => continue,
                _ => Some(describe(stream)),
            };
            match objection {
                Some(what) => carried.drop_stream(what, stream),
                None => carried.carry_track(stream, packets, container),
            }
        }
        if !carried.dropped_tags.is_empty() {
            let names = carried.dropped_tags.iter().map(String::as_str).collect::<Vec<_>>();
            carried.dropped.push(format!("tags ({})", names.join(", ")));
        }
        Ok(carried)
    }

    /// The sound and chapters, for a new video whose first frame is at `start` on the source's clock.
    pub fn under_frames(source: &Path, start: f64, container: &Container) -> Result<Self> {
        let probe = Probe::of(source)?;
        // A broadcast lists tracks that it may never fill.
        let sound: Vec<_> = probe
            .streams
            .iter()
            .filter(|stream| {
                stream.codec_type == "audio" && (stream.channels > 0 || stream.codec_name.is_empty())
            })
            .collect();
        let mut longest_gap = longest_gap(&probe.format.format_name);
        // If the sound has no such gap, one in the picture is no jump of the clock, unless it outlasts the sound.
        if longest_gap.is_finite() && !sound.is_empty() {
            let streams = Packets::of(source, None)?;
            let sounds = || streams.values().filter(|packets| packets.codec_type == "audio");
            if sounds().all(|packets| packets.longest_gap <= longest_gap) {
                longest_gap = sounds().map(|packets| packets.seconds()[1]).fold(longest_gap, f64::max);
            }
        }
        let mut carried = Self::new(source, &probe, Timing::UnderFrames { start, longest_gap });
        sound.into_iter().for_each(|stream| carried.carry_track(stream, Packets::default(), container));
        Ok(carried)
    }

    /// If there is sound under the frames, the seconds past which they too must close a gap.
    pub fn longest_gap(&self) -> Option<f64> {
        match self.timing {
            Timing::UnderFrames { longest_gap, .. } if !self.tracks.is_empty() => Some(longest_gap),
            _ => None,
        }
    }

    /// Words that are kept, and that could name someone.
    pub fn texts(&self) -> Vec<&'static str> {
        let has_subtitles = self.tracks.iter().any(|track| !track.is_sound());
        let kinds =
            [(self.has_chapters, "chapters"), (has_subtitles, "subtitles"), (self.has_titles, "titles")];
        kinds.into_iter().filter_map(|(is_kept, kind)| is_kept.then_some(kind)).collect()
    }

    /// Why the sound of a copy is not the source's own, bit for bit.
    pub fn reasons_to_encode(&self) -> BTreeSet<&'static str> {
        let reason = |track: &Track| match () {
            () if track.is_trimmed() => "to leave out what was trimmed off",
            () if track.packets.restarts => "since its clock goes back",
            () => "since this kind of file cannot hold it as it is",
        };
        self.tracks.iter().filter(|track| !track.is_copied()).map(reason).collect()
    }

    pub(super) fn drop_stream(&mut self, what: &str, stream: &Stream) {
        self.dropped.push(format!("{what} (stream {})", stream.index));
    }

    /// After the frames' input. A rehearsal takes a second of each sound track.
    pub(super) fn add_to(&self, command: &mut FfmpegCommand, is_rehearsal: bool) {
        // On several threads, ffmpeg 8 mistimes lossless sound whose start is trimmed.
        command.args(["-threads", "1"]);
        let source = file_argument(&self.source);
        let chapters_input = match self.timing {
            Timing::Own => {
                let starts = self
                    .tracks
                    .iter()
                    .filter(|track| track.is_sound())
                    .filter_map(|track| track.packets.start);
                let seconds = starts.fold(self.start, f64::max) - self.start + 1.0;
                command
                    .args(is_rehearsal.then(|| ["-t".into(), format!("{seconds:.3}")]).into_iter().flatten());
                command.input(&source);
                "1"
            }
            // The sound is moved by a filter: in a broadcast, ffmpeg adds an offset of its own to this option's.
            Timing::UnderFrames { start, .. } if self.has_chapters => {
                command.input(&source).args(["-itsoffset", &format!("{:.6}", -start)]).input(&source);
                "2"
            }
            Timing::UnderFrames { .. } => {
                command.input(&source);
                "-1"
            }
        };
        command.args(["-map", "0:0", "-map_metadata", "-1", "-map_chapters", chapters_input]);
        command.args(&self.tag_options).args(self.longest_gap().map(|_| "-shortest"));
        for (number, track) in (1..).zip(&self.tracks) {
            command.args(track.options(number, self.timing));
        }
    }

    fn new(source: &Path, probe: &Probe, timing: Timing) -> Self {
        let first_frame = if let Timing::UnderFrames { start, .. } = timing { start } else { 0.0 };
        let mut carried = Self {
            source: source.into(),
            timing,
            tracks: Vec::new(),
            tag_options: Vec::new(),
            has_chapters: !probe.chapters.is_empty(),
            start: probe.format.start_time.as_ref().and_then(|time| time.parse().ok()).unwrap_or(0.0),
            dropped: Vec::new(),
            dropped_tags: BTreeSet::new(),
            has_titles: false,
        };
        // ffmpeg leaves out the chapters that have ended by then, and numbers the rest.
        let chapters =
            probe.chapters.iter().filter(|chapter| chapter.end_time.parse().unwrap_or(0.0) >= first_frame);
        for (number, chapter) in chapters.enumerate() {
            carried.carry_tags(&format!("-metadata:c:{number}"), &chapter.tags);
        }
        carried
    }

    fn carry_track(&mut self, stream: &Stream, packets: Packets, container: &Container) {
        let tags = self.sift(&stream.tags);
        self.tracks.push(Track::new(stream, packets, tags, container, self.timing));
    }

    fn carry_tags(&mut self, option: &str, tags: &BTreeMap<String, String>) {
        let kept = self.sift(tags);
        self.tag_options.extend(kept.into_iter().flat_map(|tag| [option.into(), tag]));
    }

    /// Returns the tags to keep, and notes the rest.
    fn sift(&mut self, tags: &BTreeMap<String, String>) -> Vec<String> {
        let mut kept = Vec::new();
        for (name, value) in tags {
            let name = name.to_lowercase();
            if KEPT_TAGS.contains(&&*name) {
                self.has_titles |= name == "title";
                kept.push(format!("{name}={value}"));
            } else if !TECHNICAL_TAGS.contains(&&*name) {
                self.dropped_tags.insert(name);
            }
        }
        kept
    }
}

fn describe(stream: &Stream) -> &'static str {
    match &*stream.codec_type {
        "video" if stream.is("attached_pic") => "cover art",
        // As AVIF stores it.
        "video" => "another video",
        "audio" => "sound, which this kind of file cannot hold",
        "subtitle" => "subtitles",
        "attachment" => "an attachment",
        _ => "a data track",
    }
}
