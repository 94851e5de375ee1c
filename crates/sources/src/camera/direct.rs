//! A camera opened through nokhwa.

use std::borrow::Cow;

use anyhow::{Context, Result};
use nokhwa::Camera;
use nokhwa::utils::{CameraIndex, RequestedFormat, RequestedFormatType};

use super::device::{Device, Grabber, Platform};
use super::modes::Mode;
use super::system;
use super::unpack::unpack;
use crate::frame::Frame;

pub(super) struct DirectCamera {
    camera: Camera,
    stride: Option<usize>,
}

impl DirectCamera {
    pub fn open(device: &Device, mode: &Mode) -> Result<Self> {
        let request = mode.request().context("nokhwa cannot ask for this mode")?;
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
        Ok(Self { camera, stride: system::stride(device) })
    }
}

impl Grabber for DirectCamera {
    fn grab(&mut self, frame: &mut Frame) -> Result<()> {
        let format = self.camera.camera_format();
        let copied;
        let bytes = if Platform::CURRENT == Platform::MacOs {
            // There, borrowing leaves a queue to grow without end.
            copied = self.camera.frame()?;
            Cow::Borrowed(copied.buffer())
        } else {
            self.camera.frame_raw()?
        };
        unpack(&bytes, format, self.stride, Platform::CURRENT, frame)
    }
}
