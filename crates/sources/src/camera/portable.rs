//! Cameras on macOS and Windows. Written from nokhwa's source and users' reports, and not yet tried there.

use std::io;
use std::sync::Once;

use faceswarm_pictures::pixels::Size;
use nokhwa::Camera;
use nokhwa::utils::{ApiBackend, CameraIndex, RequestedFormat, RequestedFormatType};

use super::device::Device;
use super::modes::{FORMATS, Mode};
use super::refusal::PERMISSION_CURE;
use crate::note::Note;

/// macOS asks the user for leave, and nothing may be opened until they have answered.
pub(super) fn ask_permission(tell: fn(Note)) {
    static ASKED: Once = Once::new();
    ASKED.call_once(|| {
        let (answer, answered) = crossbeam_channel::bounded(1);
        nokhwa::nokhwa_initialize(move |granted| _ = answer.try_send(granted));
        if answered.recv() == Ok(false) {
            tell(Note::NoPermission { cure: PERMISSION_CURE });
        }
    });
}

pub(super) fn devices() -> Vec<Device> {
    let listed = nokhwa::query(ApiBackend::Auto).unwrap_or_default();
    let device = |(position, info): (u32, &nokhwa::utils::CameraInfo)| Device {
        index: info.index().as_index().unwrap_or(position),
        name: info.human_name(),
        needs_ffmpeg: false,
    };
    (0..).zip(&listed).map(device).collect()
}

/// On macOS the list is empty or mislabelled and NV12 comes as 10-bit, so the usual modes are tried blind.
pub fn modes_of(device: &Device) -> anyhow::Result<Vec<Mode>> {
    if cfg!(target_os = "macos") {
        let sizes =
            [(640, 480), (1280, 720), (1920, 1080), (320, 240)].map(|(width, height)| Size { width, height });
        let modes = |size| [30.0, 60.0, 25.0, 15.0].map(|fps| Mode { format: "YUYV".into(), size, fps });
        return Ok(sizes.into_iter().flat_map(modes).collect());
    }
    let formats = FORMATS.map(|(_, format)| format);
    let any = RequestedFormat::with_formats(RequestedFormatType::None, &formats);
    let listed = Camera::new(CameraIndex::Index(device.index), any)?.compatible_camera_formats()?;
    let mode = |listed: nokhwa::utils::CameraFormat| {
        let (name, _) = FORMATS.iter().find(|(_, format)| *format == listed.format())?;
        let size = Size { width: listed.width(), height: listed.height() };
        Some(Mode { format: (*name).into(), size, fps: listed.frame_rate().into() })
    };
    Ok(listed.into_iter().filter_map(mode).collect())
}

/// Unknown here, so it is worked out from each buffer's length.
pub(super) fn stride(_device: &Device) -> Option<usize> {
    None
}

pub(super) fn reset(_device: &Device, _mode: &Mode) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
