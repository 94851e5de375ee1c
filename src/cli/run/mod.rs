//! `faceswarm run`, and `faceswarm` alone.

#[cfg_attr(not(feature = "window"), path = "no_display.rs")]
mod display;
mod flags;
mod outputs;

use std::io::IsTerminal;
use std::num::NonZeroU64;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use faceswarm_core::{Model, Settings, Space, Tracker};
use faceswarm_media::controls::Controls;
use faceswarm_media::sink::overlay::Style;
use faceswarm_media::source::{CameraChoice, Frame, NoCamera, Source, SourceOptions, SourceSpec};
use faceswarm_media::{say, signals};
use indicatif::{ProgressBar, ProgressStyle};

pub(crate) use self::flags::Run;
use super::search_flags::flag_error;
use crate::pipeline::{FaceSource, Pipeline, Replay, Summary};

impl Run {
    pub fn execute(&self) -> Result<ExitCode> {
        self.run(false)
    }

    /// `faceswarm` with no command: the first working camera, or else the demo.
    pub fn execute_bare() -> Result<ExitCode> {
        Self::parse_from(["run"]).run(true)
    }

    fn run(&self, demo_will_do: bool) -> Result<ExitCode> {
        let wants_window = !self.headless && display::prepare();
        let (mut settings, model) = (self.search.settings()?, self.search.load_model()?);
        settings.smoothing = self.smoothing;
        let tracker = Tracker::new(&model, &settings).map_err(flag_error)?;
        let mut spec = self
            .source
            .as_deref()
            .map_or(Ok(SourceSpec::Camera(CameraChoice::FirstWorking)), SourceSpec::parse)?;
        let outputs = outputs::reserve(self, &spec)?;
        let faces = match &self.replay {
            Some(log) => FaceSource::Replay(Box::new(Replay::open(log, self.blur.then_some(tracker))?)),
            None => FaceSource::Tracker(Box::new(tracker)),
        };
        let source = self.open(&mut spec, demo_will_do)?;
        let is_camera = matches!(spec, SourceSpec::Camera(_));
        // People expect to see themselves as in a mirror.
        let style = Style { mirror: is_camera, ..self.style() };
        let window = display::open(&source, style, wants_window, self.headless);
        if window.is_some() || demo_will_do {
            source.play_in_real_time();
        }
        let controls = Controls::stopped_by(signals::stop_flag()?);
        if window.is_none() && self.frames.is_none() && (is_camera || spec == SourceSpec::Demo) {
            say!(
                "Ctrl-C stops{}",
                if self.log.is_none() { "; `faceswarm run --log FILE` records the faces" } else { "" }
            );
        }
        let mut pipeline = Pipeline::new(source, faces);
        (pipeline.most_frames, pipeline.is_live) = (self.frames.map(NonZeroU64::get), spec.is_live());
        if window.is_none() {
            pipeline.progress = self.progress_bar(&pipeline.source);
        }
        outputs::attach(self, &spec, &outputs, &mut pipeline)?;
        if self.replay.is_none() || self.blur {
            say_smallest_face(pipeline.source.current(), &settings, &model);
        }
        let summary = display::run(pipeline, window, &controls)?;
        report(&summary);
        // A camera's damaged frames are part of life. A folder's are inputs that could not be read.
        Ok(if summary.damaged > 0 && !is_camera { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn open(&self, spec: &mut SourceSpec, demo_will_do: bool) -> Result<Source> {
        if self.fps.is_some()
            && matches!(spec, SourceSpec::Video(_) | SourceSpec::Stream(_) | SourceSpec::Y4m(_))
        {
            say!("--fps has no effect here: a video keeps its own timing");
        }
        let options = SourceOptions { size: self.size, fps: self.fps };
        match Source::open(spec, options) {
            Err(error) if error.is::<NoCamera>() && demo_will_do => {
                say!("{error}; playing the demo");
                *spec = SourceSpec::Demo;
                Source::open(spec, options)
            }
            Err(error) if error.is::<NoCamera>() && self.source.is_none() => {
                bail!("{error}; connect one, name a video, or try `faceswarm run demo`")
            }
            opened => opened,
        }
    }

    /// It shows only on a terminal.
    fn progress_bar(&self, source: &Source) -> ProgressBar {
        if self.log.as_deref() == Some(Path::new("-")) && std::io::stdout().is_terminal() {
            return ProgressBar::hidden();
        }
        let (bar, template) =
            match self.frames.map(NonZeroU64::get).into_iter().chain(source.info().frames).min() {
                Some(frames) => (ProgressBar::new(frames), "{bar:16} {percent:>3}%  {wide_msg}"),
                None => (ProgressBar::no_length(), "{pos} frames  {wide_msg}"),
            };
        bar.with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
    }
}

fn say_smallest_face(frame: &Frame, settings: &Settings, model: &Model) {
    match Space::of_frame([frame.width(), frame.height()], settings, model) {
        Some(space) => {
            say!("looking for faces of {:.0} pixels and more; --min-face changes that", space.size[0])
        }
        None => say!(
            "no face of --min-face fits in a {}x{} frame, so none is looked for",
            frame.width(),
            frame.height()
        ),
    }
}

fn report(&Summary { frames, frames_with_faces, dropped, damaged, search_ms, elapsed }: &Summary) {
    let damaged = if damaged > 0 { format!(", {damaged} damaged") } else { String::new() };
    say!(
        "{frames} frames in {:.1} s, {frames_with_faces} with faces, {dropped} dropped{damaged}; search {:.2} ms a frame",
        elapsed.as_secs_f64(),
        search_ms / frames.max(1) as f64
    );
}
