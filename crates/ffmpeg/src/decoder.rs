//! One ffmpeg decoding one input.
//!
//! Bare pixels come on its standard output. Each frame's time, size and colours come first on its
//! standard error, from the `showinfo` filter, so that any of them may change from frame to frame.

use std::ffi::OsString;
use std::io::Read;
use std::process::{ChildStderr, ChildStdout};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use faceswarm_pictures::pixels::{Picture, Size, ToneMapper};
use ffmpeg_sidecar::command::FfmpegCommand;

use super::frame_info::{FrameInfo, PIXEL_FORMATS};
use super::input_info::InputInfo;
use super::kill_switch::{KillSwitch, Process};
use super::lines::lines;
use super::process::{command, spawn, widen_pipe};
use super::transcript::Transcript;
use super::view::View;

/// Widens or heightens frames whose pixels are not square, as [`Size::with_square_pixels`] does.
const SQUARE_PIXELS: &str = "scale=w='round(iw*max(sar,1))':h='round(ih/min(sar,1))':eval=frame";

/// What to decode.
#[derive(Clone)]
pub struct Input {
    /// ffmpeg's options for it.
    pub options: Vec<String>,
    pub address: OsString,
    /// What messages call it, since the address may hold a password.
    pub name: String,
    /// The size to scale to.
    pub size: Option<Size>,
    /// How long to wait for the first frame.
    pub timeout: Duration,
}

pub enum Decoded {
    Frame(FrameInfo),
    /// ffmpeg is gone.
    End(Ending),
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    Whole,
    /// Frames were lost or ffmpeg failed, for this reason.
    Damaged(String),
    TimedOut,
}

enum Notice {
    /// Comes once, before the first frame.
    Opened(InputInfo),
    Frame(FrameInfo),
}

/// A frame is past the limit on size. [`Input::size`] can bring it within.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TooLarge(anyhow::Error);

pub struct Decoder {
    input: Input,
    info: InputInfo,
    process: Arc<Process>,
    pixels: ChildStdout,
    notices: Receiver<Notice>,
    listener: Option<JoinHandle<Transcript>>,
    tone_mapper: ToneMapper,
}

impl Decoder {
    /// Returns once ffmpeg has a first frame. An error gives the bare cause.
    pub fn open(input: &Input, kill_switch: &KillSwitch) -> Result<Self> {
        Self::open_view(input, View::default(), kill_switch)
    }

    /// [`Self::open`], for a file that could be looked at first.
    pub fn open_view(input: &Input, mut view: View, kill_switch: &KillSwitch) -> Result<Self> {
        let mut sync_option = "-fps_mode";
        loop {
            let mut decoder = Self::start(input, &view, sync_option, kill_switch)?;
            let opened = decoder.wait_for_first_frame();
            match (opened, decoder.info.later_default_video()) {
                // No way of naming a stream means "the default one, or else the first".
                (_, Some(default)) if view.stream.is_none() => view.stream = Some(default as usize),
                // Before 5.1 the option had another name.
                (Err(error), _)
                    if error.to_string().contains("option 'fps_mode'") && sync_option != "-vsync" =>
                {
                    sync_option = "-vsync"
                }
                (opened, _) => return opened.map(|()| decoder),
            }
        }
    }

    pub fn info(&self) -> &InputInfo {
        &self.info
    }

    /// An error gives the bare cause.
    pub fn read(&mut self, picture: &mut Picture, timeout: Duration) -> Result<Decoded> {
        let frame = match self.notices.recv_timeout(timeout) {
            Ok(Notice::Frame(frame)) => frame,
            Err(RecvTimeoutError::Timeout) => {
                self.process.kill();
                return Ok(Decoded::End(Ending::TimedOut));
            }
            Ok(Notice::Opened(_)) | Err(RecvTimeoutError::Disconnected) => {
                return self.finish().map(Decoded::End);
            }
        };
        frame.size.check_video_limit().map_err(TooLarge)?;
        let (width, height) = (frame.size.width as usize, frame.size.height as usize);
        let encoding = frame.encoding(self.info.size().unwrap_or(frame.size));
        let [luma, colour] = picture.reshape(width, height, frame.layout, encoding);
        if self.pixels.read_exact(luma).and_then(|()| self.pixels.read_exact(colour)).is_err() {
            return Ok(Decoded::End(match self.finish()? {
                Ending::Whole => Ending::Damaged("ffmpeg stopped in the middle of a frame".into()),
                ending => ending,
            }));
        }
        if let Some(transfer) = frame.hdr {
            self.tone_mapper.apply(transfer, picture);
        }
        Ok(Decoded::Frame(frame))
    }

    fn start(input: &Input, view: &View, sync_option: &str, kill_switch: &KillSwitch) -> Result<Self> {
        let mut pipes = None;
        let process = kill_switch.start(|| {
            let mut child = spawn(&mut decode_command(input, view, sync_option))?;
            pipes = child.take_stdout().zip(child.take_stderr());
            Ok(child)
        })?;
        let (pixels, stderr) = pipes.context("ffmpeg has no pipes")?;
        widen_pipe(&pixels);
        let (notify, notices) = unbounded();
        let listener = Some(thread::spawn(move || listen(stderr, &notify)));
        let (info, tone_mapper) = Default::default();
        Ok(Self { input: input.clone(), info, process, pixels, notices, listener, tone_mapper })
    }

    fn wait_for_first_frame(&mut self) -> Result<()> {
        match self.notices.recv_timeout(self.input.timeout) {
            Ok(Notice::Opened(info)) => {
                self.info = info;
                Ok(())
            }
            Err(RecvTimeoutError::Timeout) => bail!("no frame came in {} s", self.input.timeout.as_secs()),
            Ok(Notice::Frame(_)) | Err(RecvTimeoutError::Disconnected) => {
                let transcript = self.transcript();
                self.info = transcript.input;
                match (transcript.faults.first_error(), self.process.wait()?) {
                    (Some(words), _) if words.contains("matches no streams") => bail!("it has no video"),
                    (Some(words), _) => bail!("{}", self.without_address(words)),
                    (None, status) if status.success() => bail!("it has no frames"),
                    (None, status) => bail!("ffmpeg ended with {status}"),
                }
            }
        }
    }

    fn finish(&mut self) -> Result<Ending> {
        let (Transcript { faults, .. }, status) = (self.transcript(), self.process.wait()?);
        Ok(match (faults.damage(&self.info), faults.first_error()) {
            (Some(cause), _) => Ending::Damaged(self.without_address(&cause)),
            _ if status.success() => Ending::Whole,
            (_, Some(words)) => {
                Ending::Damaged(format!("ffmpeg ended with {status}: {}", self.without_address(words)))
            }
            (_, None) => Ending::Damaged(format!("ffmpeg ended with {status}")),
        })
    }

    /// Waits for ffmpeg's last line.
    fn transcript(&mut self) -> Transcript {
        self.listener.take().and_then(|listener| listener.join().ok()).unwrap_or_default()
    }

    fn without_address(&self, words: &str) -> String {
        let address = self.input.address.to_string_lossy();
        words.replace(&format!("{address}: "), "").replace(&*address, &self.input.name)
    }
}

fn decode_command(input: &Input, view: &View, sync_option: &str) -> FfmpegCommand {
    let scale =
        input.size.map_or(SQUARE_PIXELS.into(), |size| format!("scale={}:{}", size.width, size.height));
    let formats = PIXEL_FORMATS.map(|(name, _)| name).join("|");
    let mut command = command();
    command
        .args(&input.options)
        .args(view.input_option())
        .input(&input.address)
        .map(view.stream.map_or("0:V:0".into(), |index| format!("0:{index}")))
        .args([
            "-vf",
            &view.filters_before(&format!("{scale},format={formats},settb=AVTB,showinfo=checksum=0")),
        ])
        // Every frame once, at its own size, and at once: more threads would hold some back.
        .args([sync_option, "passthrough", "-noautoscale", "-threads", "1", "-flush_packets", "1"])
        .format("rawvideo")
        .output("-");
    command
}

fn listen(stderr: ChildStderr, notify: &Sender<Notice>) -> Transcript {
    let (mut transcript, mut is_first) = (Transcript::default(), true);
    for line in lines(stderr) {
        if let Some(frame) = transcript.read(&line) {
            if std::mem::take(&mut is_first) {
                let _ = notify.send(Notice::Opened(transcript.input.clone()));
            }
            let _ = notify.send(Notice::Frame(frame));
        }
    }
    transcript
}
