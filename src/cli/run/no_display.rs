//! What stands in for `display.rs` in a build without the `window` feature.

use std::convert::Infallible;

use anyhow::Result;
use faceswarm_pictures::pixels::Size;
use faceswarm_sinks::controls::Controls;
use faceswarm_sinks::overlay::Style;

use crate::messages::say;
use faceswarm_pipeline::{Pipeline, Summary};

pub type Window = Infallible;

pub fn prepare() -> bool {
    false
}

pub fn open(_source: &str, _size: Size, _style: Style, _wanted: bool, headless: bool) -> Option<Window> {
    if !headless {
        say!("this build has no `window` feature; running headless");
    }
    None
}

pub fn run(
    pipeline: Pipeline<'_>,
    _window: Option<Window>,
    controls: &Controls,
    _is_photo: bool,
) -> Result<Summary> {
    pipeline.run(controls, None)
}
