//! Starting ffmpeg.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use ffmpeg_sidecar::child::FfmpegChild;
use ffmpeg_sidecar::command::FfmpegCommand;
use ffmpeg_sidecar::ffprobe::ffprobe_path;

#[derive(Debug, thiserror::Error)]
#[error(
    "this needs the ffmpeg program, which is not on PATH; install it (`sudo apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`)"
)]
pub struct NotInstalled;

/// A command that prints no banner or progress, and never asks a question.
pub fn command() -> FfmpegCommand {
    let mut command = FfmpegCommand::new();
    command.hide_banner().args(["-nostdin", "-nostats"]);
    command.as_inner_mut().env("AV_LOG_FORCE_NOCOLOR", "1");
    command
}

pub fn spawn(command: &mut FfmpegCommand) -> Result<FfmpegChild> {
    command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => NotInstalled.into(),
        _ => anyhow!("cannot start ffmpeg: {error}"),
    })
}

/// For a program whose work must be finished even if we are stopped or killed.
pub(super) fn shield_from_ctrl_c(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const NEW_PROCESS_GROUP_AND_NO_WINDOW: u32 = 0x0800_0200;
        std::os::windows::process::CommandExt::creation_flags(command, NEW_PROCESS_GROUP_AND_NO_WINDOW);
    }
}

/// The major and minor version. A build that has none is taken for the newest.
pub(super) fn version() -> [u32; 2] {
    static VERSION: LazyLock<Option<[u32; 2]>> = LazyLock::new(|| {
        let name = ffmpeg_sidecar::version::ffmpeg_version().ok()?;
        let mut numbers = name.trim_start_matches('n').split(['.', '-']).map(str::parse);
        Some([numbers.next()?.ok()?, numbers.next()?.ok()?])
    });
    VERSION.unwrap_or([u32::MAX; 2])
}

/// The option for every frame once, at its own time.
pub(super) fn passthrough() -> [&'static str; 2] {
    [if version() >= [5, 1] { "-fps_mode" } else { "-vsync" }, "passthrough"]
}

/// A name that ffmpeg takes for a file, even with a colon in it or a dash in front.
pub fn file_argument(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}

/// Whether the server gives a length in bytes for the address, as it does for a file and never for a camera.
pub fn has_length(address: &str) -> bool {
    let mut probe = Command::new(ffprobe_path());
    probe.args(["-v", "quiet", "-rw_timeout", "3000000", "-f", "data", "-show_entries", "format=size"]);
    let answer = probe.args(["-of", "csv=p=0", "-i", address]).stdin(Stdio::null()).output();
    answer.is_ok_and(|answer| String::from_utf8_lossy(&answer.stdout).trim().parse::<u64>().is_ok())
}

/// A pipe holds 64 KiB by default, which takes seven wake-ups to pass one small frame.
#[cfg(target_os = "linux")]
pub fn widen_pipe(pipe: &impl std::os::fd::AsFd) {
    let _ = nix::fcntl::fcntl(pipe, nix::fcntl::FcntlArg::F_SETPIPE_SZ(1 << 20));
}

#[cfg(not(target_os = "linux"))]
pub fn widen_pipe<T>(_pipe: &T) {}
