//! What nokhwa hides or gets wrong on Linux, asked of V4L2 itself. Listing changes no device's state.

use std::io;

use faceswarm_pictures::pixels::Size;
use v4l::capability::Flags;
use v4l::frameinterval::FrameIntervalEnum;
use v4l::framesize::FrameSizeEnum;
use v4l::video::Capture;
use v4l::video::capture::Parameters;
use v4l::{Format, FourCC, Fraction};

use super::device::Device;
use super::modes::Mode;
use crate::note::Note;

/// Linux does not ask: a camera that is forbidden fails to open.
pub(super) fn ask_permission(_tell: fn(Note)) {}

/// By index. A node that cannot be opened is kept, so that the user learns why.
pub(super) fn devices() -> Vec<Device> {
    let captures = |index| {
        let abilities = v4l::Device::new(index).and_then(|device| device.query_caps());
        abilities.map_or(true, |abilities| abilities.capabilities.contains(Flags::VIDEO_CAPTURE))
    };
    let nodes = v4l::context::enum_devices().into_iter().filter_map(|node| {
        let index = node.path().to_str()?.strip_prefix("/dev/video")?.parse().ok()?;
        captures(index as usize).then(|| Device {
            index,
            name: node.name().unwrap_or_else(|| "unnamed".into()),
            needs_ffmpeg: false,
        })
    });
    let mut devices: Vec<_> = nodes.collect();
    devices.sort_by_key(|device| device.index);
    devices
}

pub fn modes_of(device: &Device) -> anyhow::Result<Vec<Mode>> {
    let node = v4l::Device::new(device.index as usize)?;
    let mut modes = Vec::new();
    for format in node.enum_formats()? {
        let name = String::from_utf8_lossy(&format.fourcc.repr).trim().to_owned();
        for size in node
            .enum_framesizes(format.fourcc)
            .unwrap_or_default()
            .iter()
            .flat_map(|listed| sizes(&listed.size))
        {
            let intervals =
                node.enum_frameintervals(format.fourcc, size.width, size.height).unwrap_or_default();
            for fps in
                intervals.iter().flat_map(|listed| rates(&listed.interval)).filter(|fps| fps.is_normal())
            {
                modes.push(Mode { format: name.clone(), size, fps });
            }
        }
    }
    Ok(modes)
}

/// Of a range, the usual sizes and the largest.
fn sizes(listed: &FrameSizeEnum) -> Vec<Size> {
    let size = |(width, height)| Size { width, height };
    match listed {
        FrameSizeEnum::Discrete(one) => vec![size((one.width, one.height))],
        FrameSizeEnum::Stepwise(range) => {
            [(320, 240), (640, 480), (1280, 720), (1920, 1080), (range.max_width, range.max_height)]
                .into_iter()
                .filter(|(width, height)| {
                    (range.min_width..=range.max_width).contains(width)
                        && (range.min_height..=range.max_height).contains(height)
                })
                .map(size)
                .collect()
        }
    }
}

fn rates(listed: &FrameIntervalEnum) -> Vec<f64> {
    let rate = |interval: Fraction| f64::from(interval.denominator) / f64::from(interval.numerator);
    match listed {
        FrameIntervalEnum::Discrete(interval) => vec![rate(*interval)],
        FrameIntervalEnum::Stepwise(range) => [5.0, 15.0, 30.0, 60.0]
            .into_iter()
            .filter(|fps| (rate(range.max)..=rate(range.min)).contains(fps))
            .collect(),
    }
}

/// Bytes from one row to the next in the mode that is set.
pub(super) fn stride(device: &Device) -> Option<usize> {
    let format = v4l::Device::new(device.index as usize).and_then(|node| node.format()).ok()?;
    (format.stride > 0).then_some(format.stride as usize)
}

/// Sets the mode directly. nokhwa refuses a device that was left in a mode that it does not know.
pub(super) fn reset(device: &Device, mode: &Mode) -> io::Result<()> {
    let node = v4l::Device::new(device.index as usize)?;
    let name = mode.format.as_bytes().try_into().map_err(io::Error::other)?;
    node.set_format(&Format::new(mode.size.width, mode.size.height, FourCC::new(name)))?;
    node.set_params(&Parameters::with_fps(mode.fps as u32)).map(drop)
}
