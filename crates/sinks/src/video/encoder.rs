//! Screen pixels in, a video file out, by the `ffmpeg` program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faceswarm_ffmpeg::write::{Carried, Container, Encoding, Feed, Job, Writer, codec};
use faceswarm_files::walk;
use faceswarm_pictures::pixels::{Matrix, Size};

use super::output::VideoOutput;
use super::sound::Sound;
use crate::note::Note;

/// The formats that are sure to keep colour tags.
const TAGGED: [&str; 5] = ["mp4", "m4v", "mov", "mkv", "webm"];
/// x264's own default.
const CRF: f32 = 23.0;

pub(super) struct Encoder {
    path: PathBuf,
    writer: Writer,
    /// With sound, the seconds past which a gap between frames is a jump of the source's clock.
    pub longest_gap: Option<f64>,
}

impl Encoder {
    pub fn start(path: &Path, size: Size, fps: f64, sound: Option<&Sound>, tell: fn(Note)) -> Result<Self> {
        let start = || {
            size.check_video_limit()?;
            let job = rehearsed_job(path, size, fps, sound)?;
            let dropped = job.carried.iter().flat_map(|carried| &carried.dropped);
            dropped.cloned().map(Note::StreamDropped).for_each(tell);
            let longest_gap = job.carried.as_ref().and_then(Carried::longest_gap);
            anyhow::Ok(Self { path: path.into(), writer: Writer::start(&job, path)?, longest_gap })
        };
        start().with_context(|| format!("cannot write {}", path.display()))
    }
}

impl VideoOutput for Encoder {
    fn write(&mut self, pixels: &[u32]) -> Result<()> {
        let written = self.writer.write(bytemuck::cast_slice(pixels), self.writer.frames() as i64);
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.finish().map(drop).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

impl Drop for Encoder {
    /// A camera's frames cannot be had again, so even a panic leaves a whole file.
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.writer.finish();
        }
    }
}

fn rehearsed_job(path: &Path, size: Size, fps: f64, sound: Option<&Sound>) -> Result<Job> {
    let container = Container::for_recording(path);
    let codecs =
        container.map_or(vec![None], |container| container.codecs_for("").into_iter().map(Some).collect());
    let encoding = |codec| Encoding { codec, options: [quality(codec), colours(path, size)].concat() };
    let carry = |(sound, container): (&Sound, _)| Carried::under_frames(&sound.file, sound.start, container);
    let mut job = Job {
        target: path.into(),
        container,
        feed: Feed::steady(size, fps),
        encodings: codecs.into_iter().map(encoding).collect(),
        carried: sound.zip(container).map(carry).transpose()?,
        rotation: 0,
    };
    // Only sound needs a whole second. A camera is waiting, and a picture's name holds one frame.
    let frames = match (container, job.carried.as_ref().and_then(Carried::longest_gap)) {
        (None, _) => 1,
        (_, None) => 2,
        (_, Some(_)) => fps as i64 + 1,
    };
    job.rehearse(&Vec::from_iter(0..frames))?;
    Ok(job)
}

/// 4:2:0 with even sides, which is what players can show. Pictures have colours of their own.
fn colours(path: &Path, size: Size) -> Vec<String> {
    if walk::is_picture(path) {
        return Vec::new();
    }
    // Where the tags may be lost, the matrix is the one that a player will guess.
    let is_bt709 = walk::has_extension(path, &TAGGED) || Matrix::usual_for(size) == Matrix::Bt709;
    let matrix = if is_bt709 { "bt709" } else { "smpte170m" };
    let filters = [
        "pad=ceil(iw/2)*2:ceil(ih/2)*2",
        &format!("scale=out_color_matrix={matrix}:out_range=tv,format=yuv420p"),
        &format!("setparams=range=tv:colorspace={matrix}:color_primaries=bt709:color_trc=bt709"),
    ];
    // Before ffmpeg 5, an encoder does not take its tags from the frames.
    let tags = format!("-color_range tv -colorspace {matrix} -color_primaries bt709 -color_trc bt709");
    format!("-vf {} {tags}", filters.join(",")).split(' ').map(String::from).collect()
}

/// Fast enough to keep up with a camera.
fn quality(codec: Option<&str>) -> Vec<String> {
    let words: &[&str] = match codec {
        None => &["-q:v", "3"],
        Some("vp8" | "vp9") => &["-deadline", "realtime", "-cpu-used", "8"],
        Some(_) => &[],
    };
    let usual = codec.map(|codec| codec::options(codec, CRF, false)).unwrap_or_default();
    usual.into_iter().chain(words.iter().copied().map(String::from)).collect()
}
