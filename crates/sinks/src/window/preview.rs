//! The window that shows a run.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, RecvTimeoutError, unbounded};
use faceswarm_files::output::Outputs;
use faceswarm_pictures::picture;
use faceswarm_sources::handoff::Inlet;
use minifb::{ScaleMode, WindowOptions};

use super::display::USES_X11;
use super::keys::{self, Action, KeyListener};
use super::letterbox::Letterbox;
use crate::canvas::Canvas;
use crate::controls::Controls;
use crate::note::Note;
use crate::overlay::{Style, draw_frame, text_scale};
use crate::processed::ProcessedCopy;

/// Keys and resizes are noticed only during an update, so there is one this often even with no frames.
const POLL: Duration = Duration::from_millis(40);
const REPAINT: Duration = Duration::from_millis(250);

pub struct PreviewWindow {
    window: minifb::Window,
    actions: Receiver<Action>,
    style: Style,
    canvas: Canvas,
    letterbox: Letterbox,
    tell: fn(Note),
}

impl PreviewWindow {
    /// `width` and `height` are the frames'. The window starts at a size that suits a laptop's screen.
    pub fn open(source: &str, width: usize, height: usize, style: Style, tell: fn(Note)) -> Result<Self> {
        let fit = (1280.0 / width as f32).min(800.0 / height as f32);
        let zoom = fit.min(if width.max(height) <= 400 { 2.0 } else { 1.0 });
        let [width, height] = [width, height].map(|side| ((side as f32 * zoom) as usize).max(32));
        let options = WindowOptions {
            resize: true,
            // On X11 minifb stretches pixel by pixel even at the same size, which costs as much as decoding.
            scale_mode: if USES_X11 { ScaleMode::UpperLeft } else { ScaleMode::AspectRatioStretch },
            ..WindowOptions::default()
        };
        let title = format!("faceswarm - {source}");
        let mut window =
            minifb::Window::new(&title, width, height, options).map_err(|error| anyhow!("{error:?}"))?;
        // Waiting for frames sets the pace; minifb's own limit would only add delay.
        window.set_target_fps(0);
        let (send, actions) = unbounded();
        window.set_input_callback(Box::new(KeyListener::new(send)));
        Ok(Self { window, actions, style, canvas: Canvas::default(), letterbox: Letterbox::default(), tell })
    }

    /// Shows frames until they end or the user quits. A photo stays until they do.
    pub fn show(&mut self, copies: &Inlet<ProcessedCopy>, controls: &Controls, is_photo: bool) -> Result<()> {
        let (mut copy, mut painted) = (None::<ProcessedCopy>, Instant::now());
        while self.window.is_open() && !controls.is_stopping() {
            let mut is_new = false;
            match copies.receive(POLL) {
                Ok(newer) if controls.is_paused() && copy.is_some() => copies.recycle(newer),
                Ok(newer) => {
                    copy.replace(newer).into_iter().for_each(|old| copies.recycle(old));
                    (is_new, self.style.iteration) = (true, None);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(_) if is_photo && copy.as_ref().is_some_and(|it| it.frame.number == 0) => {
                    std::thread::sleep(POLL)
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
            let pressed = self.handle_keys(copy.as_ref(), controls);
            match &copy {
                Some(copy) if is_new || pressed || painted.elapsed() > REPAINT => {
                    self.paint(copy, controls)?;
                    painted = Instant::now();
                    if is_new {
                        controls.set_window_latency(copy.frame.arrived.elapsed());
                    }
                }
                _ => self.window.update(),
            }
        }
        Ok(())
    }

    fn paint(&mut self, copy: &ProcessedCopy, controls: &Controls) -> Result<()> {
        let canvas = &mut self.canvas;
        draw_frame(canvas, copy.processed(), self.style);
        let scale = text_scale(canvas);
        canvas.label(&controls.status_line(), [0.0, 0.0], [0.0, 0.0], scale, 0xffffff);
        canvas.label(keys::HELP, [0.0, canvas.height as f32], [0.0, 1.0], scale, 0xc8c8c8);
        let (width, height) = self.window.get_size();
        let canvas = if USES_X11 { self.letterbox.fit(canvas, width, height) } else { canvas };
        let shown = self.window.update_with_buffer(&canvas.pixels, canvas.width, canvas.height);
        shown.map_err(|error| anyhow!("cannot draw in the window: {error:?}"))
    }

    fn handle_keys(&mut self, copy: Option<&ProcessedCopy>, controls: &Controls) -> bool {
        let mut pressed = false;
        while let Ok(action) = self.actions.try_recv() {
            pressed = true;
            match (action, copy) {
                (Action::Quit, _) => controls.stop(),
                (Action::Pause, _) => controls.toggle_pause(),
                (Action::Mirror, _) => self.style.mirror ^= true,
                (Action::Particles, _) => self.style.particles ^= true,
                (Action::Step, Some(copy)) => self.step(copy, controls),
                (Action::Snapshot, Some(copy)) => self.snapshot(copy),
                (Action::Step | Action::Snapshot, None) => {}
            }
            controls.show_particles(self.style.particles);
        }
        pressed
    }

    /// Pauses on the first iteration, or goes to the next. After the last comes the outcome.
    fn step(&mut self, copy: &ProcessedCopy, controls: &Controls) {
        if !controls.is_paused() {
            controls.toggle_pause();
        }
        let next = self.style.iteration.map_or(0, |shown| shown + 1);
        (self.style.particles, self.style.iteration) =
            (true, (next < copy.flight.iterations()).then_some(next));
    }

    fn snapshot(&mut self, copy: &ProcessedCopy) {
        draw_frame(&mut self.canvas, copy.processed(), self.style);
        let names = (1..).map(|number| PathBuf::from(format!("faceswarm-{number}.png")));
        let path = names.into_iter().find(|path| !path.exists()).unwrap_or_default();
        match picture::save(&self.canvas.to_rgb(), &path, &Outputs::default()) {
            Ok(()) => (self.tell)(Note::Saved(path)),
            Err(error) => (self.tell)(Note::NotSaved(error)),
        }
    }
}
