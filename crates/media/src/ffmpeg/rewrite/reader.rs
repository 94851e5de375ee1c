//! The source's frames, unconverted, with their own timestamps.

use std::io::Read;
use std::process::ChildStdout;

use anyhow::{Context, Result, bail};
use crossbeam_channel::{Receiver, unbounded};

use super::plan::Plan;
use super::raw::RawFrame;
use super::running::Running;
use crate::ffmpeg::probe::ratio;
use crate::ffmpeg::process::{command, file_argument, passthrough, widen_pipe};

pub(super) struct Reader {
    ffmpeg: Running,
    pixels: ChildStdout,
    timestamps: Receiver<Option<i64>>,
    clock: Clock,
}

impl Reader {
    pub fn start(plan: &Plan) -> Result<Self> {
        let ([width, height], [above, below]) = (plan.size, plan.time_base);
        // The scaler is idle unless the video changes size on its way.
        let range = if plan.is_full_range() { "pc" } else { "tv" };
        let filters = format!(
            "scale={width}:{height}:in_range={range}:out_range={range},format={},settb={above}/{below},showinfo=checksum=0",
            plan.decoded_format()
        );
        let mut command = command();
        command.arg("-copyts").input(file_argument(&plan.source)).map(format!("0:{}", plan.video.index));
        command.args(["-vf", &filters]).args(passthrough()).args(["-threads", "1", "-flush_packets", "1"]);
        command.format("rawvideo").output("-");
        let (sender, timestamps) = unbounded();
        let mut ffmpeg = Running::start(&mut command, move |line| {
            if let Some(timestamp) = timestamp_in(line) {
                let _ = sender.send(timestamp);
            }
        })?;
        let pixels = ffmpeg.child.take_stdout().context("ffmpeg has no pipes")?;
        widen_pipe(&pixels);
        let [frames, seconds] = ratio(&plan.video.r_frame_rate).unwrap_or([25, 1]).map(f64::from);
        let step = (seconds / frames * f64::from(below) / f64::from(above)).round().max(1.0) as i64;
        let second = i64::from(below / above);
        Ok(Self { ffmpeg, pixels, timestamps, clock: Clock { step, second, ..Clock::default() } })
    }

    /// Returns the frame's timestamp, in the stream's time base, or nothing at the end.
    pub fn read(&mut self, frame: &mut RawFrame) -> Result<Option<i64>> {
        let Ok(timestamp) = self.timestamps.recv() else { return self.ffmpeg.finish().map(|_| None) };
        if self.pixels.read_exact(frame.bytes()).is_err() {
            self.ffmpeg.finish()?;
            bail!("ffmpeg stopped in the middle of a frame");
        }
        frame.swap_if_big_endian();
        Ok(Some(self.clock.next(timestamp)))
    }

    pub fn has_moved_frames(&self) -> bool {
        self.clock.offset != 0
    }
}

/// Of a frame's line from the `showinfo` filter. The program's own lines quote tags, which may look like anything.
fn timestamp_in(line: &str) -> Option<Option<i64>> {
    let (before, _) = line.split_once(" pts_time:").filter(|_| !line.starts_with("[info] "))?;
    Some(before.rsplit_once(" pts:")?.1.trim().parse().ok())
}

/// Passes timestamps on as they are, as long as they rise, which an encoder insists on.
#[derive(Default)]
struct Clock {
    /// The ticks in a usual frame, and in a second.
    step: i64,
    second: i64,
    offset: i64,
    last: Option<i64>,
}

impl Clock {
    fn next(&mut self, timestamp: Option<i64>) -> i64 {
        let told = timestamp.map(|timestamp| timestamp.saturating_add(self.offset));
        let next = match (self.last, told) {
            (None, told) => told.unwrap_or(0),
            (Some(last), None) => last.saturating_add(self.step),
            // Recordings were joined here.
            (Some(last), Some(told)) if last.saturating_sub(told) > self.second / 2 => {
                let next = last.saturating_add(self.step);
                self.offset = self.offset.saturating_add(next.saturating_sub(told));
                next
            }
            (Some(last), Some(told)) => told.max(last.saturating_add(1)),
        };
        *self.last.insert(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_are_kept_unless_they_are_missing_repeated_or_go_back() {
        let mut clock = Clock { step: 40, second: 1000, ..Clock::default() };
        let told = [Some(900), Some(1007), None, Some(1047), Some(1100), Some(0), Some(55)];
        assert_eq!(told.map(|timestamp| clock.next(timestamp)), [900, 1007, 1047, 1048, 1100, 1140, 1195]);
    }
}
