//! The reader for each kind of source.

use anyhow::Result;
use faceswarm_ffmpeg::KillSwitch;

use super::demo::{self, Demo};
use super::note::Note;
use super::reader::FrameReader;
use super::spec::{SourceOptions, SourceSpec};
use super::stream::StreamReader;
use super::video::VideoReader;
use super::{pictures, y4m};

/// The rate of a source that has none of its own.
const DEFAULT_FPS: f64 = 30.0;

/// `announce` is given the name of each camera before it is tried.
#[cfg_attr(not(feature = "camera"), allow(unused_variables))]
pub(super) fn reader(
    spec: &SourceSpec,
    options: SourceOptions,
    kill_switch: &KillSwitch,
    announce: &dyn Fn(String),
    tell: fn(Note),
) -> Result<Box<dyn FrameReader>> {
    let (name, fps) = (spec.name(), options.fps.unwrap_or(DEFAULT_FPS));
    Ok(match spec {
        #[cfg(feature = "camera")]
        SourceSpec::Camera(choice) => {
            Box::new(super::camera::CameraReader::open(choice, options, kill_switch, announce, tell)?)
        }
        #[cfg(not(feature = "camera"))]
        SourceSpec::Camera(_) => {
            anyhow::bail!(super::spec::NoCamera("this build has no `camera` feature".into()))
        }
        SourceSpec::Demo => Box::new(Demo::new(options.size.unwrap_or(demo::SIZE), fps)),
        SourceSpec::Pictures(path) => pictures::open(path, fps)?,
        SourceSpec::Y4m(path) => Box::new(y4m::open(path.as_deref(), &name, options.size)?),
        SourceSpec::Video(path) => Box::new(VideoReader::open(path, options.size, kill_switch)?),
        SourceSpec::Stream(address) => {
            Box::new(StreamReader::open(address, name, options.size, kill_switch)?)
        }
    })
}
