//! What the user should hear of while the work goes on.

use faceswarm_core::People;

/// Each is given to the caller's `tell` as it happens.
#[derive(Debug, thiserror::Error)]
pub enum Note {
    #[error("{log} says nothing about frame {frame}; frames that it does not cover {}", if *are_searched { "are searched" } else { "get no boxes" })]
    NotInLog { log: String, frame: u64, are_searched: bool },
    #[error("{log} has frames that were not played, such as {frame}; is it the log of this video?")]
    NotPlayed { log: String, frame: u64 },
    #[error("{} people have been seen; from now on those seen longest ago are forgotten", People::MAX)]
    RosterFull,
    #[error("{0} {verb} told apart", verb = if *.0 == 1 { "person was" } else { "people were" })]
    ToldApart(u64),
    #[error("{0} was never recognised, so nobody was followed")]
    NeverRecognised(String),
    #[error("no face was at that place at or after that time, so nobody was followed")]
    NobodyThere,
}
