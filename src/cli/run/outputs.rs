//! What `run` writes.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use faceswarm_core::{IdentityModel, Visits};
use faceswarm_files::output::{AlreadyExists, DatedName, Outputs};
use faceswarm_log::{Earlier, EventType, EventWriter, Labels, LineFile};
use faceswarm_mqtt::Publisher;
use faceswarm_pipeline::{Delay, EventSink, Pipeline};
use faceswarm_sinks::crops::{self, TrackCrops};
use faceswarm_sinks::video::VideoFormat;
use faceswarm_sources::SourceSpec;
use serde_json::{Map, Value};

use super::flags::Run;
use super::playback_outputs::{dated, is_standard_output, line_file, log_header, start_log};
use crate::cli::search_flags::as_typed;
use crate::cli::usage::UsageError;
use crate::cli::{identity_flags, known};
use crate::cures::describe;
use crate::messages::tell;

pub(super) struct RunOutputs<'a> {
    run: &'a Run,
    guard: Outputs,
    log: Option<LineFile>,
    events: Option<LineFile>,
    crops: Option<DatedName>,
    /// With `--append`, what the files hold.
    pub earlier: Earlier,
}

impl<'a> RunOutputs<'a> {
    /// Before anything is opened, so that a refusal leaves nothing behind.
    pub fn reserve(run: &'a Run, spec: &SourceSpec) -> Result<Self> {
        run.broker()?;
        let (log, events) = (line_file(&run.playback.log, run.append)?, line_file(&run.events, run.append)?);
        // A run may add to the gallery that it takes its names from.
        let is_own_gallery =
            |path: &&Path| run.gallery().map(|own| own.canonicalize().ok()) == Some(path.canonicalize().ok());
        let photos = known::files(run.known.as_deref().filter(|path| !is_own_gallery(path)));
        let inputs =
            [run.replay.as_deref(), run.search.model_file(), run.identity.file()].into_iter().flatten();
        let mut guard = run.playback.reserve(spec, inputs.chain(photos.iter().map(AsRef::as_ref)))?;
        if let Some(gallery) = run.gallery() {
            guard.reserve_kept(gallery)?;
        }
        if run.events.as_deref().is_some_and(is_standard_output) {
            for (flag, path) in [("--log", &run.playback.log), ("--output", &run.playback.output)] {
                let misuse = format!("{flag} and --events cannot both be `-`; give one of them a file");
                ensure!(!path.as_deref().is_some_and(is_standard_output), UsageError(misuse));
            }
        }
        log.iter().chain(&events).try_for_each(|file| file.reserve(&mut guard)).map_err(offer_append)?;
        let crops = run.crops.as_deref().map(dated).transpose()?;
        let mut outputs = Self { run, guard, log, events, crops, earlier: Earlier::default() };
        if run.append {
            outputs.read_earlier()?;
        }
        Ok(outputs)
    }

    fn read_earlier(&mut self) -> Result<()> {
        self.log.iter().try_for_each(|log| self.earlier.read_log(&log.name))?;
        self.events.iter().try_for_each(|events| self.earlier.read_events(&events.name))?;
        let last_cropped = self.crops.as_ref().map_or(Ok(None), crops::last_track)?;
        self.earlier.numbers.raise_to(last_cropped, None);
        Ok(())
    }

    /// Opens each output and gives it to the pipeline. Gives the broker's, which outlasts that.
    pub fn attach<'o>(
        &'o self,
        spec: &SourceSpec,
        labels: Labels,
        identity: &IdentityModel,
        pipeline: &mut Pipeline<'o>,
    ) -> Result<Option<Publisher>> {
        let (Self { run, guard, .. }, source) = (self, &pipeline.source);
        let crops = self.crops.clone().map(|folder| TrackCrops::create(folder, run.append, guard));
        let crops = crops.transpose().map_err(offer_append)?;
        #[cfg(feature = "gallery")]
        if let Some(path) = run.gallery() {
            let choice = crate::cli::gallery::choice_of(run.identity.file(), identity);
            let store = faceswarm_gallery::Store::create(path, crate::cli::gallery::LISTENER, &choice)?;
            pipeline.sinks.extend(faceswarm_gallery::Recorder::for_run(store, spec, source)?);
        }
        let format =
            VideoFormat { size: source.current().size(), fps: source.info().fps, style: run.style() };
        let is_sole_output = run.output_count() == 1;
        if let Some(writer) = run.playback.video_writer(format, None, is_sole_output, guard, pipeline)? {
            pipeline.sinks.push(if run.blur { Box::new(Delay::live(writer)) } else { Box::new(writer) });
        }
        let mut writer =
            self.events.as_ref().map(|file| EventWriter::create(file, guard, tell)).transpose()?;
        writer.iter_mut().filter(|_| !is_sole_output).for_each(EventWriter::outlive_reader);
        pipeline.logs_unreported = run.blur;
        if let Some(file) = &self.log {
            let mut header = log_header(&run.playback, spec, logged_settings(run, identity), pipeline);
            header.after = run.append.then_some(self.earlier.numbers);
            let every = run.log_every.map(f64::from);
            pipeline.log = Some(start_log(file, header, labels, every, is_sole_output, guard)?);
        }
        let publisher = run.broker()?.map(|address| Publisher::start(address, &EventType::NAMES, tell));
        if writer.is_none() && publisher.is_none() {
            pipeline.sinks.extend(crops.map(|crops| Box::new(crops) as _));
            return Ok(None);
        }
        let mut events = EventSink::new(Visits::new(run.leave_after, labels.persons)?);
        (events.writer, events.publisher, events.crops) = (writer, publisher.clone(), crops);
        events.expects_names = labels.names;
        if run.append {
            events.send(&self.earlier.closing_events())?;
        }
        // First, so that a slow video cannot hold an event back.
        pipeline.sinks.insert(0, Box::new(events));
        Ok(publisher)
    }
}

fn offer_append(error: anyhow::Error) -> anyhow::Error {
    if error.is::<AlreadyExists>() {
        anyhow!("{}, or --append to go on with it", describe(&error))
    } else {
        error
    }
}

fn logged_settings(run: &Run, identity: &IdentityModel) -> Map<String, Value> {
    let mut settings: Map<_, _> = match &run.replay {
        Some(log) => [("replay".into(), log.to_string_lossy().into())].into_iter().collect(),
        None => {
            run.search.describe().into_iter().chain([("smoothing".into(), as_typed(run.smoothing))]).collect()
        }
    };
    settings.extend(run.finds_people().then(|| ("people".into(), true.into())));
    settings.extend(run.known.iter().map(|path| ("known".into(), path.to_string_lossy().into())));
    settings.extend(run.log_every.map(|seconds| ("log_every".into(), as_typed(seconds))));
    settings.extend(identity_flags::logged(identity));
    settings
}
