//! `faceswarm bench`: the swarm against an exhaustive scan.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use faceswarm_measure::benchmark::{Clip, Comparison, SettingsUsed, compare, verdict};
use faceswarm_pictures::pixels::Size;
use faceswarm_sources::{Source, SourceOptions, SourceSpec};
use serde::Serialize;

use super::console::{print, progress_bar};
use super::search_flags::SearchFlags;
use crate::cures::tell_of_source;

/// Time the swarm against an exhaustive scan of the same space
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm bench
  faceswarm bench clip.mp4 --model paper --size 640x480 --min-face 48 --threads 1 --json")]
pub(crate) struct Bench {
    /// A video, a folder of frames, a camera, `-` for y4m on standard input, or `demo`
    #[arg(default_value = "demo")]
    source: OsString,
    /// How many frames to read into memory and time the swarms on
    #[arg(long, value_name = "N", default_value = "300")]
    frames: NonZeroUsize,
    /// How many of them to scan [default: what one thread scans in a few seconds]
    #[arg(long, value_name = "N")]
    scan_frames: Option<NonZeroUsize>,
    /// Scale the frames to this size first
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
}

#[derive(Serialize)]
struct Results {
    cpu: String,
    source: String,
    model: String,
    #[serde(flatten)]
    comparison: Comparison,
}

impl Bench {
    pub fn execute(self) -> Result<ExitCode> {
        let (settings, model) = (self.search.settings()?, self.search.load_model()?);
        let options = SourceOptions { size: self.size, ..SourceOptions::default() };
        let source = Source::open(&SourceSpec::parse(&self.source)?, options, tell_of_source)?;
        let name = source.info().name.clone();
        let progress = progress_bar(1);
        let clip = Clip::read(source, self.frames.get())?;
        let comparison =
            compare(&clip, &model, &settings, self.scan_frames.map(NonZeroUsize::get), &progress)?;
        progress.finish_and_clear();
        let results = Results {
            cpu: cpu_name(),
            source: name,
            model: self.search.model.display().to_string(),
            comparison,
        };
        print(&if self.json { serde_json::to_string(&results)? + "\n" } else { table(&results)? })?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The model name where Linux gives one, and otherwise the architecture.
fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}

fn table(Results { cpu, source, model, comparison }: &Results) -> Result<String> {
    let Comparison { backend, width, height, settings, scan_faces, vector_speedup, rows } = comparison;
    let SettingsUsed { min_face, max_face, max_roll, threshold, effort, seed, threads } = settings;
    Ok(format!(
        "CPU       {cpu}, threads: {threads}\n\
         Kernels   {backend}, {vector_speedup:.1} times as fast as plain scalar code\n\
         Source    {source}, {width}x{height}\n\
         Settings  model {model}, faces {min_face:.0} to {max_face:.0} px, roll ±{max_roll}°, \
         threshold {threshold}, effort {effort}, seed {seed}\n\n{}",
        verdict(rows, *scan_faces)?
    ))
}
