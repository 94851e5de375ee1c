//! Video files and streams, decoded by the `ffmpeg` program.
//!
//! Pixels come as y4m on its standard output. Each frame's own timestamp comes on its standard
//! error, from the `showinfo` filter, so a variable frame rate is kept as it is.

use std::ffi::OsString;
use std::process::{ChildStderr, ChildStdout};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use crossbeam_channel::{Receiver, Sender, unbounded};
use ffmpeg_sidecar::child::FfmpegChild;
use ffmpeg_sidecar::log_parser::try_parse_duration;

use super::capture::{FrameReader, Step};
use super::y4m::{Y4m, widen_pipe};
use super::{Frame, SourceOptions, SourceSpec};
use crate::ffmpeg;

pub(super) struct Video {
    pixels: Y4m<ChildStdout>,
    decoder: Decoder,
    first_time: Option<f64>,
    last_time: f64,
}

/// Ends ffmpeg when dropped, even while the capture thread waits on it.
pub(super) struct Guard(Arc<Mutex<FfmpegChild>>);

struct Decoder {
    child: Arc<Mutex<FfmpegChild>>,
    name: String,
    input: OsString,
    is_stream: bool,
    /// One for each frame, in seconds.
    times: Receiver<Option<f64>>,
    duration: Receiver<f64>,
    /// Gives ffmpeg's first complaint.
    listener: Option<JoinHandle<Option<String>>>,
}

impl Video {
    pub fn open(spec: &SourceSpec, options: SourceOptions) -> Result<(Self, Guard)> {
        match Self::open_with(spec, options, "-fps_mode") {
            // Before 5.1 the option had another name.
            Err(error) if error.to_string().contains("option 'fps_mode'") => {
                Self::open_with(spec, options, "-vsync")
            }
            opened => opened,
        }
    }

    fn open_with(spec: &SourceSpec, options: SourceOptions, sync_option: &str) -> Result<(Self, Guard)> {
        let (mut decoder, stdout) = Decoder::start(spec, options, sync_option)?;
        let guard = Guard(decoder.child.clone());
        match Y4m::new(stdout, &decoder.name) {
            Ok(pixels) => Ok((Self { pixels, decoder, first_time: None, last_time: 0.0 }, guard)),
            Err(error) => Err(decoder.finish(0).err().unwrap_or(error)),
        }
    }

    pub fn fps(&self) -> f64 {
        self.pixels.fps()
    }

    pub fn frames(&self) -> Option<u64> {
        self.decoder.duration.try_recv().ok().map(|seconds| (seconds * self.fps()).round() as u64)
    }
}

impl FrameReader for Video {
    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step> {
        match self.pixels.read_pixels(number, frame) {
            Ok(true) => {}
            Ok(false) => return self.decoder.finish(number).map(|()| Step::End),
            Err(error) => {
                let _ = lock(&self.decoder.child).kill();
                return self.decoder.finish(number).and(Err(error));
            }
        }
        // The line was printed before the pixels were sent, so this waits only for our own listener.
        let stamp = self.decoder.times.recv_timeout(Duration::from_secs(30));
        let stamp = stamp
            .map_err(|_| anyhow!("ffmpeg gave no time for frame {number}; try another version of it"))?;
        let next_in_step = if number == 0 { 0.0 } else { self.last_time + 1.0 / self.pixels.fps() };
        frame.time = stamp.map_or(next_in_step, |stamp| stamp - *self.first_time.get_or_insert(stamp));
        if frame.time < self.last_time {
            // The clock went back, as where recordings are joined. Ours goes on.
            self.first_time = stamp.map(|stamp| stamp - next_in_step);
            frame.time = next_in_step;
        }
        self.last_time = frame.time;
        Ok(Step::Filled)
    }
}

impl Decoder {
    fn start(spec: &SourceSpec, options: SourceOptions, sync_option: &str) -> Result<(Self, ChildStdout)> {
        let mut command = ffmpeg::command();
        let input = match spec {
            SourceSpec::Stream(address) => address.into(),
            _ => ffmpeg::file_argument(spec.path().context("the source is not a file")?),
        };
        let scale =
            options.size.map_or(String::new(), |size| format!("scale={}:{},", size.width, size.height));
        let planes = if options.colour { "" } else { "extractplanes=y," };
        command
            .input(&input)
            .map("0:V:0")
            .args(["-vf", &format!("{scale}format=yuv420p|yuvj420p,{planes}settb=AVTB,showinfo=checksum=0")])
            .args([sync_option, "passthrough", "-strict", "-1", "-flush_packets", "1"])
            .format("yuv4mpegpipe")
            .output("-");
        let mut child = ffmpeg::spawn(&mut command)?;
        let (stdout, stderr) = child.take_stdout().zip(child.take_stderr()).context("ffmpeg has no pipes")?;
        widen_pipe(&stdout);
        let ((send_time, times), (send_duration, duration)) = (unbounded(), unbounded());
        let listener = Some(thread::spawn(move || listen(stderr, &send_time, &send_duration)));
        let (child, is_stream) = (Arc::new(Mutex::new(child)), matches!(spec, SourceSpec::Stream(_)));
        Ok((Self { child, name: spec.name(), input, is_stream, times, duration, listener }, stdout))
    }

    /// Waits for ffmpeg to end, and tells whether all went well.
    fn finish(&mut self, frames: u64) -> Result<()> {
        let complaint = self.listener.take().and_then(|listener| listener.join().ok()).flatten();
        let status = lock(&self.child).wait()?;
        // A stream is joined between key frames, so complaints are part of its normal life.
        if status.success() && frames > 0 && (complaint.is_none() || self.is_stream) {
            return Ok(());
        }
        let (name, input) = (&self.name, self.input.to_string_lossy());
        let cause = match complaint {
            Some(words) if words.contains("matches no streams") => "it has no video".into(),
            Some(words) => words.replace(&format!("{input}: "), "").replace(&*input, name),
            None if status.success() => "it has no frames".into(),
            None => format!("ffmpeg ended with {status}"),
        };
        match (frames, self.is_stream) {
            (0, true) => bail!("cannot play {name} ({cause}); check the address and that the stream is up"),
            (0, false) => bail!("cannot play {name} ({cause}); check that it is a whole video file"),
            (_, true) => bail!("{name} broke off after {frames} frames ({cause})"),
            (_, false) => {
                bail!("{name} is damaged ({cause}); the {frames} frames that could be read were used")
            }
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let mut child = lock(&self.0);
        let _ = child.kill();
        let _ = child.wait();
    }
}

fn lock(child: &Mutex<FfmpegChild>) -> MutexGuard<'_, FfmpegChild> {
    child.lock().unwrap_or_else(PoisonError::into_inner)
}

fn listen(stderr: ChildStderr, times: &Sender<Option<f64>>, duration: &Sender<f64>) -> Option<String> {
    let mut first_complaint = None;
    for line in ffmpeg::lines(stderr) {
        if let Some(stamp) = ffmpeg::timestamp(&line) {
            let _ = times.send(stamp.parse::<f64>().ok().map(|microseconds| microseconds / 1e6));
        } else if let Some(words) = ffmpeg::complaint(&line) {
            // Frames closer than the stated rate upset y4m's own clock, which we do not use.
            if !words.contains("monoton") {
                first_complaint.get_or_insert_with(|| words.to_owned());
            }
        } else if let Some(seconds) = try_parse_duration(&line) {
            let _ = duration.send(seconds);
        }
    }
    first_complaint
}
