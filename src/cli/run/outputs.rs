//! What `run` writes.

use anyhow::{Result, ensure};
use faceswarm_files::output::Outputs;
use faceswarm_log::EventWriter;
use faceswarm_sinks::crops::TrackCrops;
use faceswarm_sinks::video::VideoFormat;
use faceswarm_sources::SourceSpec;
use serde_json::{Map, Value};

use super::flags::Run;
use super::playback_outputs::is_standard_output;
use crate::cli::search_flags::as_typed;
use crate::cli::usage::UsageError;
use crate::messages::tell;
use faceswarm_core::Visits;
use faceswarm_pipeline::{Delay, EventSink, Pipeline};

/// Before anything is opened, so that a refusal leaves nothing behind.
pub(super) fn reserve(run: &Run, spec: &SourceSpec) -> Result<Outputs> {
    let mut outputs =
        run.playback.reserve(spec, run.replay.as_deref().into_iter().chain(run.search.model_file()))?;
    if let Some(gallery) = run.gallery() {
        outputs.reserve_kept(gallery)?;
    }
    match run.events.as_deref() {
        Some(events) if is_standard_output(events) => {
            for (flag, path) in [("--log", &run.playback.log), ("--output", &run.playback.output)] {
                let misuse = format!("{flag} and --events cannot both be `-`; give one of them a file");
                ensure!(!path.as_deref().is_some_and(is_standard_output), UsageError(misuse));
            }
        }
        Some(events) => outputs.reserve(events)?,
        None => {}
    }
    Ok(outputs)
}

/// Opens each output and gives it to the pipeline.
#[cfg_attr(not(feature = "gallery"), allow(unused_variables))]
pub(super) fn attach<'a>(
    run: &Run,
    spec: &SourceSpec,
    has_persons: bool,
    outputs: &'a Outputs,
    pipeline: &mut Pipeline<'a>,
) -> Result<()> {
    let source = &pipeline.source;
    if let Some(folder) = &run.crops {
        pipeline.sinks.push(Box::new(TrackCrops::create(folder, outputs)?));
    }
    #[cfg(feature = "gallery")]
    if let Some(path) = run.gallery() {
        let store = faceswarm_gallery::Store::create(path, crate::cli::gallery::LISTENER)?;
        pipeline.sinks.extend(faceswarm_gallery::Recorder::for_run(store, spec, source)?);
    }
    let format = VideoFormat { size: source.current().size(), fps: source.info().fps, style: run.style() };
    if let Some(writer) =
        run.playback.video_writer(format, None, run.output_count() == 1, outputs, pipeline)?
    {
        pipeline.sinks.push(if run.blur { Box::new(Delay::live(writer)) } else { Box::new(writer) });
    }
    if let Some(path) = &run.events {
        let mut writer = EventWriter::create(path, outputs, tell)?;
        if run.output_count() > 1 {
            writer.outlive_reader();
        }
        let visits = Visits::new(run.leave_after, has_persons)?;
        // First, so that a slow video cannot hold an event back.
        pipeline.sinks.insert(0, Box::new(EventSink::new(visits, writer)));
    }
    pipeline.logs_unreported = run.blur;
    run.playback.start_log(logged_settings(run), has_persons, outputs, pipeline)
}

fn logged_settings(run: &Run) -> Map<String, Value> {
    let mut settings: Map<_, _> = match &run.replay {
        Some(log) => [("replay".into(), log.to_string_lossy().into())].into_iter().collect(),
        None => {
            run.search.describe().into_iter().chain([("smoothing".into(), as_typed(run.smoothing))]).collect()
        }
    };
    settings.extend(run.people.then(|| ("people".into(), true.into())));
    settings
}
