//! `faceswarm run`, and `faceswarm` alone. `follow` shares the `playback` modules.

#[cfg_attr(not(feature = "window"), path = "no_display.rs")]
mod display;
mod flags;
mod outputs;
pub(super) mod playback;
pub(super) mod playback_flags;
mod playback_outputs;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use faceswarm_core::Tracker;
use faceswarm_sinks::hiding;

pub(crate) use self::flags::Run;
use self::playback::{Playback, say_smallest_face};
use super::search_flags::flag_error;
use crate::people::{Everyone, Identifier};
use crate::pipeline::{Backup, FaceSource, Replay};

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
        let replay = self.replay.as_deref().map(Replay::open).transpose()?;
        let source = playback.open_source(None)?;
        let size = source.current().size();
        let plain = Tracker::new(&model, &settings).map_err(flag_error)?;
        if self.blur {
            settings =
                hiding::tracker_settings(&settings, [size.width, size.height].map(|side| side as usize));
        }
        let tracker = Tracker::new(&model, &settings).map_err(flag_error)?;
        let faces = match replay {
            Some(mut replay) => {
                replay.backup = self.blur.then_some(Backup { hiding: tracker, plain });
                FaceSource::Replay(Box::new(replay))
            }
            None => FaceSource::Tracker(Box::new(tracker)),
        };
        let mut pipeline = playback.start(source, faces, size, self.style())?;
        pipeline.identifier = self.people.then(|| Identifier::new(Everyone::default()));
        outputs::attach(self, &playback.spec, &outputs, &mut pipeline)?;
        if self.replay.is_none() || self.blur {
            say_smallest_face(pipeline.source.current(), &settings, &model);
        }
        playback.play(pipeline)
    }
}
