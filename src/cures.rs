//! The flag or the command that helps with a library's error or note. The libraries know of neither.

use std::error::Error;

use faceswarm_ffmpeg::TooLarge;
use faceswarm_files::output::AlreadyExists;

use crate::messages::say;

/// The error and its causes, each with its cure. Whatever shows or stores an error uses this.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().map(|cause| with_cure(cause).unwrap_or_else(|| cause.to_string()));
    causes.collect::<Vec<_>>().join(": ")
}

pub(crate) fn say_error(error: &anyhow::Error) {
    say!("{}", describe(error));
}

pub(crate) fn tell_of_source(note: faceswarm_sources::Note) {
    use faceswarm_sources::Note::*;
    match &note {
        NoFirstFrame { .. } => say!("{note} (`faceswarm cameras` lists the others)"),
        _ => say!("{note}"),
    }
}

#[cfg(feature = "gallery")]
pub(crate) fn tell_of_gallery(note: faceswarm_gallery::Note) {
    use faceswarm_gallery::Note::*;
    match &note {
        Unreadable(error) => say_error(error),
        FirstFrameAdded(_) => say!("{note}; `run --gallery` takes them all"),
        _ => say!("{note}"),
    }
}

fn with_cure(cause: &(dyn Error + 'static)) -> Option<String> {
    #[cfg(feature = "gallery")]
    if let Some(error) = cause.downcast_ref() {
        return Some(of_gallery(error));
    }
    if cause.is::<AlreadyExists>() {
        return Some(format!("{cause}; choose another name or add --overwrite"));
    }
    if cause.is::<faceswarm_server::CannotListen>() {
        return Some(format!("{cause} (leave out --port to take a free one)"));
    }
    if cause.is::<TooLarge>() {
        return Some(format!("{cause}; scale it down with --size"));
    }
    (cause.downcast_ref().map(of_source))
        .or_else(|| cause.downcast_ref().map(of_log))
        .or_else(|| cause.downcast_ref().map(of_measure))
        .or_else(|| cause.downcast_ref().map(of_redact))
}

fn of_source(error: &faceswarm_sources::Error) -> String {
    use faceswarm_sources::Error::*;
    match error {
        NoCameraNumbered(_) => format!("{error}; `faceswarm cameras` lists those that can"),
        NoCameraNamed(_) => format!("{error}; `faceswarm cameras` lists the cameras"),
        DamagedVideo { .. } => error.to_string(),
    }
}

fn of_log(error: &faceswarm_log::Error) -> String {
    use faceswarm_log::Error::*;
    match error {
        Empty { .. } => format!("{error}; `faceswarm run --log FILE` writes one"),
        NoTracks { .. } => format!("{error}; `faceswarm run --people --log FILE` records them"),
        UnreadableCrops { .. } => format!("{error}; --crops takes one that `run --crops` wrote"),
    }
}

fn of_measure(error: &faceswarm_measure::Error) -> String {
    use faceswarm_measure::Error::*;
    match error {
        TooManyFrames { fitting, .. } => format!("{error}; set --frames to {fitting} or less"),
        MixedSizes => format!("{error}; give them one with --size"),
        NoFaceFits => "no face of --min-face fits in the frame; lower it".into(),
        WarpedTooLarge => format!("{error}; lower --scale"),
    }
}

fn of_redact(error: &faceswarm_redact::Error) -> String {
    use faceswarm_redact::Error::*;
    match error {
        IdleRegion { .. } => format!("--hide {error}"),
        UnknownTrack(_) => format!("--keep-id {error}; take the number from the review page or the log"),
        CsvLog { .. } => format!("{error}; give --replay a .jsonl log"),
        NoDigest { .. } => format!("{error}; make a new one with `faceswarm redact --log`"),
    }
}

#[cfg(feature = "gallery")]
fn of_gallery(error: &faceswarm_gallery::Error) -> String {
    use faceswarm_gallery::Error::*;
    match error {
        NoGallery(_) => {
            format!("{error}; make one with `faceswarm gallery add`, or name yours with --gallery")
        }
        NotAGallery(_) => format!("{error}; name another file with --gallery"),
        DamagedFace(face) => format!("{error}; remove it with `gallery forget --face {face}`"),
        OtherModel { .. } => format!(
            "{error}; name the same model, or have `gallery add --identity-model` describe the faces again"
        ),
        ModelGone(_) => format!("{error} (if it has moved, name it with --identity-model)"),
        ModelChanged(_) => format!("{error}; `gallery add --identity-model` describes the faces again"),
        NotInPlace(_) => format!("{error}; `gallery add` it from where it is now, or `gallery forget` it"),
        NoPerson(_) => format!("{error}; `faceswarm gallery people` lists everyone"),
        NameTaken(_) => format!("{error}; if the two are one person, `gallery merge` them"),
        NoFace(_) | BadName(_) | NobodyToMerge | NoFaceLeft => error.to_string(),
        NoNewClass => format!("{error}; name one with --class to replace it"),
    }
}

#[cfg(all(test, feature = "gallery"))]
mod tests {
    use super::*;

    #[test]
    fn a_cause_gets_its_cure_under_any_context() {
        let error = anyhow::Error::from(faceswarm_gallery::Error::DamagedFace(7)).context("in the gallery a");
        let expected = "in the gallery a: face 7 is damaged; remove it with `gallery forget --face 7`";
        assert_eq!(describe(&error), expected);
    }
}
