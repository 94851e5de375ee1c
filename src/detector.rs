//! Faces in one picture, searched from cold.

use crate::{Error, Face, GrayView, Model, Settings};

/// Finds the faces in still pictures. It keeps its buffers, so reuse one for many pictures.
#[derive(Debug)]
pub struct Detector {}

impl Detector {
    /// Fails if a setting is out of range.
    pub fn new(_model: &Model, settings: &Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {})
    }

    /// The faces in `picture`, surest first. Earlier pictures have no effect on the result.
    pub fn detect(&mut self, _picture: GrayView<'_>) -> &[Face] {
        &[]
    }

    /// How many classifier calls the last picture took.
    pub fn evaluations(&self) -> u64 {
        0
    }
}
