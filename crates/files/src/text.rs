//! The one place where a user's text file is opened.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The longest line accepted: room for a frame with 50,000 faces.
pub const MAX_LINE_BYTES: u64 = 16 << 20;

/// UTF-8 text, or UTF-16 with a byte-order mark, read line by line.
pub struct Text {
    pub(super) reader: Box<dyn BufRead + Send>,
    pub(super) name: String,
    number: u64,
    line: Vec<u8>,
}

impl Text {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::new(io::stdin(), "standard input"));
        }
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Self::new(file, &path.display().to_string()))
    }

    pub fn new(bytes: impl Read + Send + 'static, name: &str) -> Self {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let reader = Box::new(BufReader::with_capacity(64 << 10, decoded));
        Self { reader, name: name.to_owned(), number: 0, line: Vec::new() }
    }

    /// The next line that is not blank, without its line ending.
    pub fn next_line(&mut self) -> Result<Option<&str>> {
        if self.next_bytes()?.is_none() {
            return Ok(None);
        }
        match std::str::from_utf8(self.content()) {
            Ok(line) => Ok(Some(line)),
            Err(_) => Err(anyhow!("{}: the text is not UTF-8; save the file as UTF-8", self.place())),
        }
    }

    /// As [`Self::next_line`], for lines that need not be UTF-8, such as Unix file names.
    pub fn next_bytes(&mut self) -> Result<Option<&[u8]>> {
        loop {
            let follows_return = self.line.ends_with(b"\r");
            self.read_line().with_context(|| format!("cannot read {}", self.name))?;
            if self.line.is_empty() {
                return Ok(None);
            }
            // The second half of a CRLF is no line.
            self.number += u64::from(!(follows_return && self.line == b"\n"));
            if self.line.len() as u64 > MAX_LINE_BYTES {
                bail!(too_long(&self.place()));
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(Some(self.content()));
            }
        }
    }

    /// Up to and with the next CR or LF, or to just past the limit.
    fn read_line(&mut self) -> io::Result<()> {
        self.line.clear();
        while self.line_is_cut() && self.line.len() as u64 <= MAX_LINE_BYTES {
            let ready = self.reader.fill_buf()?;
            let length = memchr::memchr2(b'\n', b'\r', ready).map_or(ready.len(), |end| end + 1);
            if length == 0 {
                break;
            }
            self.line.extend_from_slice(&ready[..length]);
            self.reader.consume(length);
        }
        Ok(())
    }

    /// The file and number of the last line read, to start a message with: `a.txt, line 3`.
    pub fn place(&self) -> String {
        format!("{}, line {}", self.name, self.number)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn line_number(&self) -> u64 {
        self.number
    }

    /// Whether the file stopped before the last line read had its ending.
    pub fn line_is_cut(&self) -> bool {
        !matches!(self.line.last(), Some(b'\n' | b'\r'))
    }

    /// The last line read, as it stood in the file.
    pub(super) fn raw_line(&self) -> &[u8] {
        &self.line
    }

    fn content(&self) -> &[u8] {
        &self.line[..self.line.len() - usize::from(!self.line_is_cut())]
    }
}

pub(super) fn too_long(place: &str) -> String {
    format!("{place}: the line is past the limit of {} MiB; is this the right file?", MAX_LINE_BYTES >> 20)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(bytes: Vec<u8>) -> Result<Vec<String>> {
        let mut text = Text::new(io::Cursor::new(bytes), "a.txt");
        std::iter::from_fn(|| text.next_line().map(|line| line.map(str::to_owned)).transpose()).collect()
    }

    #[test]
    fn marks_line_endings_and_blank_lines_make_no_difference() {
        let windows = "\u{feff}é\r\n \r\n\r\nb";
        assert_eq!(lines("é\r\rb\r".into()).unwrap(), ["é", "b"]);
        assert_eq!(lines(windows.into()).unwrap(), ["é", "b"]);
        assert_eq!(lines(windows.encode_utf16().flat_map(u16::to_le_bytes).collect()).unwrap(), ["é", "b"]);
    }

    #[test]
    fn another_encoding_is_named_with_its_line() {
        let message = lines(b"a\r\n\nJos\xe9\n".into()).unwrap_err().to_string();
        assert!(message.starts_with("a.txt, line 3: the text is not UTF-8"), "{message}");
    }

    #[test]
    fn an_endless_line_is_refused() {
        let message = Text::new(io::repeat(b'x'), "a.txt").next_line().unwrap_err().to_string();
        assert!(message.contains("line 1") && message.contains("16 MiB"), "{message}");
    }
}
