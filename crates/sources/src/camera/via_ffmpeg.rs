//! A camera opened through ffmpeg: one that is grey, has a rate such as 29.97, or is unknown to nokhwa.

use std::time::Duration;

use anyhow::{Result, bail};
use faceswarm_ffmpeg::{self as ffmpeg, Decoded, Decoder, Ending, Input, KillSwitch};
use faceswarm_pictures::pixels::Size;

use super::device::{Device, Grabber, Platform};
use super::modes::Mode;
use crate::frame::Frame;
use crate::spec::SourceOptions;

const TIMEOUT: Duration = Duration::from_secs(8);
/// ffmpeg's names for the formats of V4L2 that it would not choose by itself.
const V4L2_FORMATS: [(&str, &str); 4] =
    [("GREY", "gray"), ("Y16", "gray16le"), ("MJPG", "mjpeg"), ("H264", "h264")];
/// AVFoundation opens only at a rate that the camera lists, and does not list them to us.
const MAC_RATES: [f64; 5] = [30.0, 29.97, 25.0, 60.0, 15.0];

pub(super) struct FfmpegCamera(Decoder);

impl FfmpegCamera {
    /// `mode` is the camera's best, if its modes are known. An error gives the bare cause.
    pub fn open(
        device: &Device,
        mode: Option<&Mode>,
        wishes: SourceOptions,
        kill_switch: &KillSwitch,
    ) -> Result<Self> {
        let mut first_error = None;
        for input in attempts(Platform::CURRENT, device, mode, wishes) {
            match Decoder::open(&input, kill_switch) {
                Ok(decoder) => return Ok(Self(decoder)),
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        Err(first_error.expect("there is always an attempt"))
    }

    pub fn fps(&self) -> f64 {
        self.0.info().fps()
    }
}

impl Grabber for FfmpegCamera {
    fn grab(&mut self, frame: &mut Frame) -> Result<()> {
        frame.undecoded_pixels = None;
        match self.0.read(&mut frame.picture, TIMEOUT)? {
            Decoded::Frame(_) => Ok(()),
            Decoded::End(Ending::TimedOut) => bail!("no frame came in {} s", TIMEOUT.as_secs()),
            Decoded::End(_) => bail!("ffmpeg has lost it"),
        }
    }
}

/// The ways to open the device, from all that was wished for down to anything at all.
fn attempts(platform: Platform, device: &Device, mode: Option<&Mode>, wishes: SourceOptions) -> Vec<Input> {
    let (driver, address) = match platform {
        Platform::Linux => ("v4l2", format!("/dev/video{}", device.index)),
        Platform::MacOs => ("avfoundation", format!("{}:none", device.name)),
        Platform::Windows => ("dshow", format!("video={}", device.name)),
    };
    // Only Linux lists modes truly.
    let mode = mode.filter(|_| platform == Platform::Linux);
    let format = mode.and_then(|mode| V4L2_FORMATS.iter().find(|(name, _)| *name == mode.format));
    let (size, fps) =
        mode.map_or((wishes.size, wishes.fps), |mode| (Some(mode.size), Some(mode.rounded_fps())));
    let mut tries = match platform {
        Platform::MacOs => {
            let rates = || fps.into_iter().chain(MAC_RATES).map(Some);
            let sizes = size.map(Some).into_iter().chain([None]);
            sizes.flat_map(|size| rates().map(move |fps| (size, fps))).collect()
        }
        _ => vec![(size, fps), (size, None), (None, None)],
    };
    tries.dedup();
    let input = |(size, fps): (Option<Size>, Option<f64>)| {
        let options = [
            ("-f", Some(driver.to_owned())),
            ("-input_format", format.map(|(_, name)| (*name).to_owned())),
            ("-video_size", size.map(|size| size.to_string())),
            ("-framerate", fps.map(|fps| fps.to_string())),
            // Measuring the rate would hold back the first frames.
            ("-fpsprobesize", Some("0".to_owned())),
        ];
        let options = options
            .into_iter()
            .filter_map(|(name, value)| Some([name.to_owned(), value?]))
            .flatten()
            .collect();
        Input { options, address: (&address).into(), name: device.to_string(), size: None, timeout: TIMEOUT }
    };
    tries.into_iter().map(input).collect()
}

/// Adds the cameras that only ffmpeg lists. Before macOS 14, nokhwa lists no USB camera.
pub(super) fn add_mac_cameras(devices: &mut Vec<Device>) {
    let mut command = ffmpeg::command();
    command.format("avfoundation").args(["-list_devices", "true"]).input("");
    let Ok(mut child) = ffmpeg::spawn(&mut command) else { return };
    add_listed(devices, child.take_stderr().into_iter().flat_map(ffmpeg::lines));
    let _ = child.wait();
}

fn add_listed(devices: &mut Vec<Device>, listing: impl Iterator<Item = String>) {
    for line in listing.take_while(|line| !line.contains("AVFoundation audio devices")) {
        let Some((_, name)) =
            line.split_once("[info] [").and_then(|(_, entry)| entry.trim().split_once("] "))
        else {
            continue;
        };
        if !name.starts_with("Capture screen") && devices.iter().all(|known| known.name != name) {
            let index = devices.iter().map(|known| known.index + 1).max().unwrap_or(0);
            devices.push(Device { index, name: name.into(), needs_ffmpeg: true });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera(index: u32, name: &str, needs_ffmpeg: bool) -> Device {
        Device { index, name: name.into(), needs_ffmpeg }
    }

    fn tried(platform: Platform, mode: Option<&Mode>, size: Option<&str>, fps: Option<f64>) -> Vec<String> {
        let wishes = SourceOptions { size: size.map(|size| size.parse().unwrap()), fps };
        let line = |input: Input| format!("{} -i {}", input.options.join(" "), input.address.display());
        let inputs = attempts(platform, &camera(2, "USB Cam", false), mode, wishes);
        inputs.into_iter().map(|input| line(input).replace(" -fpsprobesize 0", "")).collect()
    }

    #[test]
    fn each_system_is_asked_for_the_wish_and_then_for_less() {
        let grey = Mode { format: "GREY".into(), size: "640x360".parse().unwrap(), fps: 30000.0 / 1001.0 };
        assert_eq!(
            tried(Platform::Linux, Some(&grey), None, None)[0],
            "-f v4l2 -input_format gray -video_size 640x360 -framerate 29.97 -i /dev/video2"
        );
        assert_eq!(
            tried(Platform::Windows, None, None, Some(30.0)),
            ["-f dshow -framerate 30 -i video=USB Cam", "-f dshow -i video=USB Cam"]
        );
        let mac = tried(Platform::MacOs, Some(&grey), Some("800x600"), Some(20.0));
        assert_eq!(mac[0], "-f avfoundation -video_size 800x600 -framerate 20 -i USB Cam:none");
        assert_eq!(mac[7], "-f avfoundation -framerate 30 -i USB Cam:none");
    }

    #[test]
    fn a_mac_gains_its_usb_cameras_but_not_its_screens_or_microphones() {
        let listing = [
            "AVFoundation video devices:",
            "[0] HD Pro Webcam [C920]",
            "[1] FaceTime HD Camera",
            "[2] Capture screen 0",
            "AVFoundation audio devices:",
            "[0] Built-in Microphone",
        ];
        let mut devices = vec![camera(0, "FaceTime HD Camera", false)];
        add_listed(
            &mut devices,
            listing.iter().map(|words| format!("[AVFoundation indev @ 0x7f] [info] {words}")),
        );
        assert_eq!(
            devices,
            [camera(0, "FaceTime HD Camera", false), camera(1, "HD Pro Webcam [C920]", true)]
        );
    }

    #[test]
    fn a_device_that_states_far_too_high_a_rate_gives_each_frame_once_and_then_fails() {
        // AVFoundation does, and ffmpeg then repeats frames to fill it unless it is told not to.
        let address = "testsrc=s=32x24:r=1000:d=0.1,select='not(mod(n,40))',format=uyvy422".into();
        let options = ["-f", "lavfi"].map(String::from).into();
        let input =
            Input { options, address, name: "camera".into(), size: None, timeout: Duration::from_secs(60) };
        let mut camera = FfmpegCamera(Decoder::open(&input, &KillSwitch::default()).unwrap());
        let mut frame = Frame::default();
        assert_eq!(std::iter::from_fn(|| camera.grab(&mut frame).ok()).take(9).count(), 3);
        assert_eq!(frame.to_rgb().dimensions(), (32, 24));
    }
}
