//! The angles of a head, and how the report keeps them.

use faceswarm_core::wrap_degrees;

use crate::FaceRecord;

/// Degrees for each bit of an [`AngleSet`].
const STEP: f32 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Angle {
    Yaw,
    Pitch,
    Roll,
}

impl Angle {
    pub const ALL: [Self; 3] = [Self::Yaw, Self::Pitch, Self::Roll];

    /// In degrees.
    pub fn of(self, face: &FaceRecord) -> Option<f32> {
        match self {
            Self::Yaw => face.yaw,
            Self::Pitch => face.pitch,
            Self::Roll => Some(face.roll),
        }
    }
}

/// Which angles occurred. Bit `n` stands for those from `n` to `n + 1` steps above −180°.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct AngleSet(u128);

impl AngleSet {
    pub fn insert(&mut self, degrees: f32) {
        self.0 |= 1 << ((wrap_degrees(degrees) + 180.0).min(359.0) / STEP) as u32;
    }

    pub fn merge(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// The lowest and highest angle of each unbroken range, in degrees.
    pub fn ranges(self) -> impl Iterator<Item = [f64; 2]> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let low = (rest != 0).then(|| rest.trailing_zeros())?;
            let high = low + (rest >> low).trailing_ones();
            rest = rest >> high << high;
            Some([low, high].map(|bit| f64::from(bit as f32 * STEP - 180.0)))
        })
    }
}

/// Sums sines and cosines, so that 179° and −179° average to 180°.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct CircularMean([f32; 2]);

impl CircularMean {
    pub fn of(degrees: Option<f32>) -> Self {
        Self(degrees.map_or([0.0; 2], |degrees| degrees.to_radians().sin_cos().into()))
    }

    pub fn merge(&mut self, other: Self) {
        self.0 = [0, 1].map(|axis| self.0[axis] + other.0[axis]);
    }

    pub fn degrees(self) -> Option<f64> {
        let [sin, cos] = self.0;
        (self.0 != [0.0; 2]).then(|| sin.atan2(cos).to_degrees().into())
    }
}
