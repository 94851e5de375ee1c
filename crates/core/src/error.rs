//! What the library refuses, and why.

/// Why a picture, a setting or a model was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The pixels do not fit the stated width, height and stride.
    #[error("{len} bytes do not hold a {width}x{height} picture with rows {stride} bytes apart")]
    #[allow(missing_docs)]
    Layout { width: usize, height: usize, stride: usize, len: usize },
    /// The picture is past the limits of a [`GrayView`](crate::GrayView).
    #[error("a {width}x{height} picture is past the limit of 400 megapixels or 65535 a side; scale it down")]
    #[allow(missing_docs)]
    TooLarge { width: usize, height: usize },
    /// The planes given to [`ImageView::planar`](crate::ImageView::planar) do not go together. Each is a width and a height.
    #[error(
        "chroma planes of {cb:?} and {cr:?} are not both the whole, a half or a quarter of the luma's {luma:?}"
    )]
    #[allow(missing_docs)]
    ChromaPlanes { luma: [usize; 2], cb: [usize; 2], cr: [usize; 2] },
    /// A field of [`Settings`](crate::Settings) or an argument of a crop is out of range.
    #[error("{name} is {value}, but must be {allowed}")]
    Setting {
        /// The field's name, such as `min_face`.
        name: &'static str,
        /// What it was set to.
        value: f32,
        /// The range that it may take, in words.
        allowed: &'static str,
    },
    /// The bytes are not a model that this release can run.
    #[error("not a usable faceswarm model: {0}")]
    Model(String),
}

impl Error {
    /// Each rule is a setting's name, its value if it has one, its range, and that range in words.
    pub(crate) fn check_ranges<const N: usize>(
        rules: [(&'static str, Option<f32>, std::ops::RangeInclusive<f32>, &'static str); N],
    ) -> Result<(), Self> {
        rules.into_iter().try_for_each(|(name, value, range, allowed)| match value {
            Some(value) if !range.contains(&value) => Err(Self::Setting { name, value, allowed }),
            _ => Ok(()),
        })
    }
}
