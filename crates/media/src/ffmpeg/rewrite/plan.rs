//! How one video will be copied, worked out before any frame is read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use super::carried::Carried;
use super::codec;
use super::colours::{self, HdrLevels};
use super::container::Container;
use super::orientation::Orientation;
use super::raw::{Model, RawFormat};
use super::running::Running;
use crate::ffmpeg::probe::{self, Probe, SideData, Stream};
use crate::ffmpeg::process::{NotInstalled, command, file_argument};
use crate::files::output::Outputs;
use crate::pixels::Size;

pub struct Plan {
    /// What the copy lacks, or has in another form, for the user.
    pub notes: Vec<String>,
    pub(super) source: PathBuf,
    pub(super) target: PathBuf,
    pub(super) video: Stream,
    pub(super) container: &'static Container,
    pub(super) codec: &'static str,
    pub(super) crf: f32,
    pub(super) format: RawFormat,
    /// Upright.
    pub(super) size: [usize; 2],
    pub(super) time_base: [u32; 2],
    pub(super) orientation: Orientation,
    pub(super) hdr: HdrLevels,
    pub(super) carried: Carried,
    pub(super) copies_sound: bool,
    /// Seconds to take off every timestamp.
    pub(super) start: Option<String>,
}

impl Plan {
    /// The ending of `target` gives the kind of file. `crf` is on x264's scale, whatever the codec.
    pub fn new(source: &Path, target: &Path, crf: f32, outputs: &Outputs) -> Result<Self> {
        let container = Container::named(target).with_context(|| {
            format!("cannot write a video as {}; end the name in .mp4, .mov or .mkv", target.display())
        })?;
        let cannot_read = |cause: anyhow::Error| match cause.is::<NotInstalled>() {
            true => cause,
            false => anyhow!("cannot read {} ({cause}); check that it is a whole video", source.display()),
        };
        let probe = Probe::of(source).map_err(cannot_read)?;
        let video = probe.video().context("it has no video").map_err(cannot_read)?.clone();
        Size { width: video.width as u32, height: video.height as u32 }
            .check_video_limit()
            .map_err(cannot_read)?;
        let mut side_data = video.side_data_list.clone();
        if colours::is_hdr(&video) {
            side_data.extend(probe::frame_side_data(source, video.index).map_err(cannot_read)?);
        }
        let is_same_container = Container::named(source) == Some(container);
        let orientation = Orientation::of(&video, container);
        // A broadcast's clock starts anywhere, and a player would wait for it in any other kind of file.
        let has_own_clock = probe.format.format_name.starts_with("mpeg") && container.muxer != "mpegts";
        let mut plan = Self {
            notes: Vec::new(),
            source: source.into(),
            target: target.into(),
            container,
            codec: container
                .codecs
                .iter()
                .find(|&&codec| codec == video.codec_name)
                .unwrap_or(&container.codecs[0]),
            crf,
            format: RawFormat::holding(&video.pix_fmt),
            size: if orientation.is_on_its_side {
                [video.height, video.width]
            } else {
                [video.width, video.height]
            },
            time_base: probe::ratio(&video.time_base).context("it has no clock").map_err(cannot_read)?,
            orientation,
            hdr: HdrLevels::among(&side_data),
            carried: Carried::of(&probe, &video, container, is_same_container),
            copies_sound: true,
            start: probe.format.start_time.filter(|_| has_own_clock),
            video,
        };
        plan.copies_sound = is_same_container || !plan.carried.has_sound || plan.can_copy_sound(outputs)?;
        plan.write_notes(&side_data, is_same_container);
        Ok(plan)
    }

    pub(super) fn is_full_range(&self) -> bool {
        self.video.color_range.as_deref() == Some("pc") || self.video.pix_fmt.starts_with("yuvj")
    }

    /// The pixel format that the frames come in. Full range has names of its own, lest it be converted.
    pub(super) fn decoded_format(&self) -> String {
        let is_jpeg = self.video.pix_fmt.starts_with("yuvj");
        self.format.name().replace("yuv", if is_jpeg { "yuvj" } else { "yuv" })
    }

    /// Whether red, green and blue have to become YCbCr.
    pub(super) fn converts_rgb(&self) -> bool {
        self.format.model == Model::Rgb && !codec::holds_rgb(self.codec)
    }

    /// Only the muxer knows which codecs it takes, so it is given a moment of the sound.
    fn can_copy_sound(&self, outputs: &Outputs) -> Result<bool> {
        let (trial, mut command) = (outputs.draft(&self.target)?, command());
        command.input(file_argument(&self.source)).args(["-map", "0:a", "-c", "copy", "-t", "0.1"]);
        command.format(self.container.muxer).overwrite().output(file_argument(trial.path()));
        Ok(Running::start(&mut command, |_| {})?.finish().is_ok())
    }

    fn write_notes(&mut self, side_data: &[SideData], is_same_container: bool) {
        let (codec, format, mut dropped) = (self.codec, self.format, self.carried.dropped.clone());
        let has_side_data = |words: &[&str]| {
            let mut kinds =
                side_data.iter().filter_map(|data| data.get("side_data_type").and_then(Value::as_str));
            kinds.any(|kind| words.iter().any(|word| kind.contains(word)))
        };
        // VP9 keeps its alpha beside the frames, where ffmpeg's own decoder does not look.
        let has_alpha_beside = self.video.tags.keys().any(|name| name.eq_ignore_ascii_case("alpha_mode"));
        let losses = [
            (has_alpha_beside || (format.has_alpha && !codec::holds_alpha(codec)), "transparency"),
            (format.bits > 8 && !codec::holds_deep_colour(codec), "all but 8 bits of depth"),
            (!self.hdr.is_empty() && self.hdr.options(codec).is_none(), "the HDR mastering levels"),
            (has_side_data(&["DOVI", "Dolby", "SMPTE2094"]), "the dynamic HDR data (Dolby Vision or HDR10+)"),
            (has_side_data(&["Spherical", "Stereo 3D"]), "the 360° or 3D tag"),
            (has_side_data(&["ICC"]), "the ICC profile"),
        ];
        dropped.extend(losses.into_iter().filter(|(is_lost, _)| *is_lost).map(|(_, what)| what.into()));
        let texts = self.carried.texts.iter().copied().collect::<Vec<_>>();
        let notes = [
            (!dropped.is_empty(), format!("dropped {}", dropped.join("; "))),
            (!texts.is_empty(), format!("kept its {}; check them for names and places", texts.join(", "))),
            (codec != self.video.codec_name, format!("its {} is written as {codec}", self.video.codec_name)),
            (
                !self.copies_sound,
                "its sound is encoded again, since this kind of file cannot hold it as it is".into(),
            ),
            (self.orientation.is_applied, "its rotation is applied to the pixels, in place of a tag".into()),
            (
                self.container.has_fixed_rate() && !is_same_container,
                "this kind of file has one frame rate, so times may move".into(),
            ),
        ];
        self.notes = notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
    }
}
