//! Choosing a camera and a mode, and saying why when none will open.

use std::borrow::Cow;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use nokhwa::Camera;
use nokhwa::utils::{CameraFormat, CameraIndex, RequestedFormat, RequestedFormatType};

use super::unpack::unpack;
use super::{Device, Mode, modes, system};
use crate::say;
use crate::source::spec::{CameraChoice, NoCamera};
use crate::source::{Frame, SourceOptions};

/// Past this, the rest of a long list will fail in the same way.
const MODES_TO_TRY: usize = 16;

/// A camera that has delivered a frame.
pub(super) struct Stream {
    pub device: Device,
    pub mode: Mode,
    camera: Camera,
    stride: Option<usize>,
}

pub(super) fn choose(
    choice: &CameraChoice,
    options: SourceOptions,
    announce: impl Fn(&Device),
) -> Result<Stream> {
    let mut devices = system::devices();
    devices.retain(|device| match choice {
        CameraChoice::FirstWorking => true,
        CameraChoice::Index(index) => device.index == *index,
        CameraChoice::Named(name) => device.name.to_lowercase().contains(&name.to_lowercase()),
    });
    let mut refusals = Vec::new();
    for device in &devices {
        announce(device);
        if cfg!(target_os = "macos") {
            // Some cameras abort the process there, and this tells the user which.
            say!("opening {device}");
        }
        match Stream::open(device, options) {
            Ok(stream) => {
                refusals.iter().for_each(|refusal| say!("{refusal}"));
                return Ok(stream);
            }
            Err(error) => refusals.push(format!("{error:#}")),
        }
    }
    match (choice, refusals.is_empty()) {
        (CameraChoice::FirstWorking, true) => bail!(NoCamera("none is connected".into())),
        (CameraChoice::FirstWorking, false) => bail!(NoCamera(refusals.join("; "))),
        (CameraChoice::Index(index), true) => {
            bail!("there is no camera {index} that can capture; `faceswarm cameras` lists those that can")
        }
        (CameraChoice::Named(name), true) => {
            bail!("there is no file, folder or camera called {name}; `faceswarm cameras` lists the cameras")
        }
        (_, false) => bail!("{}", refusals.join("; ")),
    }
}

impl Stream {
    pub fn open(device: &Device, options: SourceOptions) -> Result<Self> {
        let refusal = |error: &anyhow::Error| explain(error).map(|why| anyhow!("{device} {why}"));
        let mut modes = system::modes_of(device)
            .map_err(|error| refusal(&error).unwrap_or_else(|| anyhow!("cannot open {device}: {error}")))?;
        modes::rank(&mut modes, options);
        modes.dedup();
        let mut first_error = None;
        for (mode, request) in
            modes.iter().filter_map(|mode| Some((mode, mode.request()?))).take(MODES_TO_TRY)
        {
            match Self::open_as(device, mode, request) {
                Ok(stream) => return Ok(stream),
                Err(error) => match refusal(&error) {
                    Some(refusal) => return Err(refusal),
                    None => drop(first_error.get_or_insert(error)),
                },
            }
        }
        let cause = match (first_error, modes.first()) {
            (Some(error), _) => error.to_string(),
            (None, Some(mode)) => format!("it offers only modes such as {mode}"),
            (None, None) => "it lists no modes".into(),
        };
        bail!(
            "{device} cannot be opened directly ({cause}); pipe it in: {}",
            ffmpeg_pipe(device, modes.first())
        )
    }

    fn open_as(device: &Device, mode: &Mode, request: CameraFormat) -> Result<Self> {
        let formats = [request.format()];
        let open = || {
            let exact = RequestedFormat::with_formats(RequestedFormatType::Exact(request), &formats);
            Camera::new(CameraIndex::Index(device.index), exact)
        };
        let mut camera = match open() {
            Err(_) if system::reset(device, mode).is_ok() => open(),
            opened => opened,
        }?;
        camera.open_stream()?;
        let mut stream =
            Self { device: device.clone(), mode: mode.clone(), camera, stride: system::stride(device) };
        stream.read(&mut Frame::default(), false)?;
        Ok(stream)
    }

    /// Waits for a frame, for ever if need be.
    pub fn read(&mut self, frame: &mut Frame, keep_colour: bool) -> Result<()> {
        let format = self.camera.camera_format();
        let copied;
        let bytes = if cfg!(target_os = "macos") {
            // There, borrowing leaves a queue to grow without end.
            copied = self.camera.frame()?;
            Cow::Borrowed(copied.buffer())
        } else {
            self.camera.frame_raw()?
        };
        frame.arrived = Instant::now();
        unpack(&bytes, format, self.stride, keep_colour, frame)
    }
}

/// The cause and cure of a failure that no other mode would avoid. nokhwa's errors carry only text.
pub fn explain(error: &anyhow::Error) -> Option<String> {
    let text = error.to_string().to_lowercase();
    if ["busy", "0xc00d3704"].iter().any(|sign| text.contains(sign)) {
        Some("is busy: another program, such as a browser or a video call, probably holds it; close that program".into())
    } else if ["denied", "not permitted"].iter().any(|sign| text.contains(sign)) {
        Some(format!("may not be opened (permission denied); {}", system::PERMISSION_CURE))
    } else {
        None
    }
}

/// A command that plays a camera which nokhwa cannot open.
pub fn ffmpeg_pipe(device: &Device, mode: Option<&Mode>) -> String {
    format!(
        "ffmpeg -v error {} -pix_fmt yuv420p -f yuv4mpegpipe - | faceswarm run -",
        system::ffmpeg_input(device, mode)
    )
}
