//! A sound or subtitle track on its way into a new file.

use super::container::Container;
use crate::packets::{Packets, RESTART_SECONDS};
use crate::probe::Stream;

/// The most samples that an encoder puts before the sound, and an edit list hides. HE-AAC has twice as many.
const PRIMING_SAMPLES: f64 = 4096.0;
/// What the stream types of Blu-ray and AVCHD can name.
const BLU_RAY_SOUND: [&str; 5] = ["pcm_bluray", "ac3", "eac3", "dts", "truehd"];

/// Where sound goes on the new file's clock.
#[derive(Debug, Clone, Copy)]
pub(super) enum Timing {
    /// Where it is on the source's.
    Own,
    /// From the first frame, at `start` on the source's clock, to the last. A gap past `longest_gap` is closed.
    UnderFrames { start: f64, longest_gap: f64 },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Method {
    Copy,
    /// Decoded, and encoded again by its own lossless codec.
    Lossless,
    Encode(&'static str),
}

#[derive(Debug, Clone)]
pub(super) struct Track {
    pub stream: Stream,
    /// In the source, if they were read.
    pub packets: Packets,
    /// The one in use, and then those that are left to try.
    pub methods: Vec<Method>,
    /// The ones that are kept, each as `name=value`.
    pub tags: Vec<String>,
}

impl Track {
    pub fn new(
        stream: &Stream,
        packets: Packets,
        tags: Vec<String>,
        container: &Container,
        timing: Timing,
    ) -> Self {
        let mut track = Self { stream: stream.clone(), packets, methods: Vec::new(), tags };
        let (codec, encoders) =
            (&*stream.codec_name, container.sound_encoders.iter().copied().map(Method::Encode));
        let is_lossless = codec.starts_with("pcm_") || ["alac", "flac"].contains(&codec);
        track.methods = match timing {
            _ if codec.is_empty() => Vec::new(),
            _ if !track.is_sound() => vec![Method::Copy],
            // A copy could be neither padded nor cut where the frames end.
            Timing::UnderFrames { .. } => encoders.collect(),
            // Only a decoder follows an edit list to the sample.
            Timing::Own if track.is_trimmed() || track.packets.restarts => {
                is_lossless.then_some(Method::Lossless).into_iter().chain(encoders).collect()
            }
            Timing::Own => [Method::Copy].into_iter().chain(encoders).collect(),
        };
        track
    }

    pub fn is_sound(&self) -> bool {
        self.stream.codec_type == "audio"
    }

    pub fn is_copied(&self) -> bool {
        self.methods[0] == Method::Copy
    }

    pub fn fits_blu_ray(&self) -> bool {
        !matches!(self.methods[0], Method::Encode(_)) && BLU_RAY_SOUND.contains(&&*self.stream.codec_name)
    }

    /// Whether the file holds sound that it does not play.
    pub fn is_trimmed(&self) -> bool {
        let priming = PRIMING_SAMPLES * if self.stream.profile.starts_with("HE-") { 2.0 } else { 1.0 };
        self.packets.hidden_seconds * self.stream.sample_rate.parse().unwrap_or(48e3) > priming
    }

    /// As the stream `number` of an ffmpeg whose second input is the source.
    pub fn options(&self, number: usize, timing: Timing) -> Vec<String> {
        let mut options = match self.methods[0] {
            Method::Copy if self.is_sound() || self.packets.hidden.is_empty() => vec![("c", "copy".into())],
            Method::Copy => vec![("c", "copy".into()), ("bsf", self.dropping_hidden_packets())],
            Method::Lossless => {
                vec![("c", self.stream.codec_name.clone()), ("filter", self.retiming(timing))]
            }
            Method::Encode(encoder) => self.encoding(encoder, timing),
        };
        options.extend(self.tags.iter().map(|tag| ("metadata:s", tag.clone())));
        let options = options.into_iter().flat_map(|(name, value)| [format!("-{name}:{number}"), value]);
        ["-map".into(), format!("1:{}", self.stream.index)].into_iter().chain(options).collect()
    }

    fn encoding(&self, encoder: &str, timing: Timing) -> Vec<(&'static str, String)> {
        // Left to themselves, these refuse a layout such as AC-3's "5.1(side)", or write it as few players read it.
        let (layouts, most_channels) = match encoder {
            "aac" => (",aformat=channel_layouts=mono|stereo|3.0|4.0|5.0|5.1|7.1", 8),
            "libopus" | "libvorbis" => (",aformat=channel_layouts=mono|stereo|3.0|quad|5.0|5.1|6.1|7.1", 8),
            "wmav2" => (",aformat=channel_layouts=mono|stereo", 2),
            _ => ("", 2),
        };
        let kilobits = 64 * self.stream.channels.min(most_channels).max(3);
        let mut options = vec![
            ("c", encoder.into()),
            ("filter", self.retiming(timing) + layouts),
            ("b", format!("{kilobits}k")),
        ];
        // The others refuse that bit rate at a low sample rate.
        options.extend((encoder != "aac").then(|| ("ar", "48000".into())));
        options
    }

    fn dropping_hidden_packets(&self) -> String {
        let runs =
            self.packets.hidden.iter().map(|run| format!(r"between(n\,{}\,{})", run.start, run.end - 1));
        format!("noise=amount=0:drop={}", runs.collect::<Vec<_>>().join("+"))
    }

    /// The filters that make sound go on, as the frames do, where the source's clock jumps.
    fn retiming(&self, timing: Timing) -> String {
        let starts_before = |time: f64| self.stream.start_time.parse().is_ok_and(|own: f64| own < time);
        // Under frames it ends in silence, since a run may be stopped at any moment.
        let (start, longest_gap, fitting) = match timing {
            Timing::Own => (0.0, f64::INFINITY, "aresample=async=1"),
            // Silence in front would come again each time that a broadcast changes its channels.
            Timing::UnderFrames { start, longest_gap } if starts_before(start) => {
                (start, longest_gap, "atrim=start=0,aresample=async=1,apad")
            }
            Timing::UnderFrames { start, longest_gap } => {
                (start, longest_gap, "aresample=async=1:first_pts=0,apad")
            }
        };
        // In seconds. Variable 0 is what is added to the times, and 1 where the last samples ended.
        let steps = [
            format!(
                "if(N*not(between(T+ld(0)-ld(1),-{RESTART_SECONDS},{})),st(0,ld(1)-T))",
                longest_gap.min(1e9)
            ),
            "st(1,T+ld(0)+NB_SAMPLES/SR)".into(),
            format!("round((T+ld(0)-({start:.6}))/TB)"),
        ];
        format!("asetpts='{}',{fitting}", steps.join(";"))
    }
}
