//! Telling subtitles from the flight logs and positions that drones and dashcams store as subtitles.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex_lite::Regex;

use crate::lines::lines;
use crate::process::{command, file_argument};
use crate::running::Running;

static POSITION: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // No one speaks four decimals, and a position has them. A date has another dot before.
        r"(^|[^\d.])\d+[.,]\d{4}",
        r"\b[NS]\s*\d+\s+\d+\.\d",
        r"(?i:\b(gps|lat|latitude|lon|lng|longt?itude)\s*[:=(]\W*[NSEW]?\W*\d)",
        // Degrees with minutes or a compass point.
        r"\d\s*°\s*(\d+([.,]\d+)?\s*['′]|[NSEW]\b)",
        r"\$G[A-Z]{4},",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is well formed")
});

/// Why this subtitle stream must not be carried, in words for the user.
pub(super) fn objection(source: &Path, index: usize) -> Result<Option<&'static str>> {
    let has_position = |codec, format, as_text: fn(String) -> String| -> Result<Option<bool>> {
        let mut command = command();
        command
            .input(file_argument(source))
            .map(format!("0:{index}"))
            .args(["-c:s", codec])
            .format(format)
            .output("-");
        let mut ffmpeg = Running::start(&mut command, |_| {})?;
        let text = ffmpeg.child.take_stdout().context("ffmpeg has no pipes")?;
        let is_found = lines(text).any(|line| POSITION.is_match(&as_text(line)));
        Ok((is_found || ffmpeg.finish().is_ok()).then_some(is_found))
    };
    // The packets are what is copied, and a dashcam's hold more than their text. Their commas part fields.
    let (shown, stored) = (
        has_position("text", "srt", |line| line)?,
        has_position("copy", "data", |line| line.replace(',', " "))?,
    );
    Ok(match (shown, stored) {
        (Some(false), Some(false)) => None,
        (None, _) | (Some(false), None) => {
            Some("subtitles that are not text, and so could not be checked for positions")
        }
        _ => Some("subtitles that give a position"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_told_from_speech() {
        for line in [
            "F/2.8, SS 320, ISO 100, GPS (24.9, 60.1, 19), H 5m",
            "[iso : 100] [latitude: -33.8] [longitude: 151.2]",
            "42 km/h N60.169857 E24.938379",
            "60°10'11\"N 24°56'18\"E",
            "N60 10.191 E024 56.302",
            "$GPRMC,081836,A,3751.65,S,14507.36,E",
        ] {
            assert!(POSITION.is_match(line), "{line}");
        }
        for line in [
            "00:01:02,500 --> 00:01:04,000",
            "My GPS says 2 km.",
            "It is 21° outside",
            "$1,000,000.50",
            "am 24.12.2019",
        ] {
            assert!(!POSITION.is_match(line), "{line}");
        }
    }
}
