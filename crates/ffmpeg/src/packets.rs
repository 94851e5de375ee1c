//! What each stream of a file really holds, from reading all its packets.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::lines::lines;
use super::probe::run_ffprobe;

/// A clock that goes back by more than these seconds has started again, as where recordings were joined.
pub(super) const RESTART_SECONDS: f64 = 0.5;
const ENTRIES: &str = "packet=stream_index,dts_time,pts_time,duration_time,flags\
    :stream=index,codec_type,codec_name:stream_side_data=side_data_type";

#[derive(Debug, Clone, Default)]
pub(super) struct Packets {
    pub codec_type: String,
    /// Empty if ffmpeg does not know it.
    pub codec_name: String,
    pub side_data_types: Vec<String>,
    pub count: u64,
    /// The numbers of the packets that an edit list leaves out, and how long they would play.
    pub hidden: Vec<Range<u64>>,
    pub hidden_seconds: f64,
    /// The rest is of the packets that play.
    pub start: Option<f64>,
    pub longest_gap: f64,
    pub restarts: bool,
    summed_seconds: f64,
    end: f64,
}

impl Packets {
    /// By the streams' indices. Without a `demuxer`, ffmpeg guesses it. An error gives the bare cause.
    pub fn of(path: &Path, demuxer: Option<&str>) -> Result<BTreeMap<usize, Self>> {
        let mut options = vec!["-of", "compact", "-show_entries", ENTRIES];
        options.extend(demuxer.into_iter().flat_map(|demuxer| ["-f", demuxer]));
        run_ffprobe(path, &options, |answer| gather(lines(answer)))
    }

    pub fn plays(&self) -> bool {
        self.start.is_some()
    }

    /// The least and the most that its length can be said to be, since packets may state none or leave gaps.
    pub fn seconds(&self) -> [f64; 2] {
        let span = self.start.map_or(0.0, |start| self.end - start);
        [span.min(self.summed_seconds), span.max(self.summed_seconds)]
    }

    fn add(&mut self, time: Option<f64>, seconds: f64, is_hidden: bool) {
        let number = self.count;
        self.count += 1;
        if is_hidden {
            self.hidden_seconds += seconds;
            match self.hidden.last_mut().filter(|last| last.end == number) {
                Some(last) => last.end += 1,
                None => self.hidden.push(number..number + 1),
            }
            return;
        }
        let time = time.unwrap_or(self.end);
        let gap = self.start.map_or(0.0, |_| time - self.end);
        self.start.get_or_insert(time);
        self.longest_gap = self.longest_gap.max(gap);
        self.restarts |= gap < -RESTART_SECONDS;
        self.summed_seconds += seconds;
        self.end = time + seconds;
    }
}

/// From lines such as `packet|stream_index=1|pts_time=-0.02|flags=KD`.
fn gather(lines: impl Iterator<Item = String>) -> BTreeMap<usize, Packets> {
    let (mut streams, mut index) = (BTreeMap::<usize, Packets>::new(), 0);
    for line in lines {
        let field = |name: &str| line.split('|').find_map(|field| field.strip_prefix(name)).map(str::trim);
        let seconds = |name| field(name)?.parse::<f64>().ok();
        index = field("stream_index=").or(field("index=")).and_then(|n| n.parse().ok()).unwrap_or(index);
        if let Some(flags) = field("flags=") {
            let (time, length) = (seconds("dts_time=").or(seconds("pts_time=")), seconds("duration_time="));
            streams.entry(index).or_default().add(time, length.unwrap_or(0.0), flags.contains('D'));
        } else if let Some(codec_type) = field("codec_type=") {
            let stream = streams.entry(index).or_default();
            stream.codec_type = codec_type.into();
            stream.codec_name = field("codec_name=").filter(|name| *name != "unknown").unwrap_or("").into();
        }
        // Before ffmpeg 6, all but a stream's first side data have lines of their own.
        for kind in line.split('|').filter_map(|field| Some(field.split_once("side_data_type=")?.1)) {
            let stream = streams.get_mut(&index).filter(|stream| !stream.codec_type.is_empty());
            stream.into_iter().for_each(|stream| stream.side_data_types.push(kind.trim().into()));
        }
    }
    streams
}
