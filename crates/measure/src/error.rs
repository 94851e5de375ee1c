//! The failures that a caller can name a cure for.

/// It travels in an [`anyhow::Error`], as the other failures do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{asked} frames of this size are past the limit of 2 gigapixels in memory")]
    TooManyFrames { asked: usize, fitting: usize },
    #[error("the frames differ in size")]
    MixedSizes,
    #[error("the smallest face does not fit in the frame")]
    NoFaceFits,
    #[error("scaled and turned, it would be past the limit of 400 megapixels")]
    WarpedTooLarge,
}
