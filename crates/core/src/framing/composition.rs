//! Where faces belong in a crop, and how large. Pairs are across and down, in the source's pixels.

use crate::pose::Pose;

/// Where in the crop the middle of the faces goes. Above the centre puts the eyes near the upper third.
pub(super) const ANCHOR: [f64; 2] = [0.5, 0.43];
/// Room around the faces, in face sizes. For one face that is a head and shoulders.
const MARGIN: [f64; 2] = [1.2, 2.0];
/// The faces' span counts this much more, so that nobody is cut off while the zoom holds still.
const SPAN_ALLOWANCE: f64 = 1.2;

/// An upright rectangle, in pixels from the picture's top left corner.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs)]
pub struct Crop {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

/// The faces to show, taken together.
#[derive(Debug, Clone, Copy)]
pub(super) struct Group {
    low: [f64; 2],
    high: [f64; 2],
    /// Of the largest face.
    pub face_size: f64,
}

impl Group {
    pub fn of(face: Pose) -> Self {
        // A pose counts from the middle of the first pixel, and a crop from its corner.
        let (centre, face_size) = ([face.cx, face.cy].map(|at| f64::from(at) + 0.5), f64::from(face.size));
        Self {
            low: centre.map(|at| at - face_size / 2.0),
            high: centre.map(|at| at + face_size / 2.0),
            face_size,
        }
    }

    pub fn with(self, face: Pose) -> Self {
        let other = Self::of(face);
        Self {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
            face_size: self.face_size.max(other.face_size),
        }
    }

    pub fn centre(&self, axis: usize) -> f64 {
        (self.low[axis] + self.high[axis]) / 2.0
    }

    pub fn span(&self, axis: usize) -> f64 {
        self.high[axis] - self.low[axis]
    }

    /// How much smaller than `widest` a crop of that shape should be.
    pub fn zoom(&self, widest: [f64; 2]) -> f64 {
        let fit = |axis| widest[axis] / (SPAN_ALLOWANCE * self.span(axis) + MARGIN[axis] * self.face_size);
        f64::min(fit(0), fit(1))
    }
}
