//! Frames into the copy. They travel to ffmpeg as IVF, the simplest format that gives each a timestamp.

use std::io::Write;
use std::path::Path;
use std::process::ChildStdin;

use anyhow::{Context, Result, bail};
use ffmpeg_sidecar::command::FfmpegCommand;

use super::plan::Plan;
use super::raw::RawFrame;
use super::running::Running;
use super::{codec, colours};
use crate::ffmpeg::probe::ratio;
use crate::ffmpeg::process::{command, file_argument, passthrough, version, widen_pipe};

/// A palette for each frame. One for them all would have ffmpeg hold every frame in memory.
const GIF_PALETTE: &str = "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none";

pub(super) struct Writer {
    ffmpeg: Running,
    input: Option<ChildStdin>,
}

impl Writer {
    pub fn start(plan: &Plan, path: &Path) -> Result<Self> {
        let mut command = command();
        command.args(["-copyts", "-f", "ivf", "-c:v", "rawvideo"]).input("pipe:0");
        command.input(file_argument(&plan.source)).map("0:0").args(&plan.carried.options);
        command
            .args(["-c:s", "copy"])
            .args(plan.copies_sound.then_some(["-c:a", "copy"]).into_iter().flatten());
        command.args(["-vf", &filters(plan).join(",")]).args(passthrough());
        set_encoder(&mut command, plan);
        if let Some(start) = &plan.start {
            command.args(["-output_ts_offset", &format!("-{start}").replace("--", "")]);
        }
        set_container(&mut command, plan, path);
        let mut ffmpeg = Running::start(&mut command, |_| {})?;
        let input = ffmpeg.child.take_stdin().context("ffmpeg has no pipes")?;
        widen_pipe(&input);
        let mut writer = Self { ffmpeg, input: Some(input) };
        writer.send(&ivf_header(plan))?;
        Ok(writer)
    }

    pub fn write(&mut self, frame: &mut RawFrame, timestamp: i64) -> Result<()> {
        frame.swap_if_big_endian();
        let length = u32::try_from(frame.bytes().len()).context("its frames are too large")?;
        self.send(&[&length.to_le_bytes()[..], &timestamp.to_le_bytes()].concat())?;
        self.send(frame.bytes())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.input = None;
        finish_writing(&mut self.ffmpeg)
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        if self.input.as_mut().is_some_and(|input| input.write_all(bytes).is_ok()) {
            return Ok(());
        }
        self.finish()?;
        bail!("ffmpeg stopped early")
    }
}

/// Copies a finished file with the plan's rotation tag, which ffmpeg 5 sets only on a stream that it copies.
pub(super) fn tag_rotation(plan: &Plan, untagged: &Path, tagged: &Path) -> Result<()> {
    let (mut command, degrees) = (command(), plan.orientation.tag.to_string());
    if version() >= [6, 0] {
        command.args(["-display_rotation:v:0", &degrees]);
    }
    command.arg("-copyts").input(file_argument(untagged)).args(["-map", "0", "-dn", "-c", "copy"]);
    if version() < [6, 0] {
        command.args(["-metadata:s:v:0", &format!("rotate={degrees}")]);
    }
    set_container(&mut command, plan, tagged);
    finish_writing(&mut Running::start(&mut command, |_| {})?)
}

fn finish_writing(ffmpeg: &mut Running) -> Result<()> {
    match ffmpeg.finish()? {
        Some(words) if words.contains("Error writing") || words.contains("Error closing") => bail!("{words}"),
        _ => Ok(()),
    }
}

fn ivf_header(plan: &Plan) -> Vec<u8> {
    let [width, height] = plan.size.map(|side| (side as u16).to_le_bytes());
    let [above, below] = plan.time_base.map(u32::to_le_bytes);
    // The version and the header's length come first, and the count of frames, left open, last.
    [&b"DKIF\0\0\x20\0"[..], &plan.format.tag(), &width, &height, &below, &above, &[0; 8]].concat()
}

fn filters(plan: &Plan) -> Vec<String> {
    let mut filters = vec!["null".to_owned()];
    let range = if plan.is_full_range() { "pc" } else { "tv" };
    if plan.converts_rgb() {
        // In 4:4:4, which has no need of even sides.
        let depth = if plan.format.bits > 8 { "10le" } else { "" };
        let alpha = if plan.format.has_alpha && codec::holds_alpha(plan.codec) { "a" } else { "" };
        filters.push(format!("scale=out_color_matrix=bt709:out_range=tv,format=yuv{alpha}444p{depth}"));
    } else if plan.decoded_format().starts_with("yuvj") {
        filters.push(format!("scale=in_range={range}:out_range={range},format={}", plan.decoded_format()));
    }
    if let Some(turn) = plan.orientation.turning_back() {
        let format =
            if plan.converts_rgb() { String::new() } else { format!(",format={}", plan.decoded_format()) };
        filters.push(format!("{turn}{format}"));
    }
    if let Some([across, down]) = ratio(&plan.video.sample_aspect_ratio) {
        let is_turned = plan.orientation.is_on_its_side && plan.orientation.tag == 0;
        let [across, down] = if is_turned { [down, across] } else { [across, down] };
        filters.push(format!("setsar={across}/{down}:max=65535"));
    }
    filters.extend(colour_tags(plan).into_iter().map(|(_, name, value)| format!("setparams={name}={value}")));
    filters.extend(first_field(plan).map(|field| format!("setfield={field}")));
    filters.extend((plan.codec == "gif").then(|| GIF_PALETTE.into()));
    filters
}

fn colour_tags(plan: &Plan) -> Vec<(&'static str, &'static str, &str)> {
    let mut tags = colours::tags(&plan.video);
    if plan.converts_rgb() {
        tags.retain(|(_, name, _)| name.starts_with("color_"));
        tags.extend([("-color_range", "range", "tv"), ("-colorspace", "colorspace", "bt709")]);
    }
    tags
}

/// Of interlaced video, as `setfield` names it.
fn first_field(plan: &Plan) -> Option<&'static str> {
    match &*plan.video.field_order {
        "tt" | "tb" => Some("tff"),
        "bb" | "bt" => Some("bff"),
        _ => None,
    }
}

fn set_encoder(command: &mut FfmpegCommand, plan: &Plan) {
    command.args(codec::options(plan.codec, plan.crf, plan.format.has_alpha));
    command.args(plan.hdr.options(plan.codec).into_iter().flatten());
    // Before ffmpeg 5, an encoder does not take its tags from the frames.
    for (option, _, value) in colour_tags(plan) {
        command.args([option, colours::as_option(option, value)]);
    }
    if let Some(place) = plan.video.chroma_location.as_deref().filter(|place| *place != "unspecified") {
        command.args(["-chroma_sample_location", place]);
    }
    if first_field(plan).is_some() && codec::holds_fields(plan.codec) {
        command.args(["-flags:v", "+ildct+ilme"]);
    }
    // Left to itself, an encoder rounds every timestamp to a whole frame.
    let rate = ratio(&plan.video.r_frame_rate)
        .filter(|_| plan.container.has_fixed_rate() || plan.codec == "mpeg2video");
    let [above, below] = rate.map_or(plan.time_base, |[frames, seconds]| [seconds, frames]);
    command.args(["-enc_time_base:v", &format!("{above}:{below}")]);
    if plan.container.muxer == "avi" {
        // It has no place for the order in which frames are shown.
        command.args(["-bf", "0"]);
    }
    if plan.codec == "hevc" && plan.container.is_quicktime() {
        // Apple's players take only the first.
        command.args(["-tag:v", if plan.video.codec_tag_string == "hev1" { "hev1" } else { "hvc1" }]);
    }
}

fn set_container(command: &mut FfmpegCommand, plan: &Plan, path: &Path) {
    if plan.container.is_quicktime() {
        command.args(["-movflags", "+faststart", "-video_track_timescale", &plan.time_base[1].to_string()]);
    } else if plan.container.muxer == "mpegts" {
        command.args(["-mpegts_copyts", "1"]);
    }
    // Sound waits here while the first frames are on their way.
    command.args(["-max_muxing_queue_size", "4096"]);
    command.format(plan.container.muxer).overwrite().output(file_argument(path));
}
