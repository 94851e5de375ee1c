//! A video's colour tags and HDR levels, as options for an encoder.

use serde_json::Value;

use crate::probe::{SideData, Stream};

/// For each tag that the stream has: the encoder's option, the name in `setparams`, and the value.
pub(super) fn tags(video: &Stream) -> Vec<(&'static str, &'static str, &str)> {
    let tags = [
        ("-color_range", "range", &video.color_range),
        ("-colorspace", "colorspace", &video.color_space),
        ("-color_primaries", "color_primaries", &video.color_primaries),
        ("-color_trc", "color_trc", &video.color_transfer),
    ];
    let known = tags.into_iter().filter_map(|(option, name, value)| Some((option, name, value.as_deref()?)));
    known.filter(|(_, _, value)| !["unknown", "reserved", "gbr"].contains(value)).collect()
}

/// The encoder's options know two transfer curves by other names than ffprobe and the filters do.
pub(super) fn as_option<'a>(option: &str, value: &'a str) -> &'a str {
    match (option, value) {
        ("-color_trc", "bt470m") => "gamma22",
        ("-color_trc", "bt470bg") => "gamma28",
        _ => value,
    }
}

/// The mastering display and the content's light levels, as x264 and x265 take them.
#[derive(Debug, Default)]
pub(super) struct HdrLevels {
    display: Option<String>,
    light: Option<String>,
}

impl HdrLevels {
    pub fn among(side_data: &[SideData]) -> Self {
        let light =
            |data: &SideData| Some(format!("{},{}", data.get("max_content")?, data.get("max_average")?));
        Self {
            display: side_data.iter().find_map(mastering_display),
            light: side_data.iter().find_map(light),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.display.is_none() && self.light.is_none()
    }

    /// Nothing for a codec that cannot be given them.
    pub fn options(&self, codec: &str) -> Option<[String; 2]> {
        let (option, names, always) = match codec {
            "h264" if !self.is_empty() => ("-x264-params", ["mastering-display", "cll"], None),
            // x265 prints by itself, and not through ffmpeg.
            "hevc" => ("-x265-params", ["master-display", "max-cll"], Some("log-level=error".to_owned())),
            _ => return None,
        };
        let given = names.into_iter().zip([&self.display, &self.light]);
        let pairs = given.filter_map(|(name, value)| Some(format!("{name}={}", value.as_ref()?)));
        Some([option.into(), pairs.chain(always).collect::<Vec<_>>().join(":")])
    }
}

fn mastering_display(data: &SideData) -> Option<String> {
    let in_units = |key: &str, units: f64| {
        let (above, below) = data.get(key).and_then(Value::as_str)?.split_once('/')?;
        Some((units * above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).round() as u64)
    };
    let point = |name: &str| {
        Some(format!("({},{})", in_units(&format!("{name}_x"), 5e4)?, in_units(&format!("{name}_y"), 5e4)?))
    };
    let [green, blue, red, white] = [point("green")?, point("blue")?, point("red")?, point("white_point")?];
    let (most, least) = (in_units("max_luminance", 1e4)?, in_units("min_luminance", 1e4)?);
    Some(format!("G{green}B{blue}R{red}WP{white}L({most},{least})"))
}
