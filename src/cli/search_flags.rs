//! The flags that every searching command shares.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faceswarm_core::{Error, Model, Settings};
use serde_json::{Map, Value};

use super::UsageError;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchFlags {
    /// `default`, `paper` (the published SVM), or a model file
    #[arg(long, default_value = "default")]
    pub model: PathBuf,
    /// Smallest face to look for [default: 24, or if more a thirtieth of the shorter side in video and a fiftieth in pictures; less to hide faces]
    #[arg(long, value_name = "PX", allow_negative_numbers = true)]
    pub min_face: Option<f32>,
    /// Largest face to look for [default: one that fills the frame]
    #[arg(long, value_name = "PX", allow_negative_numbers = true)]
    pub max_face: Option<f32>,
    /// Largest tilt either way, 0 to 180 [default: from the model]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    pub max_roll: Option<f32>,
    /// Least score to report, 0 to 1 [default: from the model; much less to hide faces]
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
    pub threshold: Option<f32>,
    /// Multiplies the search budget
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    pub effort: f32,
    /// The same input, flags and seed give the same faces
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Most threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

impl SearchFlags {
    /// The checked settings. It also sizes rayon's pool, so call it before any parallel work.
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        (settings.min_face, settings.max_face, settings.max_roll) =
            (self.min_face, self.max_face, self.max_roll);
        (settings.threshold, settings.effort, settings.seed) = (self.threshold, self.effort, self.seed);
        settings.threads = size_pool(self.threads);
        settings.check().map_err(flag_error)?;
        Ok(settings)
    }

    /// For a log's first line. A flag that was left to the model or the picture is left out.
    pub fn describe(&self) -> Map<String, Value> {
        let numbers = [
            ("min_face", self.min_face),
            ("max_face", self.max_face),
            ("max_roll", self.max_roll),
            ("threshold", self.threshold),
            ("effort", Some(self.effort)),
        ];
        let given = numbers.into_iter().filter_map(|(name, number)| Some((name, as_typed(number?))));
        let always = [("model", self.model.to_string_lossy().into()), ("seed", self.seed.into())];
        given.chain(always).map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// The model's file, unless it is built in.
    pub fn model_file(&self) -> Option<&Path> {
        Some(&*self.model).filter(|model| !matches!(model.to_str(), Some("default" | "paper")))
    }

    pub fn load_model(&self) -> Result<Model> {
        match self.model.to_str() {
            Some("default") => Ok(Model::default()),
            Some("paper") => Ok(Model::paper()),
            _ => self.read_model().with_context(|| {
                let path = self.model.display();
                format!("--model takes `default`, `paper` or a file from `faceswarm train`, not {path}")
            }),
        }
    }

    fn read_model(&self) -> Result<Model> {
        let mut bytes = Vec::new();
        // One byte past the limit is enough for the loader to refuse it.
        File::open(&self.model)?.take(Model::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(Model::from_bytes(&bytes)?)
    }
}

/// Gives rayon's pool a thread for each core, up to `most`, and returns how many that is.
pub(crate) fn size_pool(most: Option<NonZeroUsize>) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = most.map_or(cores, |most| most.get().min(cores));
    // This fails only if the pool was sized by an earlier call.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    threads
}

/// Rewords a refused setting in terms of its flag.
pub(crate) fn flag_error(error: Error) -> anyhow::Error {
    match error {
        Error::Setting { name, value, allowed } => {
            UsageError(format!("--{} is {value}, but must be {allowed}", name.replace('_', "-"))).into()
        }
        other => other.into(),
    }
}

/// 0.1 and not 0.10000000149, which is what widening it would give.
pub(super) fn as_typed(number: f32) -> Value {
    format!("{number:?}").parse().unwrap_or_default()
}
