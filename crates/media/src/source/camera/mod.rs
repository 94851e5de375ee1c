//! Cameras, through nokhwa. Every call to it is made on the capture thread, as Windows requires.

mod modes;
mod open;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;
mod unpack;

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use crossbeam_channel::{RecvTimeoutError, Sender, unbounded};

use super::capture::{self, Feed, Message, Started};
use super::spec::CameraChoice;
use super::{STALL, SourceInfo, SourceOptions};
use crate::handoff::{self, Closed};
use crate::say;
pub use modes::Mode;
use open::Stream;
pub use open::{explain, ffmpeg_pipe};
pub use system::{devices, modes_of};

/// A driver may fail once and recover, so only this many failures in a row count as a loss.
const FAILURES_IN_A_ROW: u32 = 3;
const RECONNECT_EVERY: Duration = Duration::from_millis(500);

/// A node that says it can capture.
#[derive(Debug, Clone)]
pub struct Device {
    pub index: u32,
    pub name: String,
}

impl std::fmt::Display for Device {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "camera {} ({})", self.index, self.name)
    }
}

enum Progress {
    Trying(Device),
    Opened(Result<SourceInfo>),
}

pub(super) fn start(choice: CameraChoice, options: SourceOptions) -> Result<Started> {
    let (outlet, inlet) = handoff::channel(1);
    let (report, progress) = unbounded();
    capture::spawn(outlet, move |feed| capture(&choice, options, &report, feed).map(Ok))?;
    let mut trying = None;
    loop {
        match progress.recv_timeout(STALL) {
            Ok(Progress::Trying(device)) => trying = Some(device),
            Ok(Progress::Opened(info)) => return Ok(Started { info: info?, inlet, guard: None }),
            Err(RecvTimeoutError::Timeout) => {
                if let Some(device) = trying.take() {
                    say!(
                        "{device} has stalled before its first frame; still waiting (`faceswarm cameras` lists the others)"
                    );
                }
            }
            Err(RecvTimeoutError::Disconnected) => bail!("the camera's driver failed while opening"),
        }
    }
}

fn capture(
    choice: &CameraChoice,
    options: SourceOptions,
    report: &Sender<Progress>,
    feed: &mut Feed,
) -> Result<(), Closed> {
    let announce = |device: &Device| drop(report.send(Progress::Trying(device.clone())));
    let mut stream = match open::choose(choice, options, announce) {
        Ok(stream) => stream,
        Err(error) => return report.send(Progress::Opened(Err(error))).map_err(|_| Closed),
    };
    say!("opened {} as {}", stream.device, stream.mode);
    // Windows reports every mode as 1 frame a second.
    let fps = if stream.mode.fps > 1.0 { stream.mode.fps } else { 30.0 };
    let _ =
        report.send(Progress::Opened(Ok(SourceInfo { name: stream.device.to_string(), fps, frames: None })));
    let (mut number, mut first_arrival, mut failures) = (0, None, 0);
    loop {
        let mut frame = feed.blank()?;
        match stream.read(&mut frame, options.colour) {
            Ok(()) => {
                frame.time =
                    (frame.arrived - *first_arrival.get_or_insert(frame.arrived)).as_micros() as f64 / 1e6;
                frame.number = number;
                (number, failures) = (number + 1, 0);
                feed.replace(frame);
            }
            Err(_) if failures + 1 < FAILURES_IN_A_ROW => failures += 1,
            Err(error) => {
                say!(
                    "{} was unplugged or has failed ({error:#}); waiting for it to come back",
                    stream.device
                );
                let device = stream.device.clone();
                drop(stream);
                feed.send(Message::Unplugged);
                (stream, failures) = (reconnect(&device, options, feed)?, 0);
            }
        }
    }
}

/// Waits for a camera of the same name, which may come back under another index.
fn reconnect(lost: &Device, options: SourceOptions, feed: &mut Feed) -> Result<Stream, Closed> {
    // A twin that was there all along is another camera.
    let is_other = |device: &Device| device.index != lost.index;
    let others: Vec<u32> =
        devices().iter().filter(|device| is_other(device)).map(|device| device.index).collect();
    let since = Instant::now();
    loop {
        thread::sleep(RECONNECT_EVERY);
        feed.blank()?;
        let mut candidates = devices()
            .into_iter()
            .filter(|device| device.name == lost.name && !others.contains(&device.index));
        if let Some(stream) = candidates.find_map(|device| Stream::open(&device, options).ok()) {
            say!(
                "reopened {} as {} after {:.1} s",
                stream.device,
                stream.mode,
                since.elapsed().as_secs_f64()
            );
            return Ok(stream);
        }
    }
}
