//! What the user should hear of while the work goes on.

use std::path::PathBuf;

use crate::classify::Rates;

/// Each is given to the caller's [`Listener`](crate::Listener) as it happens.
#[derive(Debug, thiserror::Error)]
pub enum Note {
    #[error("{0:#}")]
    Unreadable(anyhow::Error),
    #[error("there is no picture in {folder}")]
    NoPhoto { folder: PathBuf },
    #[error("there is no picture or video in {folder}")]
    NoPhotoOrVideo { folder: PathBuf },
    #[error("no face found in {0}")]
    NoFace(PathBuf),
    #[error("{file} is a copy of {original}, so it is left out")]
    Copy { file: PathBuf, original: String },
    #[error("{0} is animated, and only its first frame is added")]
    FirstFrameAdded(PathBuf),
    #[error("{0} is animated, and only its first frame is searched")]
    FirstFrameSearched(PathBuf),
    #[error(
        "the face at {cx:.0},{cy:.0} in {photo} is too small, blurred or turned to be known, so its matches are only lookalikes"
    )]
    Unreliable { photo: PathBuf, cx: f32, cy: f32 },
    #[error("{gallery} has the faces of {name} already, so none are added")]
    AlreadyAdded { gallery: PathBuf, name: String },
    #[error(
        "another faceswarm has added or forgotten {name} in {gallery} meanwhile, so this one stores no more of it"
    )]
    Cancelled { gallery: PathBuf, name: String },
    #[error("{file} is in the gallery as {name}")]
    StoredAs { file: PathBuf, name: String },
    #[error("{gallery} is read-only, so a temporary copy is brought up to date each time that it is opened")]
    ReadOnly { gallery: String },
    #[error("{gallery} is of format {from}, and becomes format {to}")]
    NewFormat { gallery: String, from: i32, to: i32 },
    #[error(
        "{gallery} was made with other weights: describing its {faces} faces again from their crops; it is safe to interrupt"
    )]
    OtherWeights { gallery: String, faces: usize },
    #[error("{path} is passed over, since {reason}")]
    PassedOver { path: PathBuf, reason: &'static str },
    #[error("{photo} names {name:?}, but {cause}")]
    NameNotTaken { photo: PathBuf, name: String, cause: anyhow::Error },
    #[error("the crop of face {face} is damaged ({cause}); the face is kept, but will match nobody")]
    DamagedCrop { face: i64, cause: anyhow::Error },
    #[error("the column `{0}` is left out, since it does not hold 1 and 0, or yes and no")]
    ColumnLeftOut(String),
    #[error("no face found in {count} of {all} pictures, which are left out; the first is {first}")]
    FacelessRows { count: usize, all: usize, first: PathBuf },
    #[error("with no `person` column each picture counts as a new person, so the rates may flatter")]
    NoPersonColumn,
    #[error(
        "warning: {class} is right {percent}% of the time on its worse side; below 80% a filter hardly helps, so add examples or leave it unticked"
    )]
    WeakClass { class: String, percent: f32 },
    #[error("{class}: {rates}")]
    Fitted { class: String, rates: Rates },
}
