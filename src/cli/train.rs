//! `faceswarm train`: the linear SVM, from folders of patches.

use std::fmt::Write as _;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use faceswarm_core::svm;
use faceswarm_files::output::Outputs;
use faceswarm_files::walk;
use faceswarm_measure::train::{Patches, Trial, choose};

use super::console::{print, progress_bar, ranged};
use crate::cures::say_error;
use crate::messages::say;

/// Train the linear SVM of the `paper` model from folders of patches
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm train --faces cbcl/*/face --others cbcl/*/non-face --output cbcl.safetensors
  faceswarm detect photo.jpg --model cbcl.safetensors")]
pub(crate) struct Train {
    /// Folders of square face patches, 1.9 eye distances wide, with the eyes a fifth of the way down
    #[arg(long, value_name = "DIR", required = true, num_args = 1..)]
    faces: Vec<PathBuf>,
    /// Folders of square patches of anything else
    #[arg(long, value_name = "DIR", required = true, num_args = 1.., visible_alias = "non-faces")]
    others: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// Values of C to choose among by cross-validation; a single one is taken as it is
    #[arg(long, value_name = "C,...", value_delimiter = ',', default_value = "0.001,0.003,0.01,0.03,0.1,0.3,1", allow_negative_numbers = true, value_parser = ranged(1e-6, 1e3))]
    cost: Vec<f32>,
    /// Folds of the cross-validation
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..=100))]
    folds: u8,
    /// The model's default --threshold; 0.5 is the SVM's own boundary
    #[arg(long, value_name = "SCORE", default_value_t = 0.5, allow_negative_numbers = true, value_parser = ranged(0.0, 1.0))]
    threshold: f32,
    /// Most threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Replace an existing model file
    #[arg(long)]
    overwrite: bool,
}

impl Train {
    pub fn execute(self) -> Result<ExitCode> {
        let mut outputs = Outputs::new(self.overwrite);
        let inputs = self.faces.iter().chain(&self.others).flat_map(|folder| walk::pictures_under(folder));
        inputs.flatten().for_each(|patch| outputs.protect(&patch));
        outputs.reserve(&self.output)?;
        super::search_flags::size_pool(self.threads);
        let patches = Patches::load(&self.faces, &self.others, self.folds.into())?;
        patches.unreadable.iter().for_each(say_error);
        let [faces, others] = patches.counts();
        say!("training on {faces} faces and {others} others");

        let candidates = if self.cost.len() > 1 { &self.cost[..] } else { &[] };
        let progress = progress_bar(candidates.len() as u64 * u64::from(self.folds) + 1);
        let trials = patches.cross_validate(candidates, || progress.inc(1));
        let cost = choose(&trials).unwrap_or(self.cost[0]);
        let trained = patches.train(cost);
        progress.finish_and_clear();

        let bytes = svm::encode(&trained.weights, trained.bias, self.threshold);
        outputs.write(&self.output, &bytes)?;
        let mut table = String::new();
        for Trial { cost, error, standard_error } in trials {
            let (right, spread) = (100.0 * (1.0 - error), 100.0 * standard_error);
            writeln!(table, "C = {cost:<8} {right:.2}% ± {spread:.2} right in cross-validation")?;
        }
        writeln!(
            table,
            "Trained with C = {cost}: {:.2}% right on the training set",
            100.0 * (1.0 - trained.error)
        )?;
        print(&table)?;
        Ok(ExitCode::from(u8::from(!patches.unreadable.is_empty())))
    }
}
