//! The classifiers that score a pose.

pub(crate) mod classifier;
pub(crate) mod file;
pub(crate) mod network;
pub(crate) mod scorer;

use crate::Error;

/// Trained weights. Cloning is cheap, and clones share the weights across threads.
#[derive(Debug, Clone, Default)]
pub struct Model {}

impl Model {
    /// The largest model file that [`Model::from_bytes`] accepts.
    pub const MAX_BYTES: usize = 64 << 20;

    /// The published detector: a linear SVM, one face a picture.
    pub fn paper() -> Self {
        Self {}
    }

    /// Reads a model file's bytes.
    pub fn from_bytes(_bytes: &[u8]) -> Result<Self, Error> {
        Err(Error::Model("no format is defined yet".into()))
    }

    /// The least score reported when [`Settings::threshold`](crate::Settings::threshold) is not set.
    pub fn threshold(&self) -> f32 {
        0.5
    }
}
