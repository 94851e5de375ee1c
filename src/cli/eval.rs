//! `faceswarm eval`: accuracy on a labelled set.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use faceswarm_core::Tracker;
use faceswarm_files::walk;
use faceswarm_measure::evaluate::tally::Figures;
use faceswarm_measure::evaluate::truth::Truth;
use faceswarm_measure::evaluate::warp::Warp;
use faceswarm_measure::evaluate::{Evaluation, attempt_pictures, attempt_video};
use faceswarm_sources::{Source, SourceOptions, SourceSpec};

use super::UsageError;
use super::console::{print, progress_bar, ranged};
use super::search_flags::SearchFlags;
use crate::cures::{say_error, tell_of_source};

/// Measure accuracy on labelled pictures or a labelled video
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm eval photos/truth.jsonl
  faceswarm eval clip.truth.jsonl --video clip.mp4 --json
  faceswarm eval BioID/ --model paper --scale 0.3 --turn 20 --min-face 27 --max-face 66")]
pub(crate) struct Eval {
    /// A truth file (JSON Lines or CSV), or BioID's folder of .pgm and .eye files
    truth: PathBuf,
    /// The video whose frames are labelled [default: clip.mp4 or the like, beside clip.truth.jsonl]
    #[arg(long, value_name = "SOURCE")]
    video: Option<PathBuf>,
    /// Scale each picture first; --min-face and --max-face are in the scaled pixels
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, allow_negative_numbers = true, value_parser = ranged(0.01, 10.0))]
    scale: f32,
    /// Then turn it clockwise
    #[arg(long, value_name = "DEG", default_value_t = 0.0, allow_negative_numbers = true, value_parser = ranged(-360.0, 360.0))]
    turn: f32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
}

impl Eval {
    pub fn execute(self) -> Result<ExitCode> {
        let (settings, model) = (self.search.settings()?, self.search.load_model()?);
        let Truth { records, mut unreadable } = Truth::read(&self.truth)?;
        let warp = Warp { scale: self.scale, turn: self.turn };
        let progress = progress_bar(records.len() as u64);
        let attempts = if records.iter().any(|record| record.file.is_none()) {
            let video = self.video.map_or_else(|| video_beside(&self.truth), Ok)?;
            let source = Source::open(
                &SourceSpec::parse(video.as_os_str())?,
                SourceOptions::default(),
                tell_of_source,
            )?;
            attempt_video(&records, source, warp, Tracker::new(&model, &settings)?, &progress)?
        } else {
            let misuse = "--video goes with a truth file of frames, and this one lists pictures";
            ensure!(self.video.is_none(), UsageError(misuse.into()));
            let results = attempt_pictures(&records, warp, (&model, &settings), &progress).into_iter();
            results.filter_map(|result| result.map_err(|error| unreadable.push(error)).ok()).collect()
        };
        progress.finish_and_clear();
        unreadable.iter().for_each(say_error);
        ensure!(
            !attempts.is_empty(),
            "no picture could be read; their names are taken from the truth file's folder"
        );
        let evaluation = Evaluation::new(&attempts, unreadable.len());
        print(&if self.json { serde_json::to_string(&evaluation)? + "\n" } else { table(&evaluation)? })?;
        Ok(ExitCode::from(u8::from(!unreadable.is_empty())))
    }
}

fn video_beside(truth: &Path) -> Result<PathBuf> {
    let stem = truth.with_extension("");
    let stem = if walk::has_extension(&stem, &["truth"]) { stem.with_extension("") } else { stem };
    let mut names = ["mp4", "mkv", "mov", "avi", "webm", "y4m"]
        .into_iter()
        .map(|ending| stem.with_added_extension(ending));
    names
        .find(|path| path.is_file())
        .with_context(|| format!("{} labels the frames of a video; name it with --video", truth.display()))
}

fn table(evaluation: &Evaluation) -> Result<String> {
    let percent = |share: Option<f64>| share.map(|share| format!("{:.2}%", 100.0 * share));
    let plain = |value: Option<f64>| value.map(|value| format!("{value:.3}"));
    let count = |count: usize| Some(count.to_string());
    let column = |figures: &Figures| {
        [
            ("Recall", percent(figures.recall)),
            ("Tight recall", percent(figures.tight_recall)),
            ("False alarms", count(figures.false_alarms)),
            ("Unlabelled", count(figures.unlabelled).filter(|_| figures.unlabelled > 0)),
            ("Detected at IoU 0.25", percent(figures.detected_iou_25)),
            ("Detected at IoU 0.5", percent(figures.detected_iou_50)),
            ("FDA", plain(figures.fda)),
            ("Median offset, sizes", plain(figures.median_offset)),
            ("Median roll error, degrees", plain(figures.median_roll_error)),
            ("Median yaw error, degrees", plain(figures.median_yaw_error)),
            ("Median pitch error, degrees", plain(figures.median_pitch_error)),
            ("Median eye error", plain(figures.median_eye_error)),
            ("Track ids", count(figures.track_ids).filter(|_| figures.track_ids > 0)),
        ]
    };
    let Evaluation { figures, evaluations, unreadable, fixed_box } = evaluation;
    let mut out = format!(
        "Faces: {}. Pictures or frames: {}. Unreadable: {unreadable}. ",
        figures.faces, figures.frames
    );
    writeln!(
        out,
        "Evaluations each: {evaluations:.0}.\n\n{:28}{:>10}{:>15}",
        "", "faceswarm", "one fixed box"
    )?;
    for ((name, ours), (_, fixed)) in column(figures).into_iter().zip(column(fixed_box)) {
        if ours.is_some() || fixed.is_some() {
            let [ours, fixed] = [ours, fixed].map(|cell| cell.unwrap_or("-".into()));
            writeln!(out, "{name:28}{ours:>10}{fixed:>15}")?;
        }
    }
    Ok(out)
}
