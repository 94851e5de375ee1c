//! A video that is stored on its side. It is decoded upright, as for the search, and turned back to be written.

use serde_json::Value;

use super::container::Container;
use crate::ffmpeg::probe::Stream;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Orientation {
    /// Whether the upright picture has the stored one's sides exchanged.
    pub is_on_its_side: bool,
    /// Degrees anticlockwise that the copy asks its player for.
    pub tag: i32,
    /// Whether the source is turned or mirrored in a way that the copy has in its pixels instead.
    pub is_applied: bool,
}

impl Orientation {
    pub fn of(video: &Stream, container: &Container) -> Self {
        let Some(matrix) = video.side_data_list.iter().find(|data| data.contains_key("displaymatrix")) else {
            return Self::default();
        };
        let degrees =
            (matrix.get("rotation").and_then(Value::as_f64).unwrap_or(0.0).round() as i32).rem_euclid(360);
        let is_mirrored = matrix["displaymatrix"].as_str().is_some_and(is_mirrored);
        let can_tag = container.is_quicktime() && !is_mirrored && degrees % 90 == 0;
        Self {
            is_on_its_side: degrees % 180 == 90,
            tag: if can_tag { degrees } else { 0 },
            is_applied: !can_tag && (is_mirrored || degrees != 0),
        }
    }

    /// The filter from upright to as it is stored.
    pub fn turning_back(&self) -> Option<&'static str> {
        match self.tag {
            90 => Some("transpose=clock"),
            180 => Some("hflip,vflip"),
            270 => Some("transpose=cclock"),
            _ => None,
        }
    }
}

/// Of three rows such as `00000000:  0  -65536  0`.
fn is_mirrored(matrix: &str) -> bool {
    let numbers: Vec<f64> = matrix.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    matches!(numbers[..], [a, b, _, c, d, ..] if a * d < b * c)
}
