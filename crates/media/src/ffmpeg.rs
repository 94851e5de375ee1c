//! Running the `ffmpeg` program, and reading what it says.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, anyhow};
use ffmpeg_sidecar::child::FfmpegChild;
use ffmpeg_sidecar::command::FfmpegCommand;

/// A command that prints no banner or progress, and never asks a question.
pub fn command() -> FfmpegCommand {
    let mut command = FfmpegCommand::new();
    command.hide_banner().args(["-nostdin", "-nostats"]);
    command.as_inner_mut().env("AV_LOG_FORCE_NOCOLOR", "1");
    command
}

pub fn spawn(command: &mut FfmpegCommand) -> Result<FfmpegChild> {
    command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => anyhow!(
            "video files need the ffmpeg program, which is not on PATH; install it (`sudo apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`)"
        ),
        _ => anyhow!("cannot start ffmpeg: {error}"),
    })
}

/// A name that ffmpeg takes for a file, even with a colon in it or a dash in front.
pub fn file_argument(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}

/// ffmpeg's messages, which may quote file names and tags in any encoding.
pub fn lines(stderr: impl Read) -> impl Iterator<Item = String> {
    BufReader::new(stderr)
        .split(b'\n')
        .map_while(Result::ok)
        .map(|line| String::from_utf8_lossy(&line).into_owned())
}

/// What a line complains of, if it reports an error or damaged input.
pub fn complaint(line: &str) -> Option<&str> {
    let (level, words) = level_and_words(line)?;
    let is_damage =
        level == "warning" && (words.contains("Packet corrupt") || words.contains("corrupt decoded frame"));
    (is_damage || ["error", "fatal", "panic"].contains(&level)).then_some(words)
}

/// The `pts` of a `showinfo` frame line.
pub fn timestamp(line: &str) -> Option<&str> {
    let (before, _) = line.split_once(" pts_time:")?;
    let (counter, stamp) = before.rsplit_once(" pts:")?;
    let is_frame_line =
        counter.trim_end_matches(|last: char| last.is_ascii_digit() || last == ' ').ends_with("n:");
    (is_frame_line && !line.starts_with("[info]  ")).then(|| stamp.trim())
}

/// Splits `[h264 @ 0x55d0] [error] no frame!`, whose first part is optional and may repeat.
fn level_and_words(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.strip_prefix('[')?.split_once("] ")?;
    if tag.contains(" @ ") { level_and_words(rest) } else { Some((tag, rest.trim())) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_in_the_file_is_not_taken_for_an_error() {
        assert_eq!(complaint("[h264 @ 0x55d0] [error] no frame!\r"), Some("no frame!"));
        assert_eq!(complaint("[info]     title : [error] in a title"), None);
    }
}
