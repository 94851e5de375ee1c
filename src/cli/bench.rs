//! `faceswarm bench`: the swarm against an exhaustive scan.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use faceswarm_files::output::Outputs;
use faceswarm_files::walk;
use faceswarm_measure::benchmark::{Clip, Comparison, Options, SettingsUsed, compare, page, verdict};
use faceswarm_pictures::pixels::Size;
use faceswarm_sources::{Source, SourceOptions, SourceSpec};
use serde::Serialize;

use super::UsageError;
use super::console::{print, progress_bar};
use super::search_flags::SearchFlags;
use crate::cures::tell_of_source;
use crate::messages::say;

/// Time the swarm against an exhaustive scan of the same space
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm bench
  faceswarm bench clip.mp4 --output race.html
  faceswarm bench clip.mp4 --model paper --size 640x480 --min-face 48 --threads 1 --json")]
#[command(mut_arg("min_face", |flag| flag.help("Smallest face to look for [default: the least with which the scan takes seconds]")))]
pub(crate) struct Bench {
    /// A video, a folder of frames, a camera, `-` for y4m on standard input, or `demo`
    #[arg(default_value = "demo")]
    source: OsString,
    /// How many frames to read into memory and time the swarms on
    #[arg(long, value_name = "N", default_value = "300")]
    frames: NonZeroUsize,
    /// How many of them to scan [default: enough that ten have a face]
    #[arg(long, value_name = "N")]
    scan_frames: Option<NonZeroUsize>,
    /// Scale the frames to this size first
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also write an HTML page with charts, fit for slides
    #[arg(long, value_name = "PAGE")]
    output: Option<PathBuf>,
    /// Replace the page if it exists
    #[arg(long, requires = "output")]
    overwrite: bool,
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
        let (spec, mut outputs) = (SourceSpec::parse(&self.source)?, Outputs::new(self.overwrite));
        if let Some(path) = &self.output {
            let misnamed =
                format!("{} would not be what its name says; end --output in .html", path.display());
            ensure!(walk::has_extension(path, &["html", "htm"]), UsageError(misnamed));
            spec.path().into_iter().chain(self.search.model_file()).for_each(|input| outputs.protect(input));
            outputs.reserve(path)?;
        }
        let options = SourceOptions { size: self.size, ..SourceOptions::default() };
        let source = Source::open(&spec, options, tell_of_source)?;
        let name = source.info().name.clone();
        let progress = progress_bar(1);
        let clip = Clip::read(source, self.frames.get())?;
        let options = Options {
            scan_frames: self.scan_frames.map(NonZeroUsize::get),
            wants_ascents: self.output.is_some(),
        };
        let comparison = compare(&clip, &model, &settings, &options, &progress)?;
        progress.finish_and_clear();
        let results = Results {
            cpu: cpu_name(),
            source: name,
            model: self.search.model.display().to_string(),
            comparison,
        };
        let facts = facts(&results);
        if let Some(path) = &self.output {
            outputs.write(path, page(&results.comparison, &facts).as_bytes())?;
            say!("wrote {}", path.display());
        }
        let heading = facts.map(|(name, words)| format!("{name:10}{words}\n")).concat();
        print(&match self.json {
            true => serde_json::to_string(&results)? + "\n",
            false => format!("{heading}\n{}", verdict(&results.comparison)),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The model name where Linux gives one, and otherwise the architecture.
fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}

fn facts(Results { cpu, source, model, comparison }: &Results) -> [(&'static str, String); 4] {
    let Comparison { backend, width, height, settings, vector_speedup, .. } = comparison;
    let SettingsUsed { min_face, max_face, max_roll, threshold, effort, seed, threads } = settings;
    let space = format!("faces {min_face:.0} to {max_face:.0} px, roll ±{max_roll}°");
    [
        ("CPU", format!("{cpu}, threads: {threads}")),
        ("Kernels", format!("{backend}, {vector_speedup:.1} times as fast as plain scalar code")),
        ("Source", format!("{source}, {width}x{height}")),
        ("Settings", format!("model {model}, {space}, threshold {threshold}, effort {effort}, seed {seed}")),
    ]
}
