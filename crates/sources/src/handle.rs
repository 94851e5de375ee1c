//! An open source, as the thread that uses its frames sees it.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use crossbeam_channel::RecvTimeoutError;

use super::capture::{Capture, STALL};
use super::channel::Message;
use super::frame::Frame;
use super::note::Note;
use super::reader::{Delivery, Gap, SourceInfo};
use super::spec::{SourceOptions, SourceSpec};

pub enum Event<'a> {
    Frame(&'a Frame),
    /// Nothing came in the time given.
    Idle,
    /// A live source has stopped delivering, for this reason. It may come back.
    Gap(&'static str),
    End,
}

pub struct Source {
    capture: Capture,
    current: Frame,
    /// The first frame, which `open` waits for, has yet to be handed out.
    holding_first: bool,
    last_heard: Instant,
    gap: Option<Gap>,
    /// It outlasts `gap` if the first frames after one are damaged.
    is_gap_unreported: bool,
    dropped: u64,
    damaged: u64,
    tell: fn(Note),
}

impl Source {
    /// Opens the source and waits for its first frame, so one that has none fails here.
    /// `tell` may be called on any thread. A video file has no notes.
    pub fn open(spec: &SourceSpec, options: SourceOptions, tell: fn(Note)) -> Result<Self> {
        let mut source = Self {
            capture: Capture::start(spec, options, tell)?,
            current: Frame::default(),
            holding_first: false,
            last_heard: Instant::now(),
            gap: None,
            is_gap_unreported: false,
            dropped: 0,
            damaged: 0,
            tell,
        };
        if source.next_frame()?.is_none() {
            bail!("{} holds no frame that can be read", source.info().name);
        }
        source.holding_first = true;
        Ok(source)
    }

    /// From now on, delivers frames at their own pace and not as fast as they can be read.
    pub fn play_in_real_time(&self) {
        self.capture.play_in_real_time();
    }

    pub fn info(&self) -> &SourceInfo {
        &self.capture.info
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

    /// Waits at most `timeout` for something to happen.
    pub fn poll(&mut self, timeout: Duration) -> Result<Event<'_>> {
        if std::mem::take(&mut self.holding_first) {
            return Ok(Event::Frame(&self.current));
        }
        match self.capture.messages.receive(timeout) {
            Ok(Message::Frame(frame)) => Ok(self.accept(frame)),
            Ok(Message::Unreadable(error)) => {
                (self.tell)(Note::Unreadable(error));
                self.damaged += 1;
                Ok(Event::Idle)
            }
            Ok(Message::Lost(gap, note)) => {
                (self.tell)(note);
                Ok(self.begin(gap))
            }
            Ok(Message::End(result)) => result.map(|()| Event::End),
            Err(RecvTimeoutError::Disconnected) => Ok(Event::End),
            Err(RecvTimeoutError::Timeout) => Ok(self.check_for_stall()),
        }
    }

    fn accept(&mut self, frame: Frame) -> Event<'_> {
        let used = std::mem::replace(&mut self.current, frame);
        self.capture.messages.recycle(Message::Frame(used));
        self.last_heard = Instant::now();
        self.dropped += self.current.dropped_before;
        if self.gap.take().is_some() {
            self.is_gap_unreported = true;
            (self.tell)(Note::Resumed { name: self.info().name.clone() });
        }
        // Decoding here and not on the capture thread means that a dropped frame costs nothing.
        match self.current.decode() {
            Ok(()) => {
                self.current.follows_gap = std::mem::take(&mut self.is_gap_unreported);
                Event::Frame(&self.current)
            }
            Err(cause) => {
                if self.damaged == 0 {
                    (self.tell)(Note::DamagedFrame { name: self.info().name.clone(), cause });
                }
                self.damaged += 1;
                Event::Idle
            }
        }
    }

    fn check_for_stall(&mut self) -> Event<'_> {
        if self.info().delivery != Delivery::Live || self.gap.is_some() || self.last_heard.elapsed() < STALL {
            return Event::Idle;
        }
        (self.tell)(Note::Stalled { name: self.info().name.clone(), silence: STALL });
        self.begin(Gap::Stalled)
    }

    fn begin(&mut self, gap: Gap) -> Event<'_> {
        if self.gap.replace(gap) == Some(gap) { Event::Idle } else { Event::Gap(gap.reason()) }
    }
}
