//! The failures that a caller can name a cure for.

/// It travels in an [`anyhow::Error`], as the other failures do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no camera {0} that can capture")]
    NoCameraNumbered(u32),
    #[error("there is no file, folder or camera called {0}")]
    NoCameraNamed(String),
    #[error("{name} is damaged ({cause}); the {frames} frames that could be read were used")]
    DamagedVideo { name: String, cause: String, frames: u64 },
}
