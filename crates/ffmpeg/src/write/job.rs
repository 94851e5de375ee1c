//! A video to be written, and the ffmpeg commands that write it.

use std::path::{Path, PathBuf};

use faceswarm_files::walk;
use ffmpeg_sidecar::command::FfmpegCommand;

use super::carried::Carried;
use super::container::Container;
use super::feed::Feed;
use super::track::Track;
use crate::process::{command, file_argument, shield_from_ctrl_c, version};

/// One way to encode the frames.
#[derive(Debug, Clone)]
pub struct Encoding {
    /// ffprobe's name for it, unless the choice is left to ffmpeg.
    pub codec: Option<&'static str>,
    pub options: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Job {
    /// The name that it will have.
    pub target: PathBuf,
    /// Without one, ffmpeg goes by the name.
    pub container: Option<&'static Container>,
    pub feed: Feed,
    /// The one in use, and then those that are left to try.
    pub encodings: Vec<Encoding>,
    pub carried: Option<Carried>,
    /// Degrees anticlockwise that it asks its player for.
    pub rotation: i32,
}

impl Job {
    pub fn codec(&self) -> Option<&'static str> {
        self.encodings[0].codec
    }

    pub(super) fn tracks(&self) -> &[Track] {
        self.carried.as_ref().map_or(&[], |carried| &carried.tracks)
    }

    /// It takes the frames on its standard input, and sets no rotation.
    pub(super) fn encode_command(&self, path: &Path, is_rehearsal: bool) -> FfmpegCommand {
        let mut command = command();
        command.arg("-copyts").args(self.feed.input_options()).input("pipe:0");
        self.carried.iter().for_each(|carried| carried.add_to(&mut command, is_rehearsal));
        command.args(&self.encodings[0].options);
        self.ending_in(path, command)
    }

    /// Copies a finished file with the rotation, which ffmpeg 5 sets only on a stream that it copies.
    pub(super) fn rotate_command(&self, unturned: &Path, path: &Path) -> FfmpegCommand {
        let (mut command, degrees) = (command(), self.rotation.to_string());
        if version() >= [6, 0] {
            command.args(["-display_rotation:v:0", &degrees]);
        }
        command.arg("-copyts").input(file_argument(unturned)).args(["-map", "0", "-dn", "-c", "copy"]);
        if version() < [6, 0] {
            command.args(["-metadata:s:v:0", &format!("rotate={degrees}")]);
        }
        self.ending_in(path, command)
    }

    fn ending_in(&self, path: &Path, mut command: FfmpegCommand) -> FfmpegCommand {
        if let Some(container) = self.container {
            command.format(container.muxer).args(self.muxer_options(container));
        }
        // Sound waits here while the first frames are on their way.
        command.args(["-max_muxing_queue_size", "4096"]).overwrite().output(file_argument(path));
        // It then ends when its input does, and leaves a whole file even if we are killed.
        shield_from_ctrl_c(command.as_inner_mut());
        command
    }

    fn muxer_options(&self, container: &Container) -> Vec<String> {
        let words = match self.feed.time_base() {
            // ffmpeg counts MP4's boxes for 360° and 3D as unofficial.
            Some([_, ticks]) if container.is_quicktime() => {
                format!("-movflags +faststart -video_track_timescale {ticks} -strict unofficial")
            }
            time_base if container.muxer == "mpegts" => {
                let is_blu_ray = walk::has_extension(&self.target, &["mts", "m2ts"])
                    && self.tracks().iter().all(Track::fits_blu_ray);
                format!(
                    "-mpegts_copyts {} -mpegts_m2ts_mode {}",
                    u8::from(time_base.is_some()),
                    u8::from(is_blu_ray)
                )
            }
            _ => String::new(),
        };
        words.split_whitespace().map(String::from).collect()
    }
}
