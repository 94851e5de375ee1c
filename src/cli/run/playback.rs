//! What `run` and `follow` both do: open a source, and play it with a window or a progress bar until it ends.

use std::io::IsTerminal;
use std::num::NonZeroU64;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use faceswarm_core::{Model, Settings, Space};
use faceswarm_files::walk;
use faceswarm_pictures::pixels::Size;
use faceswarm_sinks::controls::Controls;
use faceswarm_sinks::overlay::Style;
use faceswarm_sinks::video::Destination;
use faceswarm_sources::{CameraChoice, Frame, NoCamera, Source, SourceOptions, SourceSpec};
use indicatif::{ProgressBar, ProgressStyle};

use super::display::{self, Window};
use super::playback_flags::PlaybackFlags;
use crate::cli::usage::UsageError;
use crate::cures::{describe, tell_of_source};
use crate::messages::{say, tell};
use crate::signals;
use faceswarm_pipeline::{Area, Pipeline, Search, Summary};

pub(crate) struct Playback<'a> {
    flags: &'a PlaybackFlags,
    pub spec: SourceSpec,
    /// With no camera, the demo is played.
    pub demo_will_do: bool,
    wants_window: bool,
    window: Option<Window>,
    controls: Controls,
}

impl<'a> Playback<'a> {
    /// Call it before any thread starts, since it may change the environment.
    pub fn new(flags: &'a PlaybackFlags) -> Result<Self> {
        let wants_window = !flags.headless && display::prepare();
        let first_camera = Ok(SourceSpec::Camera(CameraChoice::FirstWorking));
        let spec = flags.source.as_deref().map_or(first_camera, SourceSpec::parse)?;
        Ok(Self {
            flags,
            spec,
            demo_will_do: false,
            wants_window,
            window: None,
            controls: Controls::default(),
        })
    }

    pub fn is_camera(&self) -> bool {
        matches!(self.spec, SourceSpec::Camera(_))
    }

    /// A camera is asked for `camera_size`, unless the flags give one.
    pub fn open_source(&mut self, camera_size: Option<Size>) -> Result<Source> {
        let PlaybackFlags { size, fps, ref source, .. } = *self.flags;
        if fps.is_some()
            && matches!(self.spec, SourceSpec::Video(_) | SourceSpec::Stream(_) | SourceSpec::Y4m(_))
        {
            say!("--fps has no effect here: a video keeps its own timing");
        }
        let options = SourceOptions { size: size.or(camera_size.filter(|_| self.is_camera())), fps };
        match Source::open(&self.spec, options, tell_of_source) {
            Err(error) if error.is::<NoCamera>() && self.demo_will_do => {
                say!("{error}; playing the demo");
                self.spec = SourceSpec::Demo;
                Source::open(&self.spec, options, tell_of_source)
            }
            Err(error) if error.is::<NoCamera>() && source.is_none() => {
                bail!("{error}; connect one, name a video, or try `faceswarm run demo`")
            }
            opened => opened,
        }
    }

    /// Opens the window, for frames of `size`, and gives a pipeline with no output yet.
    pub fn start<'o>(
        &mut self,
        source: Source,
        mut search: Search<'o>,
        size: Size,
        style: Style,
    ) -> Result<Pipeline<'o>> {
        let flags = self.flags;
        // People expect to see themselves as in a mirror.
        let style = Style { mirror: self.is_camera(), ..style };
        self.window = display::open(&source.info().name, size, style, self.wants_window, flags.headless);
        let feeds_camera =
            matches!(flags.output.as_deref().map(Destination::parse), Some(Destination::Loopback(_)));
        if self.window.is_some() || self.demo_will_do || feeds_camera {
            source.play_in_real_time();
        }
        self.controls = Controls::stopped_by(signals::stop_flag()?);
        if self.window.is_none()
            && flags.frames.is_none()
            && (self.is_camera() || self.spec == SourceSpec::Demo)
        {
            let hint = if self.demo_will_do { "; `faceswarm run --log FILE` records the faces" } else { "" };
            say!("Ctrl-C stops{hint}");
        }
        let (width, height) = (source.current().width(), source.current().height());
        let is_outside = |&Area([left, top, right, bottom]): &Area| {
            right <= -0.5 || bottom <= -0.5 || left >= width as f32 - 0.5 || top >= height as f32 - 0.5
        };
        let misuse = format!("--ignore names a rectangle outside the picture, which is {width}x{height}");
        ensure!(!flags.ignore.iter().any(is_outside), UsageError(misuse));
        search.ignored.clone_from(&flags.ignore);
        let mut pipeline = Pipeline::new(source, search);
        self.controls.show_particles(style.particles);
        pipeline.draws_particles = style.particles && flags.output.is_some();
        (pipeline.tell, pipeline.describe) = (tell, describe);
        (pipeline.most_frames, pipeline.is_live) = (flags.frames.map(NonZeroU64::get), self.spec.is_live());
        if self.window.is_none() {
            pipeline.progress = self.progress_bar(&pipeline.source);
        }
        Ok(pipeline)
    }

    pub fn play(self, pipeline: Pipeline<'_>) -> Result<ExitCode> {
        let is_camera = self.is_camera();
        let is_photo = self.spec.path().is_some_and(walk::is_picture);
        let summary = display::run(pipeline, self.window, &self.controls, is_photo)?;
        report(&summary);
        // A camera's damaged frames are part of life. A folder's are inputs that could not be read.
        Ok(if summary.damaged > 0 && !is_camera { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    /// It shows only on a terminal.
    fn progress_bar(&self, source: &Source) -> ProgressBar {
        if self.flags.log.as_deref() == Some(Path::new("-")) && std::io::stdout().is_terminal() {
            return ProgressBar::hidden();
        }
        let (bar, template) =
            match self.flags.frames.map(NonZeroU64::get).into_iter().chain(source.info().frames).min() {
                Some(frames) => (ProgressBar::new(frames), "{bar:16} {percent:>3}%  {wide_msg}"),
                None => (ProgressBar::no_length(), "{pos} frames  {wide_msg}"),
            };
        bar.with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
    }
}

pub(crate) fn say_smallest_face(frame: &Frame, settings: &Settings, model: &Model, is_hiding: bool) {
    let space = if is_hiding { Space::of_covers } else { Space::of_frame };
    match space([frame.width(), frame.height()], settings, model) {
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
