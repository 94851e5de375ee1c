//! How each codec is asked for a quality.

/// ffmpeg's options for a codec, given by ffprobe's name for it. `crf` is on x264's scale.
pub fn options(codec: &str, crf: f32, has_alpha: bool) -> Vec<String> {
    // In both scales the quantiser doubles: every 6 steps of the one, and with the number in the other.
    let quantiser = ((crf - 12.0) / 6.0).exp2().clamp(1.0, 31.0);
    let words = match codec {
        "h264" => format!("libx264 -preset veryfast -crf {crf}"),
        "hevc" => format!("libx265 -preset veryfast -crf {crf}"),
        "vp9" => format!("libvpx-vp9 -cpu-used 4 -row-mt 1 -b:v 0 -crf {:.0}", crf * 63.0 / 51.0),
        "vp8" => format!("libvpx -cpu-used 4 -b:v 50M -crf {:.0}", (crf * 0.6).max(4.0)),
        "av1" => format!("libaom-av1 -cpu-used 8 -row-mt 1 -b:v 0 -crf {:.0}", crf * 63.0 / 51.0),
        "theora" => format!("libtheora -q:v {:.0}", (11.0 - quantiser).clamp(0.0, 10.0)),
        "prores" => format!("prores_ks -profile:v {}", if has_alpha { "4444" } else { "auto" }),
        "mpeg4" | "mpeg2video" | "wmv2" | "flv1" | "mjpeg" => format!("{codec} -qmin 1 -q:v {quantiser:.1}"),
        "rawvideo" => "wrapped_avframe -strict -1".into(),
        "apng" => "apng -plays 0".into(),
        _ => codec.into(),
    };
    ["-c:v"].into_iter().chain(words.split(' ')).map(String::from).collect()
}

pub(crate) fn holds_alpha(codec: &str) -> bool {
    matches!(codec, "prores" | "ffv1" | "qtrle" | "gif" | "apng")
}

pub(crate) fn holds_deep_colour(codec: &str) -> bool {
    matches!(codec, "h264" | "hevc" | "vp9" | "av1" | "prores" | "ffv1" | "rawvideo" | "apng")
}

pub(crate) fn holds_fields(codec: &str) -> bool {
    matches!(codec, "h264" | "mpeg2video" | "mpeg4" | "prores")
}

/// Whether it is given red, green and blue as they are.
pub(crate) fn holds_rgb(codec: &str) -> bool {
    matches!(codec, "ffv1" | "qtrle" | "gif" | "apng")
}
