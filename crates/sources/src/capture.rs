//! The capture thread. It is never joined: it may be stuck in a driver or on a pipe.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use crossbeam_channel::{Receiver, RecvTimeoutError, unbounded};
use faceswarm_ffmpeg::KillSwitch;
use faceswarm_pictures::pixels::Size;

use super::channel::{FrameSender, Message};
use super::note::Note;
use super::open;
use super::pacer::Pacer;
use super::reader::{Delivery, FrameReader, SourceInfo, Step};
use super::spec::{SourceOptions, SourceSpec};
use crate::handoff::{self, Inlet};

/// How long a live source may be silent before the user is told.
pub(super) const STALL: Duration = Duration::from_secs(2);
/// Ctrl-C ends our ffmpeg too. A run that is stopping has done so by now, and logs no gap for that.
const STOP_GRACE: Duration = Duration::from_millis(200);
/// Enough frames read ahead to keep both threads busy.
const READ_AHEAD: usize = 3;

/// The other thread's side of a running capture. Dropping it ends the capture.
pub(super) struct Capture {
    pub info: SourceInfo,
    pub messages: Inlet<Message>,
    real_time: Arc<AtomicBool>,
    kill_switch: KillSwitch,
}

enum Progress {
    Trying(String),
    Opened(Result<SourceInfo>),
}

impl Capture {
    /// Returns once the source is open.
    pub fn start(spec: &SourceSpec, options: SourceOptions, tell: fn(Note)) -> Result<Self> {
        let (real_time, kill_switch) = (Arc::<AtomicBool>::default(), KillSwitch::default());
        let ((outlet, messages), (report, progress)) = (handoff::channel(READ_AHEAD), unbounded());
        let shared = (spec.clone(), real_time.clone(), kill_switch.clone());
        let body = move || {
            let (spec, real_time, kill_switch) = shared;
            let announce = |name| drop(report.send(Progress::Trying(name)));
            let mut reader = match open::reader(&spec, options, &kill_switch, &announce, tell) {
                Ok(reader) => reader,
                Err(error) => return drop(report.send(Progress::Opened(Err(error)))),
            };
            let _ = report.send(Progress::Opened(Ok(reader.info())));
            let size = options.size.filter(|_| !matches!(spec, SourceSpec::Camera(_)));
            let mut sender = FrameSender::new(outlet);
            let outcome =
                catch_unwind(AssertUnwindSafe(|| read_all(&mut *reader, size, &real_time, &mut sender)));
            sender.send(Message::End(
                outcome.unwrap_or_else(|_| Err(anyhow!("reading the source failed unexpectedly"))),
            ));
        };
        thread::Builder::new()
            .name("capture".into())
            .spawn(body)
            .context("cannot start the capture thread")?;
        Ok(Self { info: wait_until_open(&progress, tell)?, messages, real_time, kill_switch })
    }

    pub fn play_in_real_time(&self) {
        self.real_time.store(true, Ordering::Relaxed);
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.kill_switch.kill();
    }
}

fn wait_until_open(progress: &Receiver<Progress>, tell: fn(Note)) -> Result<SourceInfo> {
    let mut trying = None;
    loop {
        match progress.recv_timeout(STALL) {
            Ok(Progress::Trying(camera)) => trying = Some(camera),
            Ok(Progress::Opened(info)) => return info,
            Err(RecvTimeoutError::Timeout) => {
                if let Some(camera) = trying.take() {
                    tell(Note::NoFirstFrame { camera });
                }
            }
            Err(RecvTimeoutError::Disconnected) => bail!("opening the source failed unexpectedly"),
        }
    }
}

/// Until the source ends or nobody is listening.
fn read_all(
    reader: &mut dyn FrameReader,
    size: Option<Size>,
    real_time: &AtomicBool,
    sender: &mut FrameSender,
) -> Result<()> {
    let delivery = reader.info().delivery;
    let (mut number, mut pacer) = (0, Pacer::new(delivery == Delivery::Buffered));
    while let Ok(mut frame) = sender.blank() {
        match reader.read(number, &mut frame)? {
            Step::Filled => {
                size.inspect(|&size| frame.picture.resize(size));
                let is_paced = delivery != Delivery::Live && real_time.load(Ordering::Relaxed);
                if is_paced {
                    thread::sleep(pacer.wait_for(frame.time, Instant::now()));
                }
                (frame.number, frame.arrived) = (number, Instant::now());
                match (delivery, is_paced) {
                    (Delivery::Live, _) | (Delivery::Buffered, true) => sender.replace(frame),
                    _ => sender.queue(frame),
                }
                number += 1;
            }
            Step::Unreadable(error) => {
                sender.send(Message::Unreadable(error));
                number += 1;
            }
            Step::Lost(gap, note) => {
                thread::sleep(STOP_GRACE);
                sender.send(Message::Lost(gap, note));
            }
            Step::Waiting => {}
            Step::End => break,
        }
    }
    Ok(())
}
