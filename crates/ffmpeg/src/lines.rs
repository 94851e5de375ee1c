//! Single lines of ffmpeg's standard error.

use std::io::{BufRead, BufReader, Read};

/// ffmpeg's messages, which may quote file names and tags in any encoding.
pub fn lines(stderr: impl Read) -> impl Iterator<Item = String> {
    BufReader::new(stderr)
        .split(b'\n')
        .map_while(Result::ok)
        .map(|line| String::from_utf8_lossy(&line).into_owned())
}

/// The words of a line that reports an error.
pub(super) fn complaint(line: &str) -> Option<&str> {
    Line::parse(line).filter(Line::is_error).map(|line| line.words)
}

/// `[h264 @ 0x55d0] [error] no frame!`, whose first part is optional and may repeat.
pub(super) struct Line<'a> {
    /// The part of ffmpeg that speaks, or nothing for the program itself.
    pub speaker: &'a str,
    pub level: &'a str,
    pub words: &'a str,
}

impl<'a> Line<'a> {
    pub fn parse(mut line: &'a str) -> Option<Self> {
        let mut speaker = "";
        loop {
            let (tag, rest) = line.strip_prefix('[')?.split_once("] ")?;
            match tag.split_once(" @ ") {
                Some((name, _)) => (speaker, line) = (name, rest),
                None => return Some(Self { speaker, level: tag, words: rest.trim() }),
            }
        }
    }

    pub fn is_error(&self) -> bool {
        ["error", "fatal", "panic"].contains(&self.level)
    }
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
