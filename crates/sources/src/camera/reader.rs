//! Reading a camera, and waiting for it when it is lost.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use faceswarm_ffmpeg::KillSwitch;

use super::device::{Device, Platform};
use super::open::{self, OpenCamera, devices};
use super::throttle::Throttle;
use crate::frame::Frame;
use crate::note::Note;
use crate::reader::{Delivery, FrameReader, Gap, SourceInfo, Step};
use crate::spec::{CameraChoice, SourceOptions};

/// A driver may fail once and recover, so only this many failures in a row count as a loss.
const FAILURES_IN_A_ROW: u32 = 3;
const RECONNECT_EVERY: Duration = Duration::from_millis(500);
/// For a camera whose stated rate cannot be true. Windows reports every mode as 1 frame a second.
const USUAL_FPS: f64 = 30.0;

pub(crate) struct CameraReader {
    info: SourceInfo,
    state: State,
    wishes: SourceOptions,
    kill_switch: KillSwitch,
    throttle: Option<Throttle>,
    first_arrival: Option<Instant>,
    tell: fn(Note),
}

enum State {
    Open {
        camera: OpenCamera,
        failures: u32,
    },
    /// `twins` are the cameras of the same name that were there all along.
    Lost {
        device: Device,
        twins: Vec<u32>,
        since: Instant,
    },
}

impl CameraReader {
    pub fn open(
        choice: &CameraChoice,
        wishes: SourceOptions,
        kill_switch: &KillSwitch,
        announce: &dyn Fn(String),
        tell: fn(Note),
    ) -> Result<Self> {
        let camera = open::choose(choice, wishes, kill_switch, announce, tell)?;
        tell(Note::Opened { camera: camera.device.to_string(), how: camera.how.clone() });
        let most_fps = wishes.fps.filter(|_| Platform::CURRENT == Platform::MacOs);
        let fps =
            most_fps.unwrap_or(if camera.fps > 1.0 && camera.fps <= 240.0 { camera.fps } else { USUAL_FPS });
        Ok(Self {
            info: SourceInfo { name: camera.device.to_string(), fps, frames: None, delivery: Delivery::Live },
            state: State::Open { camera, failures: 0 },
            wishes,
            kill_switch: kill_switch.clone(),
            throttle: most_fps.map(Throttle::new),
            first_arrival: None,
            tell,
        })
    }
}

impl FrameReader for CameraReader {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, _number: u64, frame: &mut Frame) -> Result<Step> {
        match &mut self.state {
            State::Open { camera, failures } => match camera.grabber.grab(frame) {
                Ok(()) => {
                    *failures = 0;
                    let now = Instant::now();
                    frame.time = (now - *self.first_arrival.get_or_insert(now)).as_micros() as f64 / 1e6;
                    if self.throttle.as_mut().is_none_or(|throttle| throttle.admits(frame.time)) {
                        return Ok(Step::Filled);
                    }
                }
                Err(_) if *failures + 1 < FAILURES_IN_A_ROW => *failures += 1,
                Err(cause) => {
                    let device = camera.device.clone();
                    let note = Note::Unplugged { camera: device.to_string(), cause };
                    let twins = namesakes(&device, self.tell)
                        .map(|twin| twin.index)
                        .filter(|&index| index != device.index)
                        .collect();
                    self.state = State::Lost { device, twins, since: Instant::now() };
                    return Ok(Step::Lost(Gap::Unplugged, note));
                }
            },
            // It may come back under another index.
            State::Lost { device, twins, since } => {
                thread::sleep(RECONNECT_EVERY);
                let reopened = namesakes(device, self.tell)
                    .filter(|found| !twins.contains(&found.index))
                    .find_map(|found| OpenCamera::new(&found, self.wishes, &self.kill_switch).ok());
                if let Some(camera) = reopened {
                    let (name, how) = (camera.device.to_string(), camera.how.clone());
                    (self.tell)(Note::Reopened { camera: name, how, after: since.elapsed() });
                    self.state = State::Open { camera, failures: 0 };
                }
            }
        }
        Ok(Step::Waiting)
    }
}

fn namesakes(device: &Device, tell: fn(Note)) -> impl Iterator<Item = Device> {
    devices(tell).into_iter().filter(|found| found.name == device.name)
}
