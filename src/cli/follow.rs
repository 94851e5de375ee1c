//! `faceswarm follow`: a steady crop that follows a face.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use faceswarm_core::{Settings, Tracker};
use faceswarm_pictures::pixels::Size;
use faceswarm_sinks::overlay::Style;
use faceswarm_sinks::video::{Destination, Sound, VideoFormat};
use faceswarm_sources::{Source, SourceSpec};

use super::console::ranged;
use super::portrait::Portraits;
use super::run::playback::{Playback, say_smallest_face};
use super::run::playback_flags::PlaybackFlags;
use super::search_flags::{SearchFlags, flag_error};
use super::usage::UsageError;
use crate::framing::{Framer, Manner, Who};
use crate::messages::say;
use crate::people::{Identifier, OnePerson};
use crate::pipeline::FaceSource;

/// A camera's usual mode would leave nothing to zoom into.
const CAMERA_SIZE: Size = Size { width: 1280, height: 720 };
/// A speaker across a hall is smaller than `run` looks for: down to this share of the shorter side.
const SMALLEST_FACE_SHARE: f32 = 0.05;
const SMALLEST_FACE_PIXELS: f32 = 24.0;

/// Crop the picture to follow a face, as a camera operator would
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm follow --size 1920x1080 --output-size 1280x720 --output /dev/video10
  faceswarm follow talk.mp4 --headless --output-size 1080x1920 --output vertical.mp4
  faceswarm follow panel.mp4 --who ann.jpg --output ann.mp4
  faceswarm follow --who all --headless --output - | ffplay -")]
#[command(mut_arg("min_face", |flag| flag.help("Smallest face to look for [default: 24 or a twentieth of the shorter side]")))]
pub(crate) struct Follow {
    #[command(flatten)]
    playback: PlaybackFlags,
    /// The size of the video that is made [default: the source's]
    #[arg(long, value_name = "WxH")]
    output_size: Option<Size>,
    /// Whom to follow: `main`, `all`, or the person in a photo
    #[arg(long, value_name = "WHO", default_value = "main")]
    who: PathBuf,
    /// Multiplies the speed of every pan and zoom
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = ranged(0.1, 10.0), allow_negative_numbers = true)]
    speed: f32,
    /// The smallest crop is this many times smaller than the largest; 1 only pans
    #[arg(long, value_name = "N", default_value_t = 3.0, value_parser = ranged(1.0, 20.0), allow_negative_numbers = true)]
    max_zoom: f32,
    #[command(flatten)]
    search: SearchFlags,
}

impl Follow {
    pub fn execute(&self) -> Result<ExitCode> {
        let mut playback = Playback::new(&self.playback)?;
        let (mut settings, model) = (self.search.settings()?, self.search.load_model()?);
        let (who, photo) = self.who()?;
        let outputs =
            self.playback.reserve(&playback.spec, self.search.model_file().into_iter().chain(photo))?;
        let person = photo.map(|photo| Portraits::new().embed(photo)).transpose()?;
        let source = playback.open_source(Some(CAMERA_SIZE))?;
        settings.min_face = Some(smallest_face(&settings, source.current().size()));
        let tracker = Tracker::new(&model, &settings).map_err(flag_error)?;

        let size = self.output_size.unwrap_or(source.current().size());
        let format = VideoFormat { size, fps: source.info().fps, style: Style::default() };
        let sound = self.sound(&playback.spec, &source);
        let mut pipeline =
            playback.start(source, FaceSource::Tracker(Box::new(tracker)), size, format.style)?;
        let manner = Manner { output: size, speed: self.speed.into(), max_zoom: self.max_zoom.into() };
        pipeline.identifier = person.map(|person| Identifier::new(OnePerson::new(person)));
        pipeline.framer = Some(Framer::new(who, manner, !playback.is_camera()));
        let is_sole_output = self.playback.log.is_none();
        if let Some(writer) =
            self.playback.video_writer(format, sound.as_ref(), is_sole_output, &outputs, &mut pipeline)?
        {
            pipeline.sinks.push(Box::new(writer));
        }
        self.playback.start_log(self.search.describe(), &outputs, &mut pipeline)?;
        say_smallest_face(pipeline.source.current(), &settings, &model);
        playback.play(pipeline)
    }

    /// With the photo, if it is one.
    fn who(&self) -> Result<(Who, Option<&Path>)> {
        let misuse =
            format!("--who takes `main`, `all` or a photo, and there is no file {}", self.who.display());
        Ok(match self.who.to_str() {
            Some("main") => (Who::Main, None),
            Some("all") => (Who::All, None),
            _ => {
                ensure!(self.who.exists(), UsageError(misuse));
                (Who::Person(OnePerson::NUMBER), Some(&self.who))
            }
        })
    }

    fn sound(&self, spec: &SourceSpec, source: &Source) -> Option<Sound> {
        match (spec, Destination::parse(self.playback.output.as_ref()?)) {
            // A named pipe can be read only once.
            (SourceSpec::Video(file), Destination::File(video))
                if file.is_file() && Sound::fits_in(&video) =>
            {
                return Some(Sound { file: file.clone(), start: source.current().timestamp.unwrap_or(0.0) });
            }
            (SourceSpec::Video(_) | SourceSpec::Stream(_), _) => {
                say!("the output has no sound, which is kept only from a file to a file such as .mp4 or .mkv")
            }
            _ => {}
        }
        None
    }
}

fn smallest_face(settings: &Settings, Size { width, height }: Size) -> f32 {
    let usual = (SMALLEST_FACE_SHARE * width.min(height) as f32).max(SMALLEST_FACE_PIXELS);
    settings.min_face.unwrap_or(usual.min(settings.max_face.unwrap_or(usual)))
}
