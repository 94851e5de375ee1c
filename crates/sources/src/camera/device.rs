//! A camera, and the system that it is on.

use std::fmt;

use anyhow::Result;

use crate::frame::Frame;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Platform {
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    pub const CURRENT: Self = match (cfg!(target_os = "macos"), cfg!(windows)) {
        (true, _) => Self::MacOs,
        (_, true) => Self::Windows,
        _ => Self::Linux,
    };
}

/// A device that says it can capture.
#[derive(Debug, Clone, PartialEq)]
pub struct Device {
    pub index: u32,
    pub name: String,
    /// nokhwa does not know of it, and its index is ours alone.
    pub needs_ffmpeg: bool,
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "camera {} ({})", self.index, self.name)
    }
}

/// An open camera.
pub(super) trait Grabber {
    /// Waits for a frame, for ever if need be, and sets its pixels.
    fn grab(&mut self, frame: &mut Frame) -> Result<()>;
}
