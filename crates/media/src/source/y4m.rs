//! Uncompressed YUV4MPEG2 video. Luma is read from the pipe straight into the buffer that is searched.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::Size;
use super::capture::{FrameReader, Step};
use super::colour::Range;
use super::frame::{Frame, Layout};

const MAX_HEADER_BYTES: u64 = 4096;
const CURE: &str = "pipe it from `ffmpeg -i INPUT -pix_fmt yuv420p -f yuv4mpegpipe -`";

pub struct Y4m<R> {
    bytes: BufReader<R>,
    name: String,
    header: Header,
    line: Vec<u8>,
    /// Samples of more than 8 bits, before they are narrowed.
    wide: Vec<u8>,
}

#[derive(Debug, PartialEq)]
struct Header {
    width: usize,
    height: usize,
    fps: f64,
    layout: Layout,
    bits: u32,
}

/// Opens a file, or with no path standard input.
pub(super) fn open(path: Option<&Path>, name: &str) -> Result<Y4m<Box<dyn Read + Send>>> {
    let bytes: Box<dyn Read + Send> = match path {
        Some(path) => Box::new(File::open(path).with_context(|| format!("cannot open {name}"))?),
        None => {
            ensure!(!io::stdin().is_terminal(), "`-` reads y4m video from standard input; {CURE}");
            widen_pipe(&io::stdin());
            Box::new(io::stdin())
        }
    };
    Y4m::new(bytes, name)
}

/// A pipe holds 64 KiB by default, which takes seven wake-ups to pass one small frame.
#[cfg(target_os = "linux")]
pub fn widen_pipe(pipe: &impl std::os::fd::AsFd) {
    let _ = nix::fcntl::fcntl(pipe, nix::fcntl::FcntlArg::F_SETPIPE_SZ(1 << 20));
}

#[cfg(not(target_os = "linux"))]
pub fn widen_pipe<T>(_pipe: &T) {}

impl<R: Read> Y4m<R> {
    pub fn new(bytes: R, name: &str) -> Result<Self> {
        // The buffer is for the short lines; reads larger than it go around it.
        let mut bytes = BufReader::with_capacity(256, bytes);
        let mut line = Vec::new();
        read_line(&mut bytes, &mut line).with_context(|| format!("cannot read {name}"))?;
        let header =
            Header::parse(&String::from_utf8_lossy(&line)).with_context(|| format!("cannot play {name}"))?;
        Ok(Self { bytes, name: name.into(), header, line, wide: Vec::new() })
    }

    pub fn fps(&self) -> f64 {
        self.header.fps
    }

    pub fn pixels(&self) -> usize {
        self.header.width * self.header.height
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
        let Header { width, height, layout, .. } = self.header;
        frame.reshape(width, height, layout);
        let chroma = match layout {
            Layout::Planar { shift: [across, down], .. } => {
                2 * width.div_ceil(1 << across) * height.div_ceil(1 << down)
            }
            _ => 0,
        };
        frame.colour.resize(chroma, 0);
        match self.read_plane(&mut frame.luma).and_then(|()| self.read_plane(&mut frame.colour)) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                bail!("{} is cut short: it ends in the middle of frame {number}", self.name)
            }
            read => read.map(|()| true).with_context(|| format!("cannot read {}", self.name)),
        }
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

impl<R: Read + Send> FrameReader for Y4m<R> {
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
        let side = |tag| {
            field(tag)
                .and_then(|side| side.parse::<u32>().ok())
                .filter(|side| (1..=Size::MAX_SIDE).contains(side))
        };
        let (Some(width), Some(height)) = (side("W"), side("H")) else {
            bail!("its header must give a width and a height from 1 to the limit of {}", Size::MAX_SIDE);
        };
        let rate = field("F").and_then(|rate| {
            let (frames, seconds) = rate.split_once(':')?;
            Some(f64::from(frames.parse::<u32>().ok()?) / f64::from(seconds.parse::<u32>().ok()?))
        });
        // The format writes an unknown rate as 0:0, and ffmpeg takes that as 25.
        let fps = rate.filter(|fps| fps.is_normal()).unwrap_or(25.0);
        let range = if field("XCOLORRANGE=") == Some("FULL") { Range::Full } else { Range::Limited };
        let pixels = field("C").unwrap_or("420");
        let (layout, bits) = pixel_format(pixels, range)
            .with_context(|| format!("its pixel format {pixels} is not read; {CURE}"))?;
        Ok(Self { width: width as usize, height: height as usize, fps, layout, bits })
    }
}

fn pixel_format(name: &str, range: Range) -> Option<(Layout, u32)> {
    let planar = |shift| Layout::Planar { shift, range };
    let kinds = [
        ("mono", Layout::Gray(range)),
        ("420", planar([1, 1])),
        ("422", planar([1, 0])),
        ("444", planar([0, 0])),
    ];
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
        let frame = first_frame(b"YUV4MPEG2 W3 H1 F30000:1001 C420mpeg2\nFRAME\nabcUUVV").unwrap();
        assert_eq!((&frame.luma[..], &frame.colour[..]), (&b"abc"[..], &b"UUVV"[..]));
    }

    #[test]
    fn ten_bit_samples_are_narrowed() {
        assert_eq!(
            first_frame(b"YUV4MPEG2 W2 H1 Cmono10\nFRAME\n\xff\x03\x00\x02").unwrap().luma,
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
