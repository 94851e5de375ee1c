//! The capture thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::{Frame, Size, SourceInfo, SourceOptions, SourceSpec, demo, folder, video, y4m};
use crate::handoff::{self, Closed, Inlet, Outlet};

/// Enough frames read ahead to keep both threads busy.
const READ_AHEAD: usize = 3;

pub(super) enum Message {
    Frame(Frame),
    /// One frame of a folder cannot be read. The rest follow.
    Unreadable(anyhow::Error),
    #[cfg(feature = "camera")]
    Unplugged,
    End(Result<()>),
}

pub(super) enum Step {
    Filled,
    Unreadable(anyhow::Error),
    End,
}

/// Any source but a camera.
pub(super) trait FrameReader: Send {
    /// Sets the frame's pixels and time.
    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step>;
}

pub(super) struct Started {
    pub info: SourceInfo,
    pub inlet: Inlet<Message>,
    pub guard: Option<video::Guard>,
}

pub(super) fn start(
    spec: &SourceSpec,
    options: SourceOptions,
    real_time: Arc<AtomicBool>,
) -> Result<Started> {
    let name = spec.name();
    let own_rate = options.fps.unwrap_or(30.0);
    let mut guard = None;
    let (reader, fps, frames): (Box<dyn FrameReader>, _, _) = match spec {
        #[cfg(feature = "camera")]
        SourceSpec::Camera(choice) => return super::camera::start(choice.clone(), options),
        #[cfg(not(feature = "camera"))]
        SourceSpec::Camera(_) => {
            anyhow::bail!(super::spec::NoCamera("this build has no `camera` feature".into()))
        }
        SourceSpec::Demo => {
            let size = options.size.unwrap_or(demo::SIZE);
            (Box::new(demo::Demo::new(size, own_rate, options.colour)), own_rate, None)
        }
        SourceSpec::Pictures(path) => {
            let folder = folder::Folder::open(path, own_rate, options.colour)?;
            let frames = folder.len();
            (Box::new(folder), own_rate, Some(frames))
        }
        SourceSpec::Y4m(path) => {
            let reader = y4m::open(path.as_deref(), &name)?;
            let fps = reader.fps();
            (Box::new(reader), fps, None)
        }
        SourceSpec::Video(_) | SourceSpec::Stream(_) => {
            let (video, stopper) = video::Video::open(spec, options)?;
            guard = Some(stopper);
            let (fps, frames) = (video.fps(), video.frames());
            (Box::new(video), fps, frames)
        }
    };
    let (outlet, inlet) = handoff::channel(READ_AHEAD);
    let pacer = Pacer::new(spec.is_live());
    spawn(outlet, move |feed| read_all(reader, options.size, &real_time, pacer, feed))?;
    Ok(Started { info: SourceInfo { name, fps, frames }, inlet, guard })
}

/// Runs `work` on a capture thread, which is never joined: it may be stuck in a driver or on a pipe.
pub(super) fn spawn(
    outlet: Outlet<Message>,
    work: impl FnOnce(&mut Feed) -> Result<Result<()>, Closed> + Send + 'static,
) -> Result<()> {
    let body = move || {
        let mut feed = Feed { outlet, spare: None, dropped: 0 };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&mut feed)));
        if let Ok(result) =
            outcome.unwrap_or_else(|_| Ok(Err(anyhow!("reading the source failed unexpectedly"))))
        {
            feed.send(Message::End(result));
        }
    };
    thread::Builder::new().name("capture".into()).spawn(body).context("cannot start the capture thread")?;
    Ok(())
}

fn read_all(
    mut reader: Box<dyn FrameReader>,
    size: Option<Size>,
    real_time: &AtomicBool,
    mut pacer: Pacer,
    feed: &mut Feed,
) -> Result<Result<()>, Closed> {
    for number in 0.. {
        let mut frame = feed.blank()?;
        match reader.read(number, &mut frame) {
            Ok(Step::Filled) => {}
            Ok(Step::Unreadable(error)) => {
                feed.send(Message::Unreadable(error));
                continue;
            }
            Ok(Step::End) => break,
            Err(error) => return Ok(Err(error)),
        }
        if let Some(size) = size {
            frame.resize(size);
        }
        let real_time = real_time.load(Ordering::Relaxed);
        if real_time {
            thread::sleep(pacer.wait_for(frame.time, Instant::now()));
        }
        (frame.number, frame.arrived) = (number, Instant::now());
        // A pipe or a stream may be a camera in disguise, which must not fall behind while it is watched.
        if real_time && pacer.may_be_live { feed.replace(frame) } else { feed.queue(frame) }
    }
    Ok(Ok(()))
}

/// The capture thread's end of the channel.
pub(super) struct Feed {
    outlet: Outlet<Message>,
    spare: Option<Frame>,
    dropped: u64,
}

impl Feed {
    /// A frame to fill, with the buffers of an earlier one where possible.
    pub fn blank(&mut self) -> Result<Frame, Closed> {
        match (self.outlet.spare()?, self.spare.take()) {
            (Some(Message::Frame(frame)), spare) => {
                self.spare = spare;
                Ok(frame)
            }
            (_, spare) => Ok(spare.unwrap_or_default()),
        }
    }

    /// Waits for room.
    fn queue(&mut self, mut frame: Frame) {
        frame.dropped_before = std::mem::take(&mut self.dropped);
        self.send(Message::Frame(frame));
    }

    /// Takes the place of any frames that are still waiting.
    pub fn replace(&mut self, frame: Frame) {
        while let Some(waiting) = self.outlet.take_back() {
            self.dropped += 1;
            let Message::Frame(stale) = waiting else {
                // A notice must get through, so it is the new frame that gives way.
                self.spare = Some(frame);
                return self.send(waiting);
            };
            self.dropped += stale.dropped_before;
            self.spare = Some(stale);
        }
        self.queue(frame);
    }

    pub fn send(&self, message: Message) {
        self.outlet.send(message);
    }
}

/// Holds frames back until their time has come.
struct Pacer {
    /// When a frame was due, and its time.
    anchor: Option<(Instant, f64)>,
    may_be_live: bool,
}

impl Pacer {
    /// After a pause or a slow stretch, playing goes on from here and does not race to catch up.
    const MOST_LATE: f64 = 0.25;
    /// A jump in a file's timestamps is not sat through.
    const MOST_EARLY: f64 = 10.0;

    fn new(may_be_live: bool) -> Self {
        Self { anchor: None, may_be_live }
    }

    fn wait_for(&mut self, time: f64, now: Instant) -> Duration {
        let (then, time_then) = *self.anchor.get_or_insert((now, time));
        // Slightly fast, so that frames which piled up in a live pipe drain away.
        let speed = if self.may_be_live { 1.03 } else { 1.0 };
        let early = (time - time_then) / speed - (now - then).as_secs_f64();
        if !(-Self::MOST_LATE..=Self::MOST_EARLY).contains(&early) {
            self.anchor = Some((now, time));
            return Duration::ZERO;
        }
        Duration::from_secs_f64(early.max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_reader_gets_the_newest_frame_and_a_count_of_the_rest() {
        let (outlet, inlet) = handoff::channel(1);
        let mut feed = Feed { outlet, spare: None, dropped: 0 };
        for number in 0..5 {
            let mut frame = feed.blank().unwrap();
            frame.number = number;
            feed.replace(frame);
        }
        let Ok(Message::Frame(frame)) = inlet.receive(Duration::ZERO) else { panic!("no frame") };
        assert_eq!((frame.number, frame.dropped_before), (4, 4));
        drop(inlet);
        assert!(feed.blank().is_err());
    }

    #[test]
    fn playing_keeps_time_and_does_not_race_after_a_pause() {
        let (mut pacer, start) = (Pacer::new(false), Instant::now());
        let mut wait =
            |time, now_ms| pacer.wait_for(time, start + Duration::from_millis(now_ms)).as_secs_f64();
        let waits = [wait(0.0, 0), wait(0.1, 20), wait(0.2, 5000), wait(0.3, 5010)];
        assert_eq!(waits.map(|seconds| (seconds * 1e3).round()), [0.0, 80.0, 0.0, 90.0]);
    }
}
