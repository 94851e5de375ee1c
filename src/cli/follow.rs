//! `faceswarm follow`: a steady crop that follows a face.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use faceswarm_core::people::Known;
use faceswarm_core::{FramingSettings, IdentityModel, People, Recogniser, Tracker, Who};
use faceswarm_log::Labels;
use faceswarm_pictures::pixels::{Size, SizeOrShape};
use faceswarm_pipeline::{Framing, Identity, Search, Wanted, parse_seconds};
use faceswarm_sinks::overlay::Style;
use faceswarm_sinks::video::{Destination, Sound, VideoFormat};
use faceswarm_sources::{Source, SourceSpec};

use super::console::ranged;
use super::identity_flags::{self, IdentityFlags};
use super::known;
use super::portrait::Portraits;
use super::run::playback::{Playback, say_smallest_face};
use super::run::playback_flags::PlaybackFlags;
use super::run::playback_outputs::{line_file, log_header, start_log};
use super::search_flags::SearchFlags;
use super::usage::UsageError;
use crate::messages::say;

/// A camera's usual mode would leave nothing to zoom into.
const CAMERA_SIZE: Size = Size { width: 1280, height: 720 };

/// Crop the picture to follow a face, as a camera operator would
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm follow --size 1920x1080 --output-size 1280x720 --output /dev/video10
  faceswarm follow talk.mp4 --headless --output-size 9:16 --output vertical.mp4
  faceswarm follow panel.mp4 --who ann.jpg --output ann.mp4
  faceswarm follow panel.mp4 --who Ann --known family/ --output ann.mp4
  faceswarm follow --who all --headless --output - | ffplay -")]
pub(crate) struct Follow {
    #[command(flatten)]
    playback: PlaybackFlags,
    /// The size of the video that is made, or a shape such as 9:16 for the largest that the source holds [default: the source's]
    #[arg(long, value_name = "WxH")]
    output_size: Option<SizeOrShape>,
    /// Whom to follow: `main`, `all`, the person in a photo, a name from --known, or whoever is at X,Y@SECONDS
    #[arg(long, value_name = "WHO", default_value = "main")]
    who: PathBuf,
    /// The people whom --who may name: a gallery, or a folder with a folder of photos for each name
    #[arg(long, value_name = "PATH")]
    known: Option<PathBuf>,
    /// Multiplies the speed of every pan and zoom
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = ranged(0.1, 10.0), allow_negative_numbers = true)]
    speed: f32,
    /// The smallest crop is this many times smaller than the largest; 1 only pans
    #[arg(long, value_name = "N", default_value_t = 3.0, value_parser = ranged(1.0, 20.0), allow_negative_numbers = true)]
    max_zoom: f32,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    identity: IdentityFlags,
}

impl Follow {
    pub fn execute(&self) -> Result<ExitCode> {
        let mut playback = Playback::new(&self.playback)?;
        let (settings, model) = (self.search.settings()?, self.search.load_model()?);
        let (photos, log) = (known::files(self.known.as_deref()), line_file(&self.playback.log, false)?);
        let inputs = [self.search.model_file(), self.identity.file(), Some(&self.who)].into_iter().flatten();
        let mut outputs =
            self.playback.reserve(&playback.spec, inputs.chain(photos.iter().map(AsRef::as_ref)))?;
        log.iter().try_for_each(|log| log.reserve(&mut outputs))?;
        let identity = self.identity.load()?;
        let known =
            self.known.as_deref().map(|path| known::load(path, &self.identity, &identity)).transpose()?;
        let (who, wanted) = self.who(known.as_ref(), &identity)?;
        let labels = Labels { persons: wanted.is_some(), names: known.is_some() };
        let source = playback.open_source(Some(CAMERA_SIZE))?;
        let mut search = Search::new(Tracker::new(&model, &settings)?);
        if wanted.is_some() {
            let mut people = People::new(Recogniser::new(&identity));
            known.into_iter().for_each(|known| people.know(known));
            search = search.with_people(people, Identity::Shown);
        }

        let size = source.current().size();
        let size = self.output_size.map_or(size, |asked| asked.within(size));
        let format = VideoFormat { size, fps: source.info().fps, style: Style::default() };
        let sound = self.sound(&playback.spec, &source);
        let mut pipeline = playback.start(source, search, size, format.style)?;
        let mut operator = FramingSettings::default();
        (operator.who, operator.speed, operator.max_zoom) = (who, self.speed, self.max_zoom);
        let framing = pipeline.framing.insert(Framing::new(operator, size)?);
        (framing.wanted, framing.source_has_cuts) = (wanted, !playback.is_camera());
        let is_sole_output = self.playback.log.is_none();
        if let Some(writer) =
            self.playback.video_writer(format, sound.as_ref(), is_sole_output, &outputs, &mut pipeline)?
        {
            pipeline.sinks.push(Box::new(writer));
        }
        if let Some(log) = &log {
            let settings =
                self.search.describe().into_iter().chain(identity_flags::logged(&identity)).collect();
            let header = log_header(&self.playback, &playback.spec, settings, &pipeline);
            pipeline.log = Some(start_log(log, header, labels, None, pipeline.sinks.is_empty(), &outputs)?);
        }
        say_smallest_face(pipeline.source.current(), &settings, &model, false);
        playback.play(pipeline)
    }

    fn who(&self, known: Option<&Known>, identity: &IdentityModel) -> Result<(Who, Option<Wanted>)> {
        let (text, name) = (self.who.to_str(), self.who.display());
        if let Some(known) = known {
            let misuse = format!("with --known, give --who one of these names: {}", known::listed(known));
            let (name, _) = known::find(known, &self.who).ok_or(UsageError(misuse))?;
            return Ok((Who::Chosen, Some(Wanted::Name(name.clone()))));
        }
        let misuse = format!(
            "--who takes `main`, `all`, a photo or X,Y@SECONDS, and there is no file {name}; a name needs --known"
        );
        Ok(match text {
            Some("main") => (Who::Main, None),
            Some("all") => (Who::All, None),
            _ if self.who.exists() => {
                (Who::Chosen, Some(Wanted::Photo(Portraits::new(identity).embed(&self.who)?.into())))
            }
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
