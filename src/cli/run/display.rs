//! Showing a run in a window, if one can be had.

use anyhow::Result;
use faceswarm_pictures::pixels::Size;
use faceswarm_sinks::controls::Controls;
use faceswarm_sinks::overlay::Style;
use faceswarm_sinks::window::{self, PreviewWindow};

use crate::messages::{say, tell};
use faceswarm_pipeline::{Pipeline, Summary};

pub type Window = PreviewWindow;

/// Whether a window is worth trying.
pub fn prepare() -> bool {
    let has_display = window::has_display();
    if has_display && let Err(error) = window::avoid_input_method() {
        say!("cannot restart without XMODIFIERS ({error}); if the window fails to open, unset it");
    }
    has_display
}

pub fn open(source: &str, size: Size, style: Style, wanted: bool, headless: bool) -> Option<Window> {
    if !wanted {
        if !headless {
            say!("there is no display (DISPLAY is not set); running headless");
        }
        return None;
    }
    let opened = PreviewWindow::open(source, size.width as usize, size.height as usize, style, tell);
    opened.inspect_err(|error| say!("there is no display that works ({error}); running headless")).ok()
}

/// The window stays open on a photo, if that has only the one frame.
pub fn run(
    pipeline: Pipeline<'_>,
    window: Option<Window>,
    controls: &Controls,
    is_photo: bool,
) -> Result<Summary> {
    let Some(mut window) = window else { return pipeline.run(controls, None) };
    let (outlet, copies) = faceswarm_sources::handoff::channel(1);
    std::thread::scope(|scope| {
        let worker = scope.spawn(move || pipeline.run(controls, Some(outlet)));
        let shown = window.show(&copies, controls, is_photo);
        controls.stop();
        let summary = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        shown.and(summary)
    })
}
