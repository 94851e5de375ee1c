//! `--hide`: a rectangle to cover, for a time.

use std::fmt;
use std::str::FromStr;

use faceswarm_pipeline::{Area, parse_seconds};

/// Written `X,Y,W,H`, and then `@START-END` unless it lasts throughout.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    /// Left, top, right and bottom, on the pixels' edges.
    bounds: [f32; 4],
    /// Seconds, as in the log.
    span: [f64; 2],
    text: String,
}

impl Region {
    /// What it covers of a picture of this size that is on screen from `start` until `end`.
    pub(crate) fn bounds_in(&self, [width, height]: [u32; 2], [start, end]: [f64; 2]) -> Option<[f32; 4]> {
        let limits = [width, height].map(|side| side as f32 - 0.5);
        let bounds: [f32; 4] = std::array::from_fn(|n| self.bounds[n].clamp(-0.5, limits[n % 2]));
        // A log rounds its times, which must not cost a frame at either end.
        let is_now = start <= self.span[1] + 1e-3 && (end > self.span[0] + 1e-6 || start >= self.span[0]);
        (is_now && bounds[0] < bounds[2] && bounds[1] < bounds[3]).then_some(bounds)
    }
}

impl FromStr for Region {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (place, times) = text.split_once('@').unwrap_or((text, "-"));
        let Area(bounds) = place.parse()?;
        let span = times
            .split_once('-')
            .and_then(|(start, end)| Some([seconds(start, 0.0)?, seconds(end, f64::INFINITY)?]))
            .filter(|[start, end]| start <= end)
            .ok_or("after the @, give a start and a later end, as in 3.5-7 or 1:05-1:10.5")?;
        Ok(Self { bounds, span, text: text.into() })
    }
}

impl fmt::Display for Region {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

fn seconds(text: &str, if_empty: f64) -> Option<f64> {
    if text.trim().is_empty() { Some(if_empty) } else { parse_seconds(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_covers_every_frame_that_is_on_screen_during_its_span() {
        let region: Region = "-5,10,25,1000@1:00.5-1:02".parse().unwrap();
        let covered = |start: f64| region.bounds_in([64, 48], [start, start + 1.0]);
        assert_eq!(
            [59.5, 60.0, 62.0, 62.1].map(|start| covered(start).is_some()),
            [false, true, true, false]
        );
        assert_eq!(covered(61.0), Some([-0.5, 9.5, 19.5, 47.5]));
    }

    #[test]
    fn nonsense_is_refused() {
        for text in
            ["", "1,2,3", "1,2,0,4", "1,2,3,nan", "1,2,3,4@5", "1,2,3,4@7-5", "1,2,3,4@a-b", "1,2,3,4@1--2"]
        {
            assert!(text.parse::<Region>().is_err(), "{text}");
        }
    }
}
