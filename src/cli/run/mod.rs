//! `faceswarm run`, and `faceswarm` alone. `follow` shares the `playback` modules.

#[cfg_attr(not(feature = "window"), path = "no_display.rs")]
mod display;
mod flags;
mod outputs;
pub(super) mod playback;
pub(super) mod playback_flags;
pub(super) mod playback_outputs;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use faceswarm_core::{Covers, People, Recogniser, Tracker};
use faceswarm_log::{Labels, Replay};
use faceswarm_mqtt::Publisher;
use faceswarm_pipeline::{Identity, Replayer, Search};

pub(crate) use self::flags::Run;
use self::outputs::RunOutputs;
use self::playback::{Playback, say_smallest_face};
use super::known;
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
        let outputs = RunOutputs::reserve(self, &playback.spec)?;
        let replay = self.replay.as_deref().map(|log| Replay::open(log, tell)).transpose()?;
        let misuse =
            "that log holds corrections, which --replay would leave out; give it to `redact --edits`";
        ensure!(
            !replay.as_ref().is_some_and(|log| log.settings.contains_key(IS_EDITS)),
            UsageError(misuse.into())
        );
        let identity = self.identity.load()?;
        let known =
            self.known.as_deref().map(|path| known::load(path, &self.identity, &identity)).transpose()?;
        // A replay's tracks keep their numbers, persons and names, unless they are asked for afresh.
        let labels = match &replay {
            Some(replay) if !self.finds_people() => replay.labels,
            _ => Labels { persons: self.finds_people(), names: known.is_some() },
        };
        let source = playback.open_source(None)?;
        let mut search = match (replay.map(|replay| Replayer::new(replay, tell)), self.blur) {
            (Some(replayer), true) => Search::new(replayer.hiding(&model, &settings, source.current())?),
            (Some(replayer), false) => Search::new(replayer),
            (None, true) => Search::new(Covers::new(&model, &settings)?),
            (None, false) => Search::new(Tracker::new(&model, &settings)?),
        };
        if self.finds_people() || self.gallery().is_some() && self.replay.is_none() {
            let mut people = People::new(Recogniser::new(&identity));
            known.into_iter().for_each(|known| people.know(known));
            search = search
                .with_people(people, if self.finds_people() { Identity::Shown } else { Identity::Checked });
        }
        search.numbered_after = outputs.earlier.numbers;
        let size = source.current().size();
        let mut pipeline = playback.start(source, search, size, self.style())?;
        let publisher = outputs.attach(&playback.spec, labels, &identity, &mut pipeline)?;
        if self.replay.is_none() || self.blur {
            say_smallest_face(pipeline.source.current(), &settings, &model, self.blur);
        }
        let status = playback.play(pipeline);
        if publisher.is_none_or(Publisher::finish) { status } else { status.map(|_| ExitCode::FAILURE) }
    }
}
