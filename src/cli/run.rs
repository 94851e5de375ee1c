//! `faceswarm run`, and `faceswarm` alone.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use faceswarm_core::{Settings, Tracker};
use faceswarm_log::{LogWriter, Record, RunRecord};
use faceswarm_media::files::output;
use faceswarm_media::say;
use faceswarm_media::sink::Sink;
use faceswarm_media::sink::crops::TrackCrops;
use faceswarm_media::sink::overlay::Style;
use faceswarm_media::sink::video::VideoWriter;
use faceswarm_media::source::{CameraChoice, NoCamera, Size, Source, SourceOptions, SourceSpec};
use indicatif::{ProgressBar, ProgressStyle};

use super::UsageError;
use super::search_flags::{SearchFlags, flag_error};
use crate::pipeline::{Finder, Pipeline, Replay, Summary};
use faceswarm_media::controls::Controls;

const EXAMPLES: &str = "\
Keys: Q or Esc quit, Space pause, M mirror, P particles, S snapshot

Examples:
  faceswarm run --size 1280x720 --log today.jsonl
  faceswarm run demo --particles
  faceswarm run clip.mp4 --headless --blur --output hidden.mp4
  faceswarm run clip.mp4 --replay clip.jsonl
  ffmpeg -i clip.mp4 -f yuv4mpegpipe - | faceswarm run - --headless --log -";

/// Follow the faces in a camera, a video or the demo
#[derive(Debug, Parser)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Run {
    /// A camera (index, device or name), a video file or address, a folder of frames, `-` for y4m on
    /// standard input, or `demo` [default: the first working camera]
    source: Option<OsString>,
    /// Write the faces as JSON Lines, or as CSV if the name ends in .csv; `-` is standard output
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Open no window; any source but a camera then runs as fast as it can
    #[arg(long)]
    headless: bool,
    /// Write the annotated video, in the format that the name's ending says
    #[arg(long, value_name = "VIDEO")]
    output: Option<PathBuf>,
    /// Save the best frame of each track here, upright
    #[arg(long, value_name = "DIR")]
    crops: Option<PathBuf>,
    /// Store the best frame of each track in this gallery, to search with `gallery serve`
    #[cfg(feature = "gallery")]
    #[arg(long, value_name = "FILE")]
    gallery: Option<PathBuf>,
    /// Hide faces in the window and in --output; a face that is missed is not hidden
    #[arg(long)]
    blur: bool,
    /// Draw the swarm's particles in the window and in --output
    #[arg(long)]
    particles: bool,
    /// Draw the faces of a recorded log, and do not search
    #[arg(long, value_name = "LOG", requires = "source")]
    replay: Option<PathBuf>,
    /// Replace outputs that already exist
    #[arg(long)]
    overwrite: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<NonZeroU64>,
    /// The size to ask a camera for; any other source is scaled to it
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// The rate to ask a camera for, or the rate of a folder or the demo [default: 30]
    #[arg(long, value_name = "N", value_parser = frame_rate, allow_negative_numbers = true)]
    fps: Option<f64>,
    /// How strongly slow faces are steadied; 0 is off
    #[arg(long, value_name = "N", default_value_t = Settings::default().smoothing, allow_negative_numbers = true)]
    smoothing: f32,
    #[command(flatten)]
    search: SearchFlags,
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|fps| (0.01..=1000.0).contains(fps)).ok_or("give a rate from 0.01 to 1000")
}

impl Run {
    pub fn execute(&self) -> Result<ExitCode> {
        self.run(false)
    }

    /// `faceswarm` with no command: the first working camera, or else the demo.
    pub fn execute_bare() -> Result<ExitCode> {
        Self::parse_from(["run"]).run(true)
    }

    /// Whether [`Self::sinks`] will make any, which has to be known before the source is opened.
    fn has_sinks(&self) -> bool {
        self.output.is_some() || self.crops.is_some() || self.gallery().is_some()
    }

    fn gallery(&self) -> Option<&Path> {
        #[cfg(feature = "gallery")]
        return self.gallery.as_deref();
        #[cfg(not(feature = "gallery"))]
        None
    }

    /// Everything that gets each processed frame, besides the log and the window.
    #[cfg_attr(not(feature = "gallery"), allow(unused_variables))]
    fn sinks(&self, spec: &SourceSpec, source: &Source) -> Result<Vec<Box<dyn Sink>>> {
        let mut sinks: Vec<Box<dyn Sink>> = Vec::new();
        #[cfg(feature = "gallery")]
        if let Some(path) = self.gallery() {
            sinks.extend(faceswarm_gallery::Recorder::for_run(path, spec, source)?);
        }
        if let Some(folder) = &self.crops {
            sinks.push(Box::new(TrackCrops::create(folder, self.overwrite)?));
        }
        if let Some(path) = &self.output {
            let size = (source.current().width(), source.current().height());
            sinks.push(Box::new(VideoWriter::create(path, size, source.info().fps, self.style())?));
        }
        Ok(sinks)
    }

    fn run(&self, demo_will_do: bool) -> Result<ExitCode> {
        let wants_window = !self.headless && display::prepare();
        let mut settings = self.search.settings()?;
        settings.smoothing = self.smoothing;
        settings.check().map_err(flag_error)?;
        let mut spec = self
            .source
            .as_deref()
            .map_or(Ok(SourceSpec::Camera(CameraChoice::FirstWorking)), SourceSpec::parse)?;
        self.check_outputs(&spec)?;
        let finder = match &self.replay {
            Some(log) => Finder::Replay(Box::new(Replay::open(log)?)),
            None => Finder::Search(Box::new(Tracker::new(&self.search.load_model()?, &settings)?)),
        };
        let source = self.open(&mut spec, wants_window, demo_will_do)?;
        let is_camera = matches!(spec, SourceSpec::Camera(_));
        // People expect to see themselves as in a mirror.
        let style = Style { mirror: is_camera, ..self.style() };
        let window = display::open(&source, style, wants_window, self.headless);
        if window.is_some() || demo_will_do {
            source.play_in_real_time();
        }
        let controls = Controls::new()?;
        if window.is_none() && self.frames.is_none() && (is_camera || spec == SourceSpec::Demo) {
            say!(
                "Ctrl-C stops{}",
                if self.log.is_none() { "; `faceswarm run --log FILE` records the faces" } else { "" }
            );
        }
        let pipeline = Pipeline {
            sinks: self.sinks(&spec, &source)?,
            log: self.start_log(&source, &settings)?,
            progress: if window.is_some() { ProgressBar::hidden() } else { self.progress_bar(&source) },
            source,
            finder,
            most_frames: self.frames.map(NonZeroU64::get),
            is_live: spec.is_live(),
        };
        let summary = display::run(pipeline, window, &controls)?;
        report(&summary);
        // A camera's damaged frames are part of life. A folder's are inputs that could not be read.
        Ok(if summary.damaged > 0 && !is_camera { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn style(&self) -> Style {
        Style { blur: self.blur, particles: self.particles, mirror: false }
    }

    fn open(&self, spec: &mut SourceSpec, wants_window: bool, demo_will_do: bool) -> Result<Source> {
        if self.fps.is_some()
            && matches!(spec, SourceSpec::Video(_) | SourceSpec::Stream(_) | SourceSpec::Y4m(_))
        {
            say!("--fps has no effect here: a video keeps its own timing");
        }
        let options =
            SourceOptions { size: self.size, fps: self.fps, colour: wants_window || self.has_sinks() };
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

    /// Before anything is opened, so that a refusal leaves nothing behind.
    fn check_outputs(&self, spec: &SourceSpec) -> Result<()> {
        if self.output.as_ref().is_some_and(|video| video.extension().is_none()) {
            bail!(UsageError("--output needs a name that ends in a video format, such as out.mp4".into()));
        }
        let mut taken: Vec<&Path> =
            spec.path().into_iter().chain(self.replay.as_deref()).chain(self.gallery()).collect();
        for path in self.log.iter().filter(|log| *log != Path::new("-")).chain(&self.output) {
            if taken.iter().any(|other| output::same_file(path, other)) {
                bail!(UsageError(format!(
                    "{} is named twice; give each output a name of its own",
                    path.display()
                )));
            }
            output::check_free(path, self.overwrite)?;
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            ensure!(
                folder.is_none_or(Path::is_dir),
                "cannot create {}: make its folder first",
                path.display()
            );
            taken.push(path);
        }
        Ok(())
    }

    fn start_log(&self, source: &Source, settings: &Settings) -> Result<Option<LogWriter>> {
        let Some(path) = &self.log else { return Ok(None) };
        let mut described = self.search.describe();
        described.insert("smoothing".into(), super::search_flags::as_typed(settings.smoothing));
        if let Some(log) = &self.replay {
            described = [("replay".into(), log.to_string_lossy().into())].into_iter().collect();
        }
        let mut log = LogWriter::create(path, self.overwrite, false)?;
        log.write(&Record::Run(RunRecord::new(source.info().name.clone(), described)))?;
        Ok(Some(log))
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

fn report(&Summary { frames, frames_with_faces, dropped, damaged, search_ms, elapsed }: &Summary) {
    let damaged = if damaged > 0 { format!(", {damaged} damaged") } else { String::new() };
    say!(
        "{frames} frames in {:.1} s, {frames_with_faces} with faces, {dropped} dropped{damaged}; search {:.2} ms a frame",
        elapsed.as_secs_f64(),
        search_ms / frames.max(1) as f64
    );
}

#[cfg(feature = "window")]
mod display {
    use super::*;
    use faceswarm_media::sink::window::{self, Window};

    /// Whether a window is worth trying.
    pub fn prepare() -> bool {
        let has_display = window::has_display();
        if has_display {
            window::avoid_input_method();
        }
        has_display
    }

    pub fn open(source: &Source, style: Style, wanted: bool, headless: bool) -> Option<Window> {
        if !wanted {
            if !headless {
                say!("there is no display (DISPLAY is not set); running headless");
            }
            return None;
        }
        let opened =
            Window::open(&source.info().name, source.current().width(), source.current().height(), style);
        opened.inspect_err(|error| say!("there is no display that works ({error}); running headless")).ok()
    }

    pub fn run(pipeline: Pipeline, window: Option<Window>, controls: &Controls) -> Result<Summary> {
        match window {
            Some(mut window) => pipeline.run_in(&mut window, controls),
            None => pipeline.run_headless(controls),
        }
    }
}

#[cfg(not(feature = "window"))]
mod display {
    use std::convert::Infallible;

    use super::*;

    pub fn prepare() -> bool {
        false
    }

    pub fn open(_source: &Source, _style: Style, _wanted: bool, headless: bool) -> Option<Infallible> {
        if !headless {
            say!("this build has no `window` feature; running headless");
        }
        None
    }

    pub fn run(pipeline: Pipeline, _window: Option<Infallible>, controls: &Controls) -> Result<Summary> {
        pipeline.run_headless(controls)
    }
}
