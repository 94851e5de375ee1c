//! `faceswarm follow`: a steady crop that follows a face.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use faceswarm_core::{FramingSettings, People, Tracker, Who};
use faceswarm_pictures::pixels::Size;
use faceswarm_pipeline::{Framing, Identity, Search, parse_seconds};
use faceswarm_sinks::overlay::Style;
use faceswarm_sinks::video::{Destination, Sound, VideoFormat};
use faceswarm_sources::{Source, SourceSpec};

use super::console::ranged;
use super::portrait::Portraits;
use super::run::playback::{Playback, say_smallest_face};
use super::run::playback_flags::PlaybackFlags;
use super::search_flags::SearchFlags;
use super::usage::UsageError;
use crate::messages::say;

/// A camera's usual mode would leave nothing to zoom into.
const CAMERA_SIZE: Size = Size { width: 1280, height: 720 };

/// Crop the picture to follow a face, as a camera operator would
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm follow --size 1920x1080 --output-size 1280x720 --output /dev/video10
  faceswarm follow talk.mp4 --headless --output-size 1080x1920 --output vertical.mp4
  faceswarm follow panel.mp4 --who ann.jpg --output ann.mp4
  faceswarm follow --who all --headless --output - | ffplay -")]
pub(crate) struct Follow {
    #[command(flatten)]
    playback: PlaybackFlags,
    /// The size of the video that is made [default: the source's]
    #[arg(long, value_name = "WxH")]
    output_size: Option<Size>,
    /// Whom to follow: `main`, `all`, the person in a photo, or whoever is at X,Y@SECONDS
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
        let (settings, model) = (self.search.settings()?, self.search.load_model()?);
        let (who, photo) = self.who()?;
        let outputs =
            self.playback.reserve(&playback.spec, self.search.model_file().into_iter().chain(photo))?;
        let person = photo.map(|photo| Portraits::new(&Default::default()).embed(photo)).transpose()?;
        let source = playback.open_source(Some(CAMERA_SIZE))?;
        let mut search = Search::new(Tracker::new(&model, &settings)?);
        if person.is_some() {
            search = search.with_people(People::default(), Identity::Shown);
        }

        let size = self.output_size.unwrap_or(source.current().size());
        let format = VideoFormat { size, fps: source.info().fps, style: Style::default() };
        let sound = self.sound(&playback.spec, &source);
        let mut pipeline = playback.start(source, search, size, format.style)?;
        let mut operator = FramingSettings::default();
        (operator.who, operator.speed, operator.max_zoom) = (who, self.speed, self.max_zoom);
        let framing = pipeline.framing.insert(Framing::new(operator, size)?);
        (framing.photo, framing.source_has_cuts) = (person, !playback.is_camera());
        let is_sole_output = self.playback.log.is_none();
        if let Some(writer) =
            self.playback.video_writer(format, sound.as_ref(), is_sole_output, &outputs, &mut pipeline)?
        {
            pipeline.sinks.push(Box::new(writer));
        }
        self.playback.start_log(self.search.describe(), photo.is_some(), &outputs, &mut pipeline)?;
        say_smallest_face(pipeline.source.current(), &settings, &model, false);
        playback.play(pipeline)
    }

    /// With the photo, if it is one.
    fn who(&self) -> Result<(Who, Option<&Path>)> {
        let (text, name) = (self.who.to_str(), self.who.display());
        let misuse =
            format!("--who takes `main`, `all`, a photo or X,Y@SECONDS, and there is no file {name}");
        Ok(match text {
            Some("main") => (Who::Main, None),
            Some("all") => (Who::All, None),
            _ if self.who.exists() => (Who::Chosen, Some(&self.who)),
            _ => (text.and_then(pointed_at).ok_or(UsageError(misuse))?, None),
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

/// From `X,Y@SECONDS`, or `X,Y` for the start.
fn pointed_at(text: &str) -> Option<Who> {
    let (place, time) = text.split_once('@').unwrap_or((text, "0"));
    let (x, y) = place.split_once(',')?;
    let [x, y] = [x, y].map(|number| number.trim().parse().ok().filter(|number: &f32| number.is_finite()));
    Some(Who::At { x: x?, y: y?, time: parse_seconds(time)? })
}
