//! Uncompressed YUV4MPEG2 video. Luma is read from the pipe straight into the buffer that is searched.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use faceswarm_ffmpeg::widen_pipe;
use faceswarm_pictures::pixels::{Encoding, Layout, Range, Size};

use super::frame::Frame;
use super::reader::{Delivery, FrameReader, SourceInfo, Step};

const MAX_HEADER_BYTES: u64 = 4096;
/// What ffmpeg takes an unknown rate for.
const UNKNOWN_FPS: f64 = 25.0;
const CURE: &str = "pipe it from `ffmpeg -i INPUT -pix_fmt yuv420p -f yuv4mpegpipe -`";

pub struct Y4m<R> {
    bytes: BufReader<R>,
    name: String,
    header: Header,
    /// The size that frames are handed out at.
    size: Size,
    delivery: Delivery,
    line: Vec<u8>,
    /// Samples of more than 8 bits, before they are narrowed.
    wide: Vec<u8>,
}

#[derive(Debug, PartialEq)]
struct Header {
    stored: Size,
    /// With square pixels.
    shown: Size,
    fps: f64,
    layout: Layout,
    range: Range,
    bits: u32,
}

/// Opens a file, or with no path standard input.
pub(super) fn open(path: Option<&Path>, name: &str, size: Option<Size>) -> Result<Y4m<Box<dyn Read>>> {
    let bytes: Box<dyn Read> = match path {
        Some(path) => Box::new(File::open(path).with_context(|| format!("cannot open {name}"))?),
        None => {
            ensure!(!io::stdin().is_terminal(), "`-` reads y4m video from standard input; {CURE}");
            widen_pipe(&io::stdin());
            Box::new(io::stdin())
        }
    };
    let video = Y4m::new(bytes, name)?;
    let delivery = if path.is_some() { Delivery::Recorded } else { Delivery::Buffered };
    Ok(Y4m { size: size.unwrap_or(video.size), delivery, ..video })
}

impl<R: Read> Y4m<R> {
    pub fn new(bytes: R, name: &str) -> Result<Self> {
        // The buffer is for the short lines; reads larger than it go around it.
        let mut bytes = BufReader::with_capacity(256, bytes);
        let mut line = Vec::new();
        read_line(&mut bytes, &mut line).with_context(|| format!("cannot read {name}"))?;
        let header =
            Header::parse(&String::from_utf8_lossy(&line)).with_context(|| format!("cannot play {name}"))?;
        let (size, delivery) = (header.shown, Delivery::Recorded);
        Ok(Self { bytes, name: name.into(), header, size, delivery, line, wide: Vec::new() })
    }

    pub fn pixels(&self) -> usize {
        self.size.width as usize * self.size.height as usize
    }

    /// Sets the frame's pixels. False at the end of the video.
    pub fn read_pixels(&mut self, number: u64, frame: &mut Frame) -> Result<bool> {
        read_line(&mut self.bytes, &mut self.line).with_context(|| format!("cannot read {}", self.name))?;
        if self.line.is_empty() {
            return Ok(false);
        }
        ensure!(
            self.line.starts_with(b"FRAME"),
            "{} is damaged: frame {number} does not start with FRAME",
            self.name
        );
        let Header { stored, layout, range, .. } = self.header;
        // The format has no place for the matrix.
        let encoding = Encoding::untagged(stored, range);
        let [luma, chroma] =
            frame.picture.reshape(stored.width as usize, stored.height as usize, layout, encoding);
        match self.read_plane(luma).and_then(|()| self.read_plane(chroma)) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                bail!("{} is cut short: it ends in the middle of frame {number}", self.name)
            }
            read => read.with_context(|| format!("cannot read {}", self.name))?,
        }
        frame.picture.resize(self.size);
        Ok(true)
    }

    fn read_plane(&mut self, plane: &mut [u8]) -> io::Result<()> {
        if self.header.bits == 8 {
            return self.bytes.read_exact(plane);
        }
        self.wide.resize(2 * plane.len(), 0);
        self.bytes.read_exact(&mut self.wide)?;
        for (narrow, &wide) in plane.iter_mut().zip(self.wide.as_chunks().0) {
            *narrow = (u16::from_le_bytes(wide) >> (self.header.bits - 8)).min(255) as u8;
        }
        Ok(())
    }
}

impl<R: Read> FrameReader for Y4m<R> {
    fn info(&self) -> SourceInfo {
        SourceInfo { name: self.name.clone(), fps: self.header.fps, frames: None, delivery: self.delivery }
    }

    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step> {
        frame.time = number as f64 / self.header.fps;
        Ok(if self.read_pixels(number, frame)? { Step::Filled } else { Step::End })
    }
}

fn read_line(bytes: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    line.clear();
    bytes.take(MAX_HEADER_BYTES).read_until(b'\n', line)
}

impl Header {
    fn parse(line: &str) -> Result<Self> {
        ensure!(!line.is_empty(), "it is empty; {CURE}");
        let Some(fields) = line.strip_prefix("YUV4MPEG2 ").filter(|fields| fields.ends_with('\n')) else {
            bail!("it is not y4m video; {CURE}");
        };
        let field = |tag: &str| fields.split_ascii_whitespace().find_map(|field| field.strip_prefix(tag));
        let side = |tag| field(tag).and_then(|side| side.parse().ok()).filter(|&side| side > 0);
        let (Some(width), Some(height)) = (side("W"), side("H")) else {
            bail!("its header must give a width and a height");
        };
        // The format writes what is unknown as 0:0.
        let ratio = |tag| {
            let (above, below) = field(tag)?.split_once(':')?;
            Some(f64::from(above.parse::<u32>().ok()?) / f64::from(below.parse::<u32>().ok()?))
                .filter(|ratio| ratio.is_normal())
        };
        let stored = Size { width, height };
        let shown = stored.with_square_pixels(ratio("A").unwrap_or(1.0));
        shown.check_video_limit()?;
        let range = if field("XCOLORRANGE=") == Some("FULL") { Range::Full } else { Range::Limited };
        let pixels = field("C").unwrap_or("420");
        let (layout, bits) =
            pixel_format(pixels).with_context(|| format!("its pixel format {pixels} is not read; {CURE}"))?;
        Ok(Self { stored, shown, fps: ratio("F").unwrap_or(UNKNOWN_FPS), layout, range, bits })
    }
}

fn pixel_format(name: &str) -> Option<(Layout, u32)> {
    let kinds =
        [("mono", Layout::Gray), ("420", Layout::YUV420), ("422", Layout::YUV422), ("444", Layout::YUV444)];
    let (layout, rest) =
        kinds.into_iter().find_map(|(kind, layout)| Some((layout, name.strip_prefix(kind)?)))?;
    match rest {
        "" | "jpeg" | "mpeg2" | "paldv" => Some((layout, 8)),
        _ => {
            Some((layout, rest.trim_start_matches('p').parse().ok().filter(|bits| (9..=16).contains(bits))?))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_frame(bytes: &[u8]) -> Result<Frame> {
        let mut frame = Frame::default();
        Y4m::new(bytes, "clip")?.read_pixels(0, &mut frame)?;
        Ok(frame)
    }

    #[test]
    fn odd_sizes_round_their_chroma_up() {
        let frame =
            first_frame(b"YUV4MPEG2 W3 H1 F30000:1001 C420mpeg2\nFRAME\nabQ\x80\x5a\x80\xf0").unwrap();
        assert_eq!(frame.to_gray().into_raw(), b"abQ");
        assert_eq!(frame.to_rgb().get_pixel(2, 0).0, [255, 0, 0]);
    }

    #[test]
    fn pixels_that_are_not_square_are_made_so() {
        for (aspect, shown) in [("2:1", (4, 2)), ("2:3", (2, 3)), ("0:0", (2, 2))] {
            let frame = first_frame(format!("YUV4MPEG2 W2 H2 A{aspect}\nFRAME\naaaaUV").as_bytes()).unwrap();
            assert_eq!(frame.to_rgb().dimensions(), shown);
        }
    }

    #[test]
    fn ten_bit_samples_are_narrowed() {
        assert_eq!(
            first_frame(b"YUV4MPEG2 W2 H1 Cmono10\nFRAME\n\xff\x03\x00\x02").unwrap().to_gray().into_raw(),
            [255, 128]
        );
    }

    #[test]
    fn faults_are_named() {
        for (bytes, cause) in [
            (&b""[..], "empty"),
            (b"RIFF....AVI", "not y4m"),
            (b"YUV4MPEG2 W99999 H99999\n", "limit of 16384"),
            (b"YUV4MPEG2 W2 H2 C411\n", "411"),
            (b"YUV4MPEG2 W2 H2\nFRAME\nabc", "middle of frame 0"),
            (b"YUV4MPEG2 W2 H2\nabc", "damaged"),
        ] {
            let message = format!("{:#}", first_frame(bytes).unwrap_err());
            assert!(message.contains(cause), "{message}");
        }
    }
}
