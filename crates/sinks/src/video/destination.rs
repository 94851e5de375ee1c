//! What an `--output` argument names.

use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq)]
pub enum Destination {
    /// A file or a series of files, in the format that its ending says.
    File(PathBuf),
    /// y4m on standard output.
    StandardOutput,
    /// The v4l2loopback device `/dev/videoN`, which other programs open as a camera.
    Loopback(u32),
}

impl Destination {
    pub fn parse(path: &Path) -> Self {
        let device = path.canonicalize().unwrap_or_else(|_| path.into());
        match device.to_str().and_then(|device| device.strip_prefix("/dev/video")?.parse().ok()) {
            Some(index) => Self::Loopback(index),
            None if path == Path::new("-") => Self::StandardOutput,
            None => Self::File(path.into()),
        }
    }
}
