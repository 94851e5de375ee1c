//! `faceswarm run`, and `faceswarm` alone. `follow` shares the `playback` modules.

#[cfg_attr(not(feature = "window"), path = "no_display.rs")]
mod display;
mod flags;
mod outputs;
pub(super) mod playback;
pub(super) mod playback_flags;
mod playback_outputs;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use faceswarm_core::{Covers, People, Tracker};
use faceswarm_log::Replay;
use faceswarm_pipeline::{Identity, Replayer, Search};

pub(crate) use self::flags::Run;
use self::playback::{Playback, say_smallest_face};
use super::redact::IS_EDITS;
use super::search_flags::flag_error;
use super::usage::UsageError;
use crate::messages::tell;

impl Run {
    pub fn execute(&self) -> Result<ExitCode> {
        self.run(false)
    }

    /// `faceswarm` with no command: the first working camera, or else the demo.
    pub fn execute_bare() -> Result<ExitCode> {
        Self::parse_from(["run"]).run(true)
    }

    fn run(&self, demo_will_do: bool) -> Result<ExitCode> {
        let mut playback = Playback::new(&self.playback)?;
        playback.demo_will_do = demo_will_do;
        let (mut settings, model) = (self.search.settings()?, self.search.load_model()?);
        settings.smoothing = self.smoothing;
        settings.check().map_err(flag_error)?;
        let outputs = outputs::reserve(self, &playback.spec)?;
        let replay = self.replay.as_deref().map(|log| Replay::open(log, tell)).transpose()?;
        let misuse =
            "that log holds corrections, which --replay would leave out; give it to `redact --edits`";
        ensure!(
            !replay.as_ref().is_some_and(|log| log.settings.contains_key(IS_EDITS)),
            UsageError(misuse.into())
        );
        let has_persons = self.people || replay.as_ref().is_some_and(|replay| replay.has_persons);
        let source = playback.open_source(None)?;
        let mut search = match (replay.map(|replay| Replayer::new(replay, tell)), self.blur) {
            (Some(replayer), true) => Search::new(replayer.hiding(&model, &settings, source.current())?),
            (Some(replayer), false) => Search::new(replayer),
            (None, true) => Search::new(Covers::new(&model, &settings)?),
            (None, false) => Search::new(Tracker::new(&model, &settings)?),
        };
        // A replay's tracks keep their numbers and persons, unless they are asked for afresh.
        if self.people || self.gallery().is_some() && self.replay.is_none() {
            search = search.with_people(
                People::default(),
                if self.people { Identity::Shown } else { Identity::Checked },
            );
        }
        let size = source.current().size();
        let mut pipeline = playback.start(source, search, size, self.style())?;
        outputs::attach(self, &playback.spec, has_persons, &outputs, &mut pipeline)?;
        if self.replay.is_none() || self.blur {
            say_smallest_face(pipeline.source.current(), &settings, &model, self.blur);
        }
        playback.play(pipeline)
    }
}
