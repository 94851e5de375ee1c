//! Why a request was refused.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::upload::MAX_PHOTO_BYTES;
use crate::error::Error;

#[derive(Debug, thiserror::Error)]
pub(super) enum ApiError {
    #[error("{0}")]
    Gone(&'static str),
    #[error("That photo is past the limit of {} MB. Scale it down.", MAX_PHOTO_BYTES / 1_000_000)]
    PhotoTooLarge,
    #[error("{0:#}")]
    Refused(anyhow::Error),
    #[error(transparent)]
    Failed(anyhow::Error),
}

pub(super) const NO_FACE: ApiError = ApiError::Gone("That face is no longer in the gallery.");

impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast_ref() {
            Some(Error::NoPerson(_)) => Self::Gone("That person has been merged with another, or forgotten."),
            Some(Error::NoFace(_)) => NO_FACE,
            Some(
                cause @ (Error::BadName(_) | Error::NameTaken(_) | Error::NobodyToMerge | Error::NoFaceLeft),
            ) => Self::Refused(anyhow::anyhow!("Nothing was changed: {cause}.")),
            _ => Self::Failed(error),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = match self {
            Self::Gone(_) => StatusCode::NOT_FOUND,
            Self::PhotoTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Refused(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Failed(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, format!("{self:#}")).into_response()
    }
}
