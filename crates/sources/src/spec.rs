//! What a SOURCE argument names, and the wishes that go with it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use faceswarm_files::walk;
use faceswarm_pictures::picture::heif;
use faceswarm_pictures::pixels::Size;

#[derive(Debug, Clone, PartialEq)]
pub enum SourceSpec {
    Camera(CameraChoice),
    Demo,
    /// A folder of frames, or one picture, which may be animated or have pages.
    Pictures(PathBuf),
    /// A y4m file, or standard input.
    Y4m(Option<PathBuf>),
    Video(PathBuf),
    /// An address for ffmpeg, such as `rtsp://...`.
    Stream(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum CameraChoice {
    FirstWorking,
    Index(u32),
    /// Part of a camera's name. Anything that is not another source ends up here.
    Named(String),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct SourceOptions {
    /// A wish to a camera. Any other source is scaled to it.
    pub size: Option<Size>,
    /// A wish to a camera, and the rate of a folder or the demo.
    pub fps: Option<f64>,
}

/// No camera was named, and none works.
#[derive(Debug, thiserror::Error)]
#[error("no working camera: {0}")]
pub struct NoCamera(pub String);

impl SourceSpec {
    pub fn parse(argument: &OsStr) -> Result<Self> {
        let (path, text) = (Path::new(argument), argument.to_string_lossy());
        let device = path.canonicalize().unwrap_or_else(|_| path.into());
        let index = device.to_str().and_then(|device| device.strip_prefix("/dev/video")).unwrap_or(&text);
        Ok(match &*text {
            "-" => Self::Y4m(None),
            "demo" => Self::Demo,
            _ if path.is_dir() => Self::Pictures(path.into()),
            _ if let (Ok(index), false) = (index.parse(), path.is_file()) => {
                Self::Camera(CameraChoice::Index(index))
            }
            _ if path.exists() => Self::file(path),
            _ if is_address(&text) => Self::Stream(text.into()),
            _ if cfg!(feature = "camera") && !looks_like_a_file(path) => {
                Self::Camera(CameraChoice::Named(text.into()))
            }
            _ => bail!("there is no file or folder called {}; check the name", path.display()),
        })
    }

    /// The source that an existing file is.
    pub fn file(path: &Path) -> Self {
        if walk::has_extension(path, &["y4m"]) {
            Self::Y4m(Some(path.into()))
        } else if walk::is_picture(path)
            && !walk::has_extension(path, &["gif"])
            && !heif::is_sequence_file(path)
        {
            Self::Pictures(path.into())
        } else {
            Self::Video(path.into())
        }
    }

    /// Whether frames may come at their own pace, whether or not anyone takes them.
    pub fn is_live(&self) -> bool {
        matches!(self, Self::Camera(_) | Self::Stream(_) | Self::Y4m(None))
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Pictures(path) | Self::Video(path) | Self::Y4m(Some(path)) => Some(path),
            _ => None,
        }
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::Camera(_) => "the camera".into(),
            Self::Demo => "demo".into(),
            Self::Y4m(None) => "standard input".into(),
            Self::Stream(address) => without_password(address),
            Self::Pictures(path) | Self::Video(path) | Self::Y4m(Some(path)) => path.display().to_string(),
        }
    }
}

fn is_address(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| {
        !scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

fn looks_like_a_file(path: &Path) -> bool {
    let is_extension = |ending: &str| {
        (2..=4).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    path.components().count() != 1 || path.extension().and_then(OsStr::to_str).is_some_and(is_extension)
}

fn without_password(address: &str) -> String {
    let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
    let host_end = rest.find('/').unwrap_or(rest.len());
    let host_start = rest[..host_end].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host_start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<SourceSpec> {
        SourceSpec::parse(text.as_ref())
    }

    #[test]
    fn a_camera_is_named_by_index_or_device() {
        for text in ["71", "/dev/video71"] {
            assert_eq!(parse(text).unwrap(), SourceSpec::Camera(CameraChoice::Index(71)));
        }
    }

    #[test]
    fn a_mistyped_file_is_not_taken_for_a_camera() {
        for text in ["no-such-clip.mp4", "no/such"] {
            assert!(parse(text).unwrap_err().to_string().contains("no file or folder"));
        }
    }

    #[test]
    fn a_streams_name_leaves_out_its_password() {
        assert_eq!(parse("rtsp://me:p@ss@127.0.0.1:554/a@b").unwrap().name(), "rtsp://127.0.0.1:554/a@b");
    }
}
