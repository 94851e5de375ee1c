//! The flags of `run`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{ArgGroup, Parser};
use faceswarm_core::{Settings, Visits};
use faceswarm_mqtt::Address;
use faceswarm_sinks::overlay::{Draw, Style};

use super::playback_flags::PlaybackFlags;
use crate::cli::console::ranged;
use crate::cli::identity_flags::IdentityFlags;
use crate::cli::search_flags::SearchFlags;
use crate::cli::usage::UsageError;

/// Unlike the command line, it is not shown to the machine's other users.
const PASSWORD_VARIABLE: &str = "FACESWARM_MQTT_PASSWORD";

const EXAMPLES: &str = "\
Keys: Q or Esc quit, Space pause, M mirror, P particles, N next iteration, S snapshot

Examples:
  faceswarm run --size 1280x720 --log today.jsonl
  faceswarm run demo --particles
  faceswarm run --headless --people --events -
  faceswarm run --headless --known family/ --mqtt mqtt://localhost --events %F.jsonl --crops faces/ --append
  faceswarm run clip.mp4 --headless --blur --output hidden.mp4
  faceswarm run clip.mp4 --replay clip.jsonl
  ffmpeg -i clip.mp4 -f yuv4mpegpipe - | faceswarm run - --headless --log -";

/// Follow the faces in a camera, a video or the demo
#[derive(Parser)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("visits").args(["events", "mqtt"]).multiple(true))]
pub(crate) struct Run {
    #[command(flatten)]
    pub(super) playback: PlaybackFlags,
    /// Give each face a `person`, which lasts when they leave and come back
    #[arg(long)]
    pub(super) people: bool,
    /// Name these people: a gallery, or a folder with a folder of photos for each name; implies --people
    #[arg(long, value_name = "PATH")]
    pub(super) known: Option<PathBuf>,
    /// Write a JSON line whenever someone arrives or leaves; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pub(super) events: Option<PathBuf>,
    /// Publish the events and who is there, as Home Assistant expects: mqtt://USER@HOST:PORT/TOPIC, with any
    /// password in FACESWARM_MQTT_PASSWORD
    // As text, since clap would repeat a bad value, password and all.
    #[arg(long, value_name = "URL")]
    mqtt: Option<String>,
    /// Go on with the log, the events and the crops of an earlier run, however it ended
    #[arg(long)]
    pub(super) append: bool,
    /// Log one frame in so many seconds, and those in which someone comes or goes
    #[arg(long, value_name = "SECONDS", requires = "log")]
    #[arg(value_parser = ranged(0.0, 86_400.0), allow_negative_numbers = true)]
    pub(super) log_every: Option<f32>,
    /// Someone has left once they have been out of view for this long
    #[arg(long, value_name = "SECONDS", default_value_t = Visits::LEAVE_AFTER, requires = "visits")]
    #[arg(value_parser = ranged(0.0, 86_400.0), allow_negative_numbers = true)]
    pub(super) leave_after: f32,
    /// Save the best frame of each track here, upright, and a snapshot of each arrival
    #[arg(long, value_name = "DIR")]
    pub(super) crops: Option<PathBuf>,
    /// Store the best frame of each track in this gallery, to search with `gallery serve`
    #[cfg(feature = "gallery")]
    #[arg(long, value_name = "FILE")]
    pub(super) gallery: Option<PathBuf>,
    /// Hide faces in the window and in --output, small and faint ones too; `faceswarm redact` is the surer way
    #[arg(long)]
    pub(super) blur: bool,
    /// The marks on each face in the window and in --output: `all` or `none`
    #[arg(long, value_name = "MARKS", default_value = "all")]
    pub(super) draw: Draw,
    /// Draw the swarm's particles in the window and in --output
    #[arg(long)]
    pub(super) particles: bool,
    /// Draw the faces of a recorded log, in place of searching
    #[arg(long, value_name = "LOG", requires = "source")]
    pub(super) replay: Option<PathBuf>,
    /// How strongly slow faces are steadied; 0 is off
    #[arg(long, value_name = "N", default_value_t = Settings::default().smoothing, allow_negative_numbers = true)]
    pub(super) smoothing: f32,
    #[command(flatten)]
    pub(super) search: SearchFlags,
    #[command(flatten)]
    pub(super) identity: IdentityFlags,
}

impl Run {
    /// Besides the window.
    pub(super) fn output_count(&self) -> usize {
        let named = [&self.playback.log, &self.playback.output, &self.events, &self.crops];
        named.into_iter().flatten().count()
            + usize::from(self.gallery().is_some())
            + usize::from(self.mqtt.is_some())
    }

    pub(super) fn finds_people(&self) -> bool {
        self.people || self.known.is_some()
    }

    pub(super) fn broker(&self) -> Result<Option<Address>> {
        let password = std::env::var(PASSWORD_VARIABLE).ok().filter(|password| !password.is_empty());
        let address = self.mqtt.as_deref().map(|text| text.parse::<Address>()?.or_password(password));
        Ok(address.transpose().map_err(|error| UsageError(format!("--mqtt: {error}")))?)
    }

    pub(super) fn gallery(&self) -> Option<&Path> {
        #[cfg(feature = "gallery")]
        return self.gallery.as_deref();
        #[cfg(not(feature = "gallery"))]
        None
    }

    pub(super) fn style(&self) -> Style {
        Style { draw: self.draw, blur: self.blur, particles: self.particles, ..Style::default() }
    }
}
