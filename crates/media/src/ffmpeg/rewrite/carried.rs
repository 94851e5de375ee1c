//! What goes into the copy besides its frames. Only what is known to be harmless does.

use std::collections::{BTreeMap, BTreeSet};

use super::container::Container;
use crate::ffmpeg::probe::{Probe, Stream};

const KEPT_TAGS: [&str; 4] = ["title", "copyright", "language", "timecode"];
/// These describe the file and not its subject, and a muxer writes its own.
const TECHNICAL_TAGS: [&str; 9] = [
    "major_brand",
    "minor_version",
    "compatible_brands",
    "encoder",
    "software",
    "vendor_id",
    "handler_name",
    "duration",
    "rotate",
];

#[derive(Debug, Default)]
pub(super) struct Carried {
    /// For an ffmpeg whose second input is the source.
    pub options: Vec<String>,
    pub has_sound: bool,
    /// In words, for the user.
    pub dropped: Vec<String>,
    /// Words that are kept, and that could name someone.
    pub texts: BTreeSet<&'static str>,
    dropped_tags: BTreeSet<String>,
}

impl Carried {
    /// Subtitles are kept only if `is_same_container`, since each has formats of its own.
    pub fn of(probe: &Probe, video: &Stream, container: &Container, is_same_container: bool) -> Self {
        let mut carried = Self::default();
        carried.push(["-map_metadata:g", "-1", "-map_metadata:s", "-1", "-map_chapters", "1"]);
        carried.tags("-metadata", &probe.format.tags);
        carried.tags("-metadata:s:0", &video.tags);
        carried.texts.extend((!probe.chapters.is_empty()).then_some("chapters"));
        let mut count = 0;
        for stream in probe.streams.iter().filter(|stream| stream.index != video.index) {
            match &*stream.codec_type {
                "audio" if container.holds_sound() => carried.has_sound = true,
                "subtitle" if is_same_container => drop(carried.texts.insert("subtitles")),
                // The muxer makes these again, from the tag and from the chapters.
                "data" if stream.codec_tag_string == "tmcd" => continue,
                "data" if stream.codec_tag_string == "text" && !probe.chapters.is_empty() => continue,
                _ => {
                    carried.dropped.push(format!("{} (stream {})", describe(stream), stream.index));
                    continue;
                }
            }
            count += 1;
            carried.push(["-map", &format!("1:{}", stream.index)]);
            carried.tags(&format!("-metadata:s:{count}"), &stream.tags);
        }
        carried.dropped.extend((video.closed_captions > 0).then(|| "closed captions".into()));
        if !carried.dropped_tags.is_empty() {
            let names = carried.dropped_tags.iter().map(String::as_str).collect::<Vec<_>>();
            carried.dropped.push(format!("tags ({})", names.join(", ")));
        }
        carried
    }

    fn tags(&mut self, option: &str, tags: &BTreeMap<String, String>) {
        for (name, value) in tags {
            let name = name.to_lowercase();
            if KEPT_TAGS.contains(&&*name) {
                self.texts.extend((name == "title").then_some("titles"));
                self.push([option, &format!("{name}={value}")]);
            } else if !TECHNICAL_TAGS.contains(&&*name) {
                self.dropped_tags.insert(name);
            }
        }
    }

    fn push<const N: usize>(&mut self, options: [&str; N]) {
        self.options.extend(options.map(String::from));
    }
}

fn describe(stream: &Stream) -> &'static str {
    match &*stream.codec_type {
        "video" if stream.is("attached_pic") => "cover art",
        "video" => "another video",
        "audio" => "sound, which this kind of file cannot hold",
        "subtitle" => "subtitles",
        "attachment" => "an attachment",
        _ => "a data track",
    }
}
