//! A moment of a video, in a form that any browser shows.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::process::{command, file_argument};
use super::running::Running;

/// The frame at `time` as a JPEG, no longer than `side` either way.
pub fn still(video: &Path, time: f64, side: u32) -> Result<Vec<u8>> {
    // A seek gives the first frame from its time on, and this one's may have been rounded up.
    encode(video, time - 0.001, side, "-frames:v 1 -c:v mjpeg -q:v 4 -f image2pipe")
}

/// So many `seconds` from `time` on, with their sound, as MP4.
pub fn clip(video: &Path, time: f64, seconds: u32, side: u32) -> Result<Vec<u8>> {
    let picture = "-c:v libx264 -preset veryfast -pix_fmt yuv420p";
    let container = "-map_metadata -1 -movflags frag_keyframe+empty_moov -f mp4";
    encode(video, time, side, &format!("-t {seconds} {picture} -map 0:a:0? -c:a aac -ac 2 {container}"))
}

fn encode(video: &Path, time: f64, side: u32, options: &str) -> Result<Vec<u8>> {
    let shrink = format!("min(1,{side}/max(iw*sar,ih))");
    let scale = format!("scale='2*ceil(iw*sar*{shrink}/2)':'2*ceil(ih*{shrink}/2)',setsar=1");
    let mut command = command();
    command.args(["-ss", &format!("{:.4}", time.max(0.0)), "-i"]).arg(file_argument(video));
    command.args(["-map", "0:V:0", "-vf", &scale]).args(options.split(' ')).pipe_stdout();
    let (mut running, mut bytes) = (Running::start(&mut command, |_| {})?, Vec::new());
    running.child.take_stdout().context("ffmpeg has no pipes")?.read_to_end(&mut bytes)?;
    running.finish()?;
    ensure!(!bytes.is_empty(), "it has no frame at {time:.1} s");
    Ok(bytes)
}
