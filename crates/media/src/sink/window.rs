//! The window, which has to live on the main thread.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use minifb::{InputCallback, Key, ScaleMode, WindowOptions};

use super::letterbox::Letterbox;
use super::overlay::{Style, draw_frame, text_scale};
use super::{Canvas, Shot};
use crate::controls::Controls;
use crate::files::output::Outputs;
use crate::handoff::Inlet;
use crate::say;

/// Keys and resizes are noticed only during an update, so there is one this often even with no frames.
const POLL: Duration = Duration::from_millis(40);
const REPAINT: Duration = Duration::from_millis(250);
const KEYS: &str = "Q quit  Space pause  M mirror  P particles  S snapshot";
const USES_X11: bool = cfg!(all(unix, not(target_os = "macos")));

pub struct Window {
    window: minifb::Window,
    keys: Receiver<Key>,
    style: Style,
    canvas: Canvas,
    letterbox: Letterbox,
}

/// Whether there is any sign of a display. Opening the window may still fail.
pub fn has_display() -> bool {
    !USES_X11 || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty())
}

/// minifb crashes if `XMODIFIERS` names an input method that is not running. We take no text, so the
/// program starts itself again without one; changing the variable in place would be unsafe.
/// Call this before reading any input.
pub fn avoid_input_method() {
    #[cfg(all(unix, not(target_os = "macos")))]
    if std::env::var_os("XMODIFIERS").is_some_and(|value| !value.is_empty() && value != "@im=none")
        && let Ok(program) = std::env::current_exe()
    {
        use std::os::unix::process::CommandExt;
        let error = std::process::Command::new(program)
            .args(std::env::args_os().skip(1))
            .env("XMODIFIERS", "@im=none")
            .exec();
        say!("cannot restart without XMODIFIERS ({error}); if the window fails to open, unset it");
    }
}

impl Window {
    /// `width` and `height` are the frames'. The window starts at a size that suits a laptop's screen.
    pub fn open(source: &str, width: usize, height: usize, style: Style) -> Result<Self> {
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
        let (taps, keys) = unbounded();
        window.set_input_callback(Box::new(Taps(taps)));
        Ok(Self { window, keys, style, canvas: Canvas::default(), letterbox: Letterbox::default() })
    }

    /// Shows shots until they end or the user quits.
    pub fn show(&mut self, shots: &Inlet<Shot>, controls: &Controls) -> Result<()> {
        let (mut shot, mut painted) = (None, Instant::now());
        while self.window.is_open() && !controls.is_stopping() {
            let mut is_new = false;
            match shots.receive(POLL) {
                Ok(newer) if controls.is_paused() && shot.is_some() => shots.recycle(newer),
                Ok(newer) => {
                    shot.replace(newer).into_iter().for_each(|old| shots.recycle(old));
                    is_new = true;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            let pressed = self.handle_keys(shot.as_ref(), controls);
            match &shot {
                Some(shot) if is_new || pressed || painted.elapsed() > REPAINT => {
                    self.paint(shot, controls)?;
                    painted = Instant::now();
                    if is_new {
                        controls.set_window_latency(shot.frame.arrived.elapsed());
                    }
                }
                _ => self.window.update(),
            }
        }
        Ok(())
    }

    fn paint(&mut self, shot: &Shot, controls: &Controls) -> Result<()> {
        let canvas = &mut self.canvas;
        draw_frame(canvas, shot.processed(), self.style);
        let scale = text_scale(canvas);
        canvas.label(&controls.status_line(), [0.0, 0.0], [0.0, 0.0], scale, 0xffffff);
        canvas.label(KEYS, [0.0, canvas.height as f32], [0.0, 1.0], scale, 0xc8c8c8);
        let (width, height) = self.window.get_size();
        let canvas = if USES_X11 { self.letterbox.fit(canvas, width, height) } else { canvas };
        let shown = self.window.update_with_buffer(&canvas.pixels, canvas.width, canvas.height);
        shown.map_err(|error| anyhow!("cannot draw in the window: {error:?}"))
    }

    fn handle_keys(&mut self, shot: Option<&Shot>, controls: &Controls) -> bool {
        let mut pressed = false;
        while let Ok(key) = self.keys.try_recv() {
            pressed = true;
            match (key, shot) {
                (Key::Q | Key::Escape, _) => controls.stop(),
                (Key::Space, _) => controls.toggle_pause(),
                (Key::M, _) => self.style.mirror ^= true,
                (Key::P, _) => self.style.particles ^= true,
                (Key::S, Some(shot)) => self.snapshot(shot),
                _ => {}
            }
        }
        pressed
    }

    fn snapshot(&mut self, shot: &Shot) {
        draw_frame(&mut self.canvas, shot.processed(), self.style);
        let names = (1..).map(|number| PathBuf::from(format!("faceswarm-{number}.png")));
        let path = names.into_iter().find(|path| !path.exists()).unwrap_or_default();
        match Outputs::default().write_picture(&path, &self.canvas.to_rgb()) {
            Ok(()) => say!("saved {}", path.display()),
            Err(error) => say!("{error:#}"),
        }
    }
}

/// Polling for keys misses a tap that starts and ends between two frames. The callback gets them all.
struct Taps(Sender<Key>);

impl InputCallback for Taps {
    fn add_char(&mut self, _letter: u32) {}

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        if is_down {
            let _ = self.0.send(key);
        }
    }
}
