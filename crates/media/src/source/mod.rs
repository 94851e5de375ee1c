//! Where frames come from. Every source runs on a capture thread that feeds a channel.

#[cfg(feature = "camera")]
pub mod camera;
mod capture;
mod colour;
pub mod demo;
mod folder;
mod frame;
mod spec;
mod video;
pub mod y4m;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use crossbeam_channel::RecvTimeoutError;

use crate::handoff::Inlet;
use crate::say;
use capture::Message;
pub use colour::{pack, unpack};
pub use frame::Frame;
pub use spec::{CameraChoice, NoCamera, Size, SourceSpec};

/// How long a live source may be silent before the user is told.
const STALL: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, Default)]
pub struct SourceOptions {
    /// A wish to a camera. Any other source is scaled to it.
    pub size: Option<Size>,
    /// A wish to a camera, and the rate of a folder or the demo.
    pub fps: Option<f64>,
    /// Keep the colours. The grey frame is the same either way.
    pub colour: bool,
}

/// What a source said of itself on opening.
#[derive(Debug, Clone)]
pub struct SourceInfo {
    /// For the log and the window's title. It holds no password.
    pub name: String,
    /// The stated rate. Frames' own times are the truth.
    pub fps: f64,
    /// How many frames there are, roughly, if that is known.
    pub frames: Option<u64>,
}

pub enum Event<'a> {
    Frame(&'a Frame),
    /// Nothing came in the time given.
    Idle,
    /// The camera has stopped delivering, for this reason. It may come back.
    Gap(&'static str),
    End,
}

/// An open source.
pub struct Source {
    info: SourceInfo,
    inlet: Inlet<Message>,
    current: Frame,
    /// The first frame, which `open` waits for, has yet to be handed out.
    holding_first: bool,
    colour: bool,
    real_time: Arc<AtomicBool>,
    watch_for_stalls: bool,
    last_heard: Instant,
    interrupted: bool,
    dropped: u64,
    damaged: u64,
    /// Stops whatever the capture thread may be waiting on.
    _guard: Option<video::Guard>,
}

impl Source {
    /// Opens the source and waits for its first frame, so one that has none fails here.
    pub fn open(spec: &SourceSpec, options: SourceOptions) -> Result<Self> {
        let real_time = Arc::new(AtomicBool::new(false));
        let capture::Started { info, inlet, guard } = capture::start(spec, options, real_time.clone())?;
        let mut source = Self {
            info,
            inlet,
            current: Frame::default(),
            holding_first: false,
            colour: options.colour,
            real_time,
            watch_for_stalls: matches!(spec, SourceSpec::Camera(_) | SourceSpec::Stream(_)),
            last_heard: Instant::now(),
            interrupted: false,
            dropped: 0,
            damaged: 0,
            _guard: guard,
        };
        if source.next_frame()?.is_none() {
            bail!("{} holds no frame that can be read", source.info.name);
        }
        source.holding_first = true;
        Ok(source)
    }

    /// From now on, delivers frames at their own pace and not as fast as they can be read.
    pub fn play_in_real_time(&self) {
        self.real_time.store(true, Ordering::Relaxed);
    }

    pub fn info(&self) -> &SourceInfo {
        &self.info
    }

    /// The frame last handed out, or before that the first.
    pub fn current(&self) -> &Frame {
        &self.current
    }

    /// Frames passed over because a newer one had arrived.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// Frames skipped because they could not be decoded.
    pub fn damaged(&self) -> u64 {
        self.damaged
    }

    /// Waits for the next frame. `None` at the end. A damaged video gives what it can, then an error.
    pub fn next_frame(&mut self) -> Result<Option<&Frame>> {
        loop {
            match self.poll(Duration::from_millis(250))? {
                Event::Frame(_) => return Ok(Some(&self.current)),
                Event::End => return Ok(None),
                Event::Idle | Event::Gap(_) => {}
            }
        }
    }

    /// Waits at most `patience` for something to happen.
    pub fn poll(&mut self, patience: Duration) -> Result<Event<'_>> {
        if std::mem::take(&mut self.holding_first) {
            return Ok(Event::Frame(&self.current));
        }
        match self.inlet.receive(patience) {
            Ok(Message::Frame(frame)) => Ok(self.accept(frame)),
            Ok(Message::Unreadable(error)) => {
                say!("{error:#}");
                self.damaged += 1;
                Ok(Event::Idle)
            }
            #[cfg(feature = "camera")]
            Ok(Message::Unplugged) => {
                self.interrupted = true;
                Ok(Event::Gap("unplugged"))
            }
            Ok(Message::End(result)) => result.map(|()| Event::End),
            Err(RecvTimeoutError::Disconnected) => Ok(Event::End),
            Err(RecvTimeoutError::Timeout) => Ok(self.check_for_stall()),
        }
    }

    fn accept(&mut self, frame: Frame) -> Event<'_> {
        let used = std::mem::replace(&mut self.current, frame);
        self.inlet.recycle(Message::Frame(used));
        self.last_heard = Instant::now();
        self.dropped += self.current.dropped_before;
        if std::mem::take(&mut self.interrupted) {
            say!("{} is delivering frames again", self.info.name);
        }
        // Decoding here and not on the capture thread means that a dropped frame costs nothing.
        match self.current.develop(self.colour) {
            Ok(()) => Event::Frame(&self.current),
            Err(error) => {
                if self.damaged == 0 {
                    say!(
                        "skipping a damaged frame from {}: {error:#}; any more are only counted",
                        self.info.name
                    );
                }
                self.damaged += 1;
                Event::Idle
            }
        }
    }

    fn check_for_stall(&mut self) -> Event<'_> {
        if !self.watch_for_stalls || self.interrupted || self.last_heard.elapsed() < STALL {
            return Event::Idle;
        }
        self.interrupted = true;
        say!(
            "{} has stalled: no frame for {} s; still waiting (check its connection)",
            self.info.name,
            STALL.as_secs()
        );
        Event::Gap("stalled")
    }
}
