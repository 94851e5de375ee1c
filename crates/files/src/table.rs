//! CSV as spreadsheets save it: commas, semicolons or tabs, any letter case in the header, empty rows.

use std::io::{self, BufRead, Cursor, Read};

use anyhow::{Context, Result, anyhow, bail};
use csv::StringRecord;

use super::text::{MAX_LINE_BYTES, Text, too_long};

/// A CSV file with a header, read row by row.
pub struct Table {
    reader: csv::Reader<LineFeed>,
    name: String,
    delimiter: u8,
    headers: Vec<String>,
    row: StringRecord,
}

impl Table {
    pub fn open(path: &std::path::Path) -> Result<Self> {
        let mut text = Text::open(path)?;
        if text.next_line()?.is_none() {
            bail!("{} is empty; it needs a header row", path.display());
        }
        Self::from_header(text)
    }

    /// Takes over `text`, whose last line read is the header.
    pub fn from_header(mut text: Text) -> Result<Self> {
        // Excel's way of naming the delimiter.
        if text.raw_line().starts_with(b"sep=") {
            text.next_line()?;
        }
        let header = text.raw_line().to_vec();
        let count = |delimiter: &u8| header.iter().filter(|&byte| byte == delimiter).count();
        let delimiter = [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',');
        let line = text.line_number() - 1;
        let bytes = Box::new(Cursor::new(header).chain(text.reader));
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(LineFeed { bytes, line, at_line_start: true, row_bytes: 0 });
        let (headers, row) = (Vec::new(), StringRecord::new());
        let mut table = Self { reader, name: text.name, delimiter, headers, row };
        table.next_row()?;
        table.headers = table.row.iter().map(str::to_lowercase).collect();
        Ok(table)
    }

    /// The header's names, trimmed and in lower case.
    pub fn headers(&self) -> &[String] {
        &self.headers
    }

    /// The position of the column called `name`, which is given in lower case. Words may be parted in
    /// any way: `left_eye_x` also finds `Left Eye X` and `leftEyeX`.
    pub fn column(&self, name: &str) -> Option<usize> {
        fn letters(name: &str) -> impl Iterator<Item = char> {
            name.chars().filter(|&letter| !(letter.is_whitespace() || "_-.".contains(letter)))
        }
        let exact = self.headers.iter().position(|header| header == name);
        exact.or_else(|| self.headers.iter().position(|header| letters(header).eq(letters(name))))
    }

    /// Moves to the next row that has anything in it. False at the end of the file.
    pub fn next_row(&mut self) -> Result<bool> {
        loop {
            self.reader.get_mut().row_bytes = 0;
            let mut row = std::mem::take(&mut self.row).into_byte_record();
            let more = self
                .reader
                .read_byte_record(&mut row)
                .with_context(|| format!("cannot read {}", self.name))?;
            if self.reader.get_ref().row_bytes > MAX_LINE_BYTES {
                bail!(too_long(&self.place()));
            }
            self.row = StringRecord::from_byte_record(row).map_err(|_| {
                anyhow!("{}: the text is not UTF-8; save the file as CSV UTF-8", self.place())
            })?;
            if !self.headers.is_empty()
                && self.row.iter().skip(self.headers.len()).any(|cell| !cell.is_empty())
            {
                bail!(
                    "{}: the row has more cells than the header; quote cells that hold the delimiter",
                    self.place()
                );
            }
            if !more || self.row.iter().any(|cell| !cell.is_empty()) {
                return Ok(more);
            }
        }
    }

    /// Whether the file stopped before the current row had its line ending or all its cells.
    pub fn row_is_cut(&self) -> bool {
        !self.reader.get_ref().at_line_start && self.row.len() < self.headers.len()
    }

    /// A cell of the current row, trimmed. Empty if the row is short.
    pub fn cell(&self, column: usize) -> &str {
        self.row.get(column).unwrap_or("")
    }

    /// A cell as a number, or `None` if it is empty. Unless commas part the cells, a decimal comma is read too.
    pub fn number(&self, column: usize) -> Result<Option<f64>> {
        let cell = self.cell(column);
        if cell.is_empty() {
            return Ok(None);
        }
        let decimal = if self.delimiter == b',' { "," } else { "." };
        let localised = || cell.replacen(',', decimal, 1).replacen('\u{2212}', "-", 1).parse().ok();
        match cell.parse::<f64>().ok().or_else(localised).filter(|number| number.is_finite()) {
            Some(number) => Ok(Some(number)),
            None => {
                bail!("{}: `{}` is {cell:?}, but must be a plain number", self.place(), self.headers[column])
            }
        }
    }

    /// The file and line of the current row, to start a message with: `a.csv, line 3`.
    pub fn place(&self) -> String {
        format!("{}, line {}", self.name, self.reader.get_ref().line)
    }
}

/// Hands the CSV reader one line at a time. Its own count goes wrong on blank lines and CRLF, and
/// it would take an unclosed quote as far as memory goes.
struct LineFeed {
    bytes: Box<dyn BufRead + Send>,
    line: u64,
    at_line_start: bool,
    row_bytes: u64,
}

impl Read for LineFeed {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let ready = self.bytes.fill_buf()?;
        let line_length = ready.iter().position(|&byte| byte == b'\n').map_or(ready.len(), |end| end + 1);
        let length = line_length.min(out.len());
        if length == 0 || self.row_bytes > MAX_LINE_BYTES {
            return Ok(0);
        }
        out[..length].copy_from_slice(&ready[..length]);
        self.bytes.consume(length);
        self.line += u64::from(self.at_line_start);
        self.at_line_start = out[length - 1] == b'\n';
        self.row_bytes += length as u64;
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(bytes: impl Read + Send + 'static) -> Table {
        let mut text = Text::new(bytes, "a.csv");
        text.next_line().unwrap();
        Table::from_header(text).unwrap()
    }

    #[test]
    fn a_european_spreadsheet_reads_like_plain_csv() {
        let mut table = table("\u{feff}\r\nName; SIZE \r\n;\r\n\r\n\"a;b\";1,5\r\nc;x\r\n".as_bytes());
        assert_eq!(table.headers(), ["name", "size"]);
        assert!(table.next_row().unwrap());
        assert_eq!((table.cell(0), table.number(1).unwrap()), ("a;b", Some(1.5)));
        assert!(table.next_row().unwrap());
        let message = table.number(1).unwrap_err().to_string();
        assert!(message.starts_with("a.csv, line 6: `size` is \"x\""), "{message}");
        assert!(!table.next_row().unwrap());
    }

    #[test]
    fn an_unclosed_quote_stops_at_the_line_limit() {
        let mut table = table("a,b\n\"".as_bytes().chain(io::repeat(b'x')));
        assert!(table.next_row().unwrap_err().to_string().contains("past the limit"));
    }
}
