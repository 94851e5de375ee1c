//! Choosing a camera, a mode and a way in, and saying why when none will open.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use faceswarm_ffmpeg::KillSwitch;

use super::device::{Device, Grabber, Platform};
use super::direct::DirectCamera;
use super::modes::{self, Mode};
use super::refusal::explain;
use super::system;
use super::via_ffmpeg::{self, FfmpegCamera};
use super::watchdog::Watchdog;
use crate::error::Error;
use crate::frame::Frame;
use crate::note::Note;
use crate::spec::{CameraChoice, NoCamera, SourceOptions};

/// Past this, the rest of a long list will fail in the same way.
const MODES_TO_TRY: usize = 16;
const CHECK_CONNECTION_EVERY: Duration = Duration::from_secs(1);

/// A camera that has delivered a frame.
pub(super) struct OpenCamera {
    pub device: Device,
    /// The mode, in words.
    pub how: String,
    /// As stated, which may be far off.
    pub fps: f64,
    pub grabber: Box<dyn Grabber>,
}

/// The cameras that are connected.
pub fn devices(tell: fn(Note)) -> Vec<Device> {
    system::ask_permission(tell);
    let mut devices = system::devices();
    if Platform::CURRENT == Platform::MacOs {
        via_ffmpeg::add_mac_cameras(&mut devices);
    }
    devices
}

pub(super) fn choose(
    choice: &CameraChoice,
    wishes: SourceOptions,
    kill_switch: &KillSwitch,
    announce: &dyn Fn(String),
    tell: fn(Note),
) -> Result<OpenCamera> {
    let mut devices = devices(tell);
    devices.retain(|device| match choice {
        CameraChoice::FirstWorking => true,
        CameraChoice::Index(index) => device.index == *index,
        CameraChoice::Named(name) => device.name.to_lowercase().contains(&name.to_lowercase()),
    });
    // An infrared camera opens through ffmpeg, and must not come before the ordinary one beside it.
    if Platform::CURRENT == Platform::Linux {
        devices.sort_by_cached_key(|device| {
            system::modes_of(device).is_ok_and(|modes| !modes.iter().any(Mode::can_open))
        });
    }
    let mut refusals = Vec::new();
    for device in &devices {
        announce(device.to_string());
        if Platform::CURRENT == Platform::MacOs {
            // Some cameras abort the process there, and this tells the user which.
            tell(Note::Opening { camera: device.to_string() });
        }
        match OpenCamera::new(device, wishes, kill_switch) {
            Ok(camera) => {
                refusals.into_iter().for_each(|refusal| tell(Note::PassedOver { refusal }));
                return Ok(camera);
            }
            Err(error) => refusals.push(format!("{error:#}")),
        }
    }
    match (choice, refusals.is_empty()) {
        (CameraChoice::FirstWorking, true) => bail!(NoCamera("none is connected".into())),
        (CameraChoice::FirstWorking, false) => bail!(NoCamera(refusals.join("; "))),
        (CameraChoice::Index(index), true) => bail!(Error::NoCameraNumbered(*index)),
        (CameraChoice::Named(name), true) => bail!(Error::NoCameraNamed(name.clone())),
        (_, false) => bail!("{}", refusals.join("; ")),
    }
}

impl OpenCamera {
    pub fn new(device: &Device, wishes: SourceOptions, kill_switch: &KillSwitch) -> Result<Self> {
        let listed = if device.needs_ffmpeg { Ok(Vec::new()) } else { system::modes_of(device) };
        let directly = |mode: &Mode| {
            let mut grabber = open_directly(device, mode)?;
            grabber.grab(&mut Frame::default())?;
            Ok(Self { device: device.clone(), how: format!("as {mode}"), fps: mode.fps, grabber })
        };
        let through_ffmpeg = |mode: Option<&Mode>| {
            let camera = FfmpegCamera::open(device, mode, wishes, kill_switch)?;
            Ok(Self {
                device: device.clone(),
                how: "through ffmpeg".into(),
                fps: camera.fps(),
                grabber: Box::new(camera),
            })
        };
        open_either_way(device, listed, wishes, directly, through_ffmpeg)
    }
}

/// Tries the listed modes best first, and then ffmpeg, unless the camera is busy or forbidden.
fn open_either_way<T>(
    device: &Device,
    listed: Result<Vec<Mode>>,
    wishes: SourceOptions,
    directly: impl Fn(&Mode) -> Result<T>,
    through_ffmpeg: impl FnOnce(Option<&Mode>) -> Result<T>,
) -> Result<T> {
    let cause_of = |error: anyhow::Error| match explain(&error) {
        Some(why) => Err(anyhow!("{device} {why}")),
        None => Ok(error.to_string()),
    };
    let (mut modes, mut cause) = match listed {
        Ok(modes) => (modes, None),
        Err(error) => (Vec::new(), Some(cause_of(error)?)),
    };
    modes::rank(&mut modes, wishes);
    modes.dedup();
    for mode in modes.iter().filter(|mode| mode.can_open()).take(MODES_TO_TRY) {
        match directly(mode) {
            Ok(camera) => return Ok(camera),
            Err(error) => drop(cause.get_or_insert(cause_of(error)?)),
        }
    }
    let cause = cause.unwrap_or_else(|| match modes.first() {
        Some(mode) => format!("it offers only modes such as {mode}"),
        None => "it lists no modes".into(),
    });
    through_ffmpeg(modes.first()).or_else(|error| {
        bail!("{device} cannot be opened directly ({cause}) or through ffmpeg ({})", cause_of(error)?)
    })
}

fn open_directly(device: &Device, mode: &Mode) -> Result<Box<dyn Grabber>> {
    if Platform::CURRENT != Platform::MacOs {
        return Ok(Box::new(DirectCamera::open(device, mode)?));
    }
    let (name, device, mode) = (device.name.clone(), device.clone(), mode.clone());
    let is_connected = move || system::devices().iter().any(|listed| listed.name == name);
    Ok(Box::new(Watchdog::start(
        move || DirectCamera::open(&device, &mode),
        CHECK_CONNECTION_EVERY,
        is_connected,
    )?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use faceswarm_ffmpeg::NotInstalled;

    fn outcome(listed: Result<f64>, directly: Result<(), &'static str>, has_ffmpeg: bool) -> String {
        let device = Device { index: 0, name: "Cam".into(), needs_ffmpeg: false };
        let listed =
            listed.map(|fps| vec![Mode { format: "YUYV".into(), size: "640x480".parse().unwrap(), fps }]);
        let opened = open_either_way(
            &device,
            listed,
            SourceOptions::default(),
            |_| directly.map(|()| "directly").map_err(anyhow::Error::msg),
            |_| if has_ffmpeg { Ok("through ffmpeg") } else { Err(NotInstalled.into()) },
        );
        opened.map_or_else(|error| error.to_string(), String::from)
    }

    #[test]
    fn ffmpeg_opens_what_nokhwa_cannot_unless_the_camera_is_busy() {
        assert_eq!(outcome(Ok(30.0), Ok(()), true), "directly");
        assert_eq!(outcome(Ok(29.97), Ok(()), true), "through ffmpeg");
        assert_eq!(outcome(Ok(30.0), Err("Not same/Rejected"), true), "through ffmpeg");
        // On Windows a camera with only fractional rates fails even to be listed.
        assert_eq!(
            outcome(Err(anyhow!("Failed to fulfill requested format")), Ok(()), true),
            "through ffmpeg"
        );
        assert!(outcome(Ok(30.0), Err("Already in use"), true).starts_with("camera 0 (Cam) is busy"));
        let without = outcome(Ok(29.97), Ok(()), false);
        assert!(without.contains("at 29.97 fps") && without.contains("winget install ffmpeg"), "{without}");
    }
}
