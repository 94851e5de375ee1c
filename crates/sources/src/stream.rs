//! Network addresses: a camera, which is reconnected for ever, or a video, which ends.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use faceswarm_ffmpeg::{self as ffmpeg, Decoded, Decoder, Ending, FrameInfo, Input, InputInfo, KillSwitch};
use faceswarm_pictures::pixels::Size;

use super::frame::Frame;
use super::note::Note;
use super::reader::{Delivery, FrameReader, Gap, SourceInfo, Step};
use super::timeline::Timeline;
use super::video::cannot_play;

/// How long a camera may be silent before it is connected anew.
const LIVE_TIMEOUT: Duration = Duration::from_secs(8);
/// For a first frame, which has to wait for a key frame, and for streams that come in segments.
const LONG_TIMEOUT: Duration = Duration::from_secs(20);
/// The wait before the first new connection. It doubles with each failure, up to the second.
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(8);
/// A connection shorter than this says nothing of its pace.
const SHORTEST_LIVE: Duration = Duration::from_millis(1500);
const LIVE_SCHEMES: [&str; 7] = ["rtsp", "rtsps", "rtmp", "rtmps", "rtp", "srt", "udp"];
/// Formats with no timestamps, for which ffmpeg counts 25 frames a second whatever comes.
const UNTIMED_FORMATS: [&str; 4] = ["mpjpeg", "mjpeg", "h264", "hevc"];
/// The rate at which a camera that states none is written.
const UNTIMED_FPS: f64 = 30.0;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Video,
    Camera,
    /// Such as MPEG-TS over HTTP, or HLS. The end of its first connection tells.
    Unknown,
}

impl Kind {
    fn of(address: &str, stated: &InputInfo) -> Self {
        match &*stated.format {
            _ if stated.duration.is_some() => Self::Video,
            _ if LIVE_SCHEMES.contains(&&*scheme(address)) => Self::Camera,
            "mpjpeg" => Self::Camera,
            "mjpeg" if !is_file(address) => Self::Camera,
            _ => Self::Unknown,
        }
    }
}

pub(super) struct StreamReader {
    address: String,
    input: Input,
    kill_switch: KillSwitch,
    info: SourceInfo,
    kind: Kind,
    /// `None` between connections.
    decoder: Option<Decoder>,
    is_timed_by_arrival: bool,
    timeline: Timeline,
    first_arrival: Option<Instant>,
    /// When the present connection gave its first frame.
    connected: Option<Instant>,
    retry_after: Duration,
}

impl StreamReader {
    pub fn open(address: &str, name: String, size: Option<Size>, kill_switch: &KillSwitch) -> Result<Self> {
        // While ffmpeg measures the rate and looks for more streams, it holds back the first frames.
        let mut options = vec!["-fpsprobesize", "0", "-analyzeduration", "1000000"];
        if scheme(address).starts_with("rtsp") {
            // Over UDP, lost packets smear frames and a lost camera goes unnoticed.
            options.extend(["-rtsp_flags", "prefer_tcp"]);
        }
        let options = options.into_iter().map(String::from).collect();
        let input =
            Input { options, address: address.into(), name: name.clone(), size, timeout: LONG_TIMEOUT };
        let decoder = Decoder::open(&input, kill_switch)
            .map_err(|cause| cannot_play(&name, cause, "check the address and that the stream is up"))?;
        let (stated, kind) = (decoder.info(), Kind::of(address, decoder.info()));
        let is_timed_by_arrival = kind == Kind::Camera && UNTIMED_FORMATS.contains(&&*stated.format);
        let fps = if is_timed_by_arrival { UNTIMED_FPS } else { stated.fps() };
        let delivery = match kind {
            Kind::Video => Delivery::Recorded,
            Kind::Camera => Delivery::Live,
            Kind::Unknown => Delivery::Buffered,
        };
        Ok(Self {
            address: address.into(),
            input,
            kill_switch: kill_switch.clone(),
            info: SourceInfo { name, fps, frames: stated.frames(), delivery },
            kind,
            decoder: Some(decoder),
            is_timed_by_arrival,
            timeline: Timeline::new(fps),
            first_arrival: None,
            connected: None,
            retry_after: FIRST_RETRY,
        })
    }

    fn time_of(&mut self, frame: FrameInfo) -> f64 {
        let by_arrival = (frame.decoded - *self.first_arrival.get_or_insert(frame.decoded)).as_secs_f64();
        if self.connected.is_none() {
            self.connected = Some(frame.decoded);
            self.timeline.restart_at(by_arrival);
        }
        let time =
            self.timeline.time_of(if self.is_timed_by_arrival { Some(by_arrival) } else { frame.timestamp });
        (time * 1e6).round() / 1e6
    }

    /// A camera cannot run ahead of the clock, and its server gives no length.
    fn has_proved_live(&self, format: &str, ending: &Ending) -> bool {
        let lasted = self.connected.map_or(Duration::ZERO, |since| since.elapsed());
        let kept_time = lasted >= SHORTEST_LIVE && lasted.as_secs_f64() >= self.timeline.last() / 2.0;
        let is_playlist = ["hls", "dash"].contains(&format);
        (kept_time || *ending == Ending::TimedOut) && (is_playlist || !is_file(&self.address))
    }

    fn end_connection(&mut self, ending: Ending, frames: u64, timeout: Duration) -> Result<Step> {
        let format = self.decoder.take().map(|decoder| decoder.info().format.clone()).unwrap_or_default();
        if self.kind == Kind::Unknown && self.has_proved_live(&format, &ending) {
            self.kind = Kind::Camera;
        }
        let name = self.info.name.clone();
        // A camera that hangs up at once is waited for like one that does not answer.
        if self.connected.take().is_some_and(|since| since.elapsed() >= SHORTEST_LIVE) {
            self.retry_after = FIRST_RETRY;
        }
        match (self.kind, ending) {
            (Kind::Camera, Ending::TimedOut) => {
                Ok(Step::Lost(Gap::Stalled, Note::TimedOut { name, silence: timeout }))
            }
            (Kind::Camera, _) => Ok(Step::Lost(Gap::Disconnected, Note::Disconnected { name })),
            (_, Ending::Whole) => Ok(Step::End),
            (_, Ending::TimedOut) => {
                bail!("{name} broke off after {frames} frames (no frame for {} s)", timeout.as_secs())
            }
            (_, Ending::Damaged(cause)) => bail!("{name} broke off after {frames} frames ({cause})"),
        }
    }

    fn reconnect(&mut self) -> Step {
        thread::sleep(self.retry_after);
        self.retry_after = (2 * self.retry_after).min(LONGEST_RETRY);
        self.decoder = Decoder::open(&self.input, &self.kill_switch).ok();
        match &self.decoder {
            // A broadcast that is over, and has become a recording of what we have seen.
            Some(decoder) if decoder.info().duration.is_some() => Step::End,
            _ => Step::Waiting,
        }
    }
}

impl FrameReader for StreamReader {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step> {
        let Some(decoder) = &mut self.decoder else { return Ok(self.reconnect()) };
        let timeout = if self.info.delivery == Delivery::Live { LIVE_TIMEOUT } else { LONG_TIMEOUT };
        let decoded = decoder.read(&mut frame.picture, timeout);
        match decoded.with_context(|| format!("cannot play {}", self.info.name))? {
            Decoded::Frame(info) => frame.time = self.time_of(info),
            Decoded::End(ending) => return self.end_connection(ending, number, timeout),
        }
        Ok(Step::Filled)
    }
}

fn scheme(address: &str) -> String {
    address.split_once("://").unwrap_or_default().0.to_ascii_lowercase()
}

/// Only these protocols can give a length, so no other is asked.
fn is_file(address: &str) -> bool {
    ["http", "https", "ftp", "sftp", "smb", "file"].contains(&&*scheme(address))
        && ffmpeg::has_length(address)
}
