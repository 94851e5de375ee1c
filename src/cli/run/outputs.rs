//! What `run` writes.

use std::path::Path;

use anyhow::{Result, ensure};
use faceswarm_log::{LogWriter, Record, RunRecord};
use faceswarm_media::files::output::Outputs;
use faceswarm_media::files::walk;
use faceswarm_media::sink::crops::TrackCrops;
use faceswarm_media::sink::hiding::Hindsight;
use faceswarm_media::sink::video::VideoWriter;
use faceswarm_media::source::{Source, SourceSpec};

use super::flags::Run;
use crate::cli::search_flags::as_typed;
use crate::cli::usage::UsageError;
use crate::pipeline::Pipeline;

/// Before anything is opened, so that a refusal leaves nothing behind.
pub(super) fn reserve(run: &Run, spec: &SourceSpec) -> Result<Outputs> {
    let mut outputs = Outputs::new(run.overwrite);
    match spec.path() {
        Some(folder) if folder.is_dir() => {
            walk::pictures_in(folder)?.iter().for_each(|frame| outputs.protect(frame))
        }
        Some(file) => outputs.protect(file),
        None if *spec == SourceSpec::Y4m(None) => outputs.protect(Path::new("-")),
        None => {}
    }
    run.replay.as_deref().into_iter().chain(run.search.model_file()).for_each(|input| outputs.protect(input));
    if let Some(gallery) = run.gallery() {
        outputs.reserve_kept(gallery)?;
    }
    if let Some(log) = run.log.as_deref().filter(|log| *log != Path::new("-")) {
        outputs.reserve(log)?;
    }
    if let Some(video) = &run.output {
        let misuse = "--output needs a name that ends in a video format, such as out.mp4";
        ensure!(video.extension().is_some(), UsageError(misuse.into()));
        outputs.reserve_recording(video)?;
    }
    Ok(outputs)
}

/// Opens each output and gives it to the pipeline.
#[cfg_attr(not(feature = "gallery"), allow(unused_variables))]
pub(super) fn attach<'a>(
    run: &Run,
    spec: &SourceSpec,
    outputs: &'a Outputs,
    pipeline: &mut Pipeline<'a>,
) -> Result<()> {
    let source = &pipeline.source;
    if let Some(folder) = &run.crops {
        pipeline.sinks.push(Box::new(TrackCrops::create(folder, outputs)?));
    }
    #[cfg(feature = "gallery")]
    if let Some(path) = run.gallery()
        && let Some(recorder) = faceswarm_gallery::Recorder::for_run(path, spec, source)?
    {
        pipeline.sinks.push(recorder);
    }
    if let Some(path) = &run.output {
        let recording = pipeline.recording.insert(outputs.recording(path)?);
        let size = (source.current().width(), source.current().height());
        let writer = VideoWriter::create(&recording.path(), size, source.info().fps, run.style())?;
        pipeline.sinks.push(if run.blur { Box::new(Hindsight::new(writer)) } else { Box::new(writer) });
    }
    // Last, so that a run that cannot start leaves no log.
    pipeline.log = run.log.as_deref().map(|path| start_log(run, path, outputs, source)).transpose()?;
    pipeline.logs_unreported = run.blur;
    Ok(())
}

fn start_log(run: &Run, path: &Path, outputs: &Outputs, source: &Source) -> Result<LogWriter> {
    let settings = match &run.replay {
        Some(log) => [("replay".into(), log.to_string_lossy().into())].into_iter().collect(),
        None => {
            run.search.describe().into_iter().chain([("smoothing".into(), as_typed(run.smoothing))]).collect()
        }
    };
    let mut log = LogWriter::create(path, outputs, false)?;
    if run.has_sinks() {
        log.outlive_reader();
    }
    log.write(&Record::Run(RunRecord::new(source.info().name.clone(), settings)))?;
    Ok(log)
}
