//! What `run` and `follow` both write: `--output` and `--log`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use faceswarm_files::output::{DatedName, Outputs};
use faceswarm_files::walk;
use faceswarm_log::{Labels, LineFile, RunLog, RunRecord};
use faceswarm_sinks::video::{Destination, Sound, VideoFormat, VideoWriter};
use faceswarm_sources::{CameraChoice, SourceSpec};
use serde_json::{Map, Value};

use super::playback_flags::PlaybackFlags;
use crate::cli::usage::UsageError;
use crate::messages::tell;
use faceswarm_pipeline::{Area, Pipeline};

pub(super) fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

pub(super) fn dated(name: &Path) -> Result<DatedName> {
    Ok(DatedName::parse(name).map_err(|error| UsageError(error.to_string()))?)
}

pub(crate) fn line_file(name: &Option<PathBuf>, appends: bool) -> Result<Option<LineFile>> {
    name.as_deref().map(|name| Ok(LineFile { name: dated(name)?, appends })).transpose()
}

impl PlaybackFlags {
    /// Before anything is opened, so that a refusal leaves nothing behind. The log is left to the caller.
    pub fn reserve<'a>(
        &self,
        spec: &SourceSpec,
        other_inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Outputs> {
        let mut outputs = Outputs::new(self.overwrite);
        match spec.path() {
            Some(folder) if folder.is_dir() => {
                walk::pictures_in(folder)?.iter().for_each(|frame| outputs.protect(frame))
            }
            Some(file) => outputs.protect(file),
            None if *spec == SourceSpec::Y4m(None) => outputs.protect(Path::new("-")),
            None => {}
        }
        other_inputs.into_iter().for_each(|input| outputs.protect(input));
        let misuse = |words: &str| UsageError(words.into());
        match self.output.as_deref().map(Destination::parse) {
            Some(Destination::File(video)) => {
                let cure = "--output needs a name that ends in a video format, such as out.mp4";
                ensure!(video.extension().is_some(), misuse(cure));
                outputs.reserve_recording(&video)?;
            }
            Some(Destination::StandardOutput) => {
                let (both, terminal) = (
                    "--log and --output cannot both be `-`; give one of them a file",
                    "`--output -` writes video to standard output; pipe it to a program such as `ffplay -`",
                );
                ensure!(!self.log.as_deref().is_some_and(is_standard_output), misuse(both));
                ensure!(!std::io::stdout().is_terminal(), misuse(terminal));
            }
            Some(Destination::Loopback(index)) => {
                let cure = "--output is the camera itself; name a v4l2loopback device";
                ensure!(*spec != SourceSpec::Camera(CameraChoice::Index(index)), misuse(cure));
            }
            None => {}
        }
        Ok(outputs)
    }

    /// A closed pipe ends the run only if the video is its sole output.
    pub fn video_writer(
        &self,
        format: VideoFormat,
        sound: Option<&Sound>,
        is_sole_output: bool,
        outputs: &Outputs,
        pipeline: &mut Pipeline<'_>,
    ) -> Result<Option<VideoWriter>> {
        let open = |destination| match destination {
            Destination::File(path) => VideoWriter::to_file(
                &pipeline.recording.insert(outputs.recording(&path, tell)?).path(),
                format,
                sound,
                tell,
            ),
            Destination::StandardOutput => Ok(VideoWriter::to_standard_output(format, !is_sole_output, tell)),
            Destination::Loopback(index) => VideoWriter::to_loopback(index, format),
        };
        self.output.as_deref().map(Destination::parse).map(open).transpose()
    }
}

/// Without its time, which the log sets.
pub(crate) fn log_header(
    flags: &PlaybackFlags,
    spec: &SourceSpec,
    mut settings: Map<String, Value>,
    pipeline: &Pipeline<'_>,
) -> RunRecord {
    let typed = |&Area([left, top, right, bottom]): &Area| {
        format!("{},{},{},{}", left + 0.5, top + 0.5, right - left, bottom - top)
    };
    settings.extend(
        (!flags.ignore.is_empty()).then(|| ("ignore".into(), flags.ignore.iter().map(typed).collect())),
    );
    // A pipe may carry a recording, at any speed.
    let live = matches!(spec, SourceSpec::Camera(_) | SourceSpec::Stream(_));
    RunRecord { live, ..RunRecord::new(pipeline.source.info().name.clone(), settings) }
}

/// Call it last, so that a run that cannot start leaves no log. A closed pipe ends the run only if the log is its
/// sole output.
pub(crate) fn start_log(
    file: &LineFile,
    header: RunRecord,
    labels: Labels,
    every: Option<f64>,
    is_sole_output: bool,
    outputs: &Outputs,
) -> Result<RunLog> {
    let mut log = RunLog::create(file, header, labels, every, outputs, tell)?;
    if !is_sole_output {
        log.outlive_reader();
    }
    log.write_header()?;
    Ok(log)
}
