//! Rectangles and times, as users type them.

use std::str::FromStr;

use faceswarm_core::Pose;

/// Left, top, right and bottom, on the pixels' edges. It is written `X,Y,W,H`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Area(pub [f32; 4]);

impl Area {
    pub fn holds(&self, &Pose { cx, cy, .. }: &Pose) -> bool {
        let [left, top, right, bottom] = self.0;
        (left..=right).contains(&cx) && (top..=bottom).contains(&cy)
    }
}

impl FromStr for Area {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[x, y, width, height])
                if width >= 1.0 && height >= 1.0 && (x + y + width + height).is_finite() =>
            {
                Ok(Self([x, y, x + width, y + height].map(|edge| edge - 0.5)))
            }
            _ => Err("give the left, top, width and height in pixels, as in 40,60,100,120"),
        }
    }
}

/// From `65.5`, `1:05.5` or `0:01:05.5`.
pub fn parse_seconds(text: &str) -> Option<f64> {
    let mut parts =
        text.split(':').map(|part| part.trim().parse::<f64>().ok().filter(|part| part.is_finite()));
    parts.try_fold(0.0, |sum, part| Some(60.0 * sum + part?)).filter(|_| text.matches(':').count() <= 2)
}
