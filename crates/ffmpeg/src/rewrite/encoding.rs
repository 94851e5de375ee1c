//! The options that make an encoder's frames like the original's.

use super::colours::{self, HdrLevels};
use super::original::Original;
use super::raw::Model;
use crate::probe::ratio;
use crate::process::passthrough;
use crate::write::{Container, codec};

/// A palette for each frame. One for them all would have ffmpeg hold every frame in memory.
const GIF_PALETTE: &str = "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none";

pub(super) struct Encoder<'a> {
    pub original: &'a Original,
    pub container: &'a Container,
    pub codec: &'a str,
    /// The copy's tag. The frames come upright, and are turned back by as much.
    pub rotation: i32,
}

impl Encoder<'_> {
    /// `crf` is on x264's scale.
    pub fn options(&self, crf: f32) -> Vec<String> {
        let Self { original: original @ Original { video, .. }, container, codec, .. } = *self;
        let mut options = codec::options(codec, crf, original.format.has_alpha);
        let hdr = HdrLevels::among(&original.view.side_data);
        options.extend(hdr.options(codec).into_iter().flatten());
        let mut add = |pair: [&str; 2]| options.extend(pair.map(String::from));
        add(["-vf", &self.filters().join(",")]);
        add(passthrough());
        // Before ffmpeg 5, an encoder does not take its tags from the frames.
        for (option, _, value) in self.colour_tags() {
            add([option, colours::as_option(option, value)]);
        }
        if let Some(place) = video.chroma_location.as_deref().filter(|place| *place != "unspecified") {
            add(["-chroma_sample_location", place]);
        }
        if self.first_field().is_some() && codec::holds_fields(codec) {
            add(["-flags:v", "+ildct+ilme"]);
        }
        // Left to itself, an encoder rounds every timestamp to a whole frame. Some can count no finer.
        let is_too_fine = codec == "mpeg2video" || (codec == "mpeg4" && original.time_base[1] > 65_535);
        let counts_frames = container.has_fixed_rate() || is_too_fine;
        let rate = ratio(&video.r_frame_rate).filter(|_| counts_frames);
        let [above, below] = rate.map_or(original.time_base, |[frames, seconds]| [seconds, frames]);
        add(["-enc_time_base:v", &format!("{above}:{below}")]);
        if container.muxer == "avi" {
            // It has no place for the order in which frames are shown.
            add(["-bf", "0"]);
        }
        let is_3d = original.view.side_data.iter().any(|data| data.contains_key("inverted"));
        if codec == "h264" && is_3d && hdr.is_empty() {
            // x264 repeats the container's 3D layout in an SEI message, and ffmpeg 8.1 cannot decode a file
            // that has both. HDR's levels are the only other such messages that matter.
            add(["-bsf:v", "filter_units=remove_types=6"]);
        }
        if codec == "hevc" && container.is_quicktime() {
            // Apple's players take only the first.
            add(["-tag:v", if video.codec_tag_string == "hev1" { "hev1" } else { "hvc1" }]);
        }
        options
    }

    fn filters(&self) -> Vec<String> {
        let (original, mut filters) = (self.original, vec!["null".to_owned()]);
        let (format, range) = (original.decoded_format(), if original.is_full_range() { "pc" } else { "tv" });
        if self.converts_rgb() {
            // In 4:4:4, which has no need of even sides.
            let depth = if original.format.bits > 8 { "10le" } else { "" };
            let alpha = if original.format.has_alpha && codec::holds_alpha(self.codec) { "a" } else { "" };
            filters.push(format!("scale=out_color_matrix=bt709:out_range=tv,format=yuv{alpha}444p{depth}"));
        } else if format.starts_with("yuvj") {
            filters.push(format!("scale=in_range={range}:out_range={range},format={format}"));
        }
        if let Some(turn) = self.turning_back() {
            filters.push(turn.into());
            filters.extend((!self.converts_rgb()).then(|| format!("format={format}")));
        }
        let [across, down] = original.pixel_shape.unwrap_or([0, 1]);
        let [across, down] =
            if self.rotation % 180 == 90 && across > 0 { [down, across] } else { [across, down] };
        filters.push(format!("setsar={across}/{down}:max=65535"));
        filters.extend(
            self.colour_tags().into_iter().map(|(_, name, value)| format!("setparams={name}={value}")),
        );
        filters.extend(self.first_field().map(|field| format!("setfield={field}")));
        filters.extend((self.codec == "gif").then(|| GIF_PALETTE.into()));
        filters
    }

    fn turning_back(&self) -> Option<&'static str> {
        match self.rotation {
            90 => Some("transpose=clock"),
            180 => Some("hflip,vflip"),
            270 => Some("transpose=cclock"),
            _ => None,
        }
    }

    /// Whether red, green and blue have to become YCbCr.
    fn converts_rgb(&self) -> bool {
        self.original.format.model == Model::Rgb && !codec::holds_rgb(self.codec)
    }

    fn colour_tags(&self) -> Vec<(&'static str, &'static str, &str)> {
        let mut tags = colours::tags(&self.original.video);
        if self.converts_rgb() {
            tags.retain(|(_, name, _)| name.starts_with("color_"));
            tags.extend([("-color_range", "range", "tv"), ("-colorspace", "colorspace", "bt709")]);
        }
        tags
    }

    /// Of interlaced video, as `setfield` names it.
    fn first_field(&self) -> Option<&'static str> {
        match &*self.original.video.field_order {
            "tt" | "tb" => Some("tff"),
            "bb" | "bt" => Some("bff"),
            _ => None,
        }
    }
}
