//! Accuracy on a labelled set of pictures or a labelled video.

mod neighbours;
mod overlap;
pub mod tally;
pub mod truth;
pub mod warp;

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use faceswarm_core::{Detector, Face, ImageView, Model, Pose, Settings, Tracker};
use faceswarm_pictures::picture;
use faceswarm_sources::Source;
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;

use self::tally::{Figures, Tally, median, rounded};
use self::truth::Record;
use self::warp::Warp;

/// What was found in one picture or frame, beside what is there.
#[derive(Debug)]
pub struct Attempt {
    truth: Record,
    found: Vec<Face>,
    evaluations: u64,
}

#[derive(Debug, Serialize)]
pub struct Evaluation {
    #[serde(flatten)]
    pub figures: Figures,
    /// Classifier calls per picture or frame.
    pub evaluations: f64,
    /// Pictures and label files that were left out.
    pub unreadable: usize,
    /// The figures of the set's median face, reported everywhere without looking at a pixel.
    pub fixed_box: Figures,
}

/// Searches every picture from cold, in parallel. The results keep the records' order.
pub fn attempt_pictures(
    records: &[Record],
    warp: Warp,
    (model, settings): (&Model, &Settings),
    progress: &ProgressBar,
) -> Vec<Result<Attempt>> {
    let mut settings = settings.clone();
    settings.threads = 1;
    let attempt = |detector: &mut Detector, record: &Record| {
        progress.inc(1);
        let path = record.file.as_ref().context("the record names no picture")?;
        let picture = picture::load(path)?;
        let (found, truth) = if warp.changes_nothing() {
            (detector.detect_image(picture.view()).to_vec(), record.clone())
        } else {
            let (warped, truth) =
                warp.apply(picture.into_rgb(), record).with_context(|| path.display().to_string())?;
            (detector.detect_image(ImageView::try_from(&warped)?).to_vec(), truth)
        };
        Ok(Attempt { truth, found, evaluations: detector.evaluations() })
    };
    let detector = || Detector::new(model, &settings).expect("the settings were checked");
    records.par_iter().map_init(detector, attempt).collect()
}

/// Tracks through the video up to its last labelled frame.
pub fn attempt_video(
    records: &[Record],
    mut source: Source,
    warp: Warp,
    mut tracker: Tracker,
    progress: &ProgressBar,
) -> Result<Vec<Attempt>> {
    let mut pending: HashMap<_, _> = records.iter().map(|record| (record.frame, record)).collect();
    let unlabelled = Record { file: None, frame: None, faces: Vec::new(), partial: true };
    let mut attempts = Vec::new();
    while !pending.is_empty()
        && let Some(frame) = source.next_frame()?
    {
        let record = pending.remove(&Some(frame.number));
        let labels = record.unwrap_or(&unlabelled);
        let (found, truth) = if warp.changes_nothing() {
            (tracker.track_image(frame.view(), frame.time).to_vec(), labels.clone())
        } else {
            let (warped, truth) = warp.apply(frame.to_rgb(), labels)?;
            (tracker.track_image(ImageView::try_from(&warped)?, frame.time).to_vec(), truth)
        };
        if record.is_some() {
            attempts.push(Attempt { truth, found, evaluations: tracker.evaluations() });
            progress.inc(1);
        }
    }
    let (missing, name) = (pending.keys().flatten().min().copied().unwrap_or(0), &source.info().name);
    ensure!(
        pending.is_empty(),
        "frame {missing} is labelled, but {name} has no such frame; is it the right video?"
    );
    Ok(attempts)
}

impl Evaluation {
    pub fn new(attempts: &[Attempt], unreadable: usize) -> Self {
        let fixed = median_face(attempts);
        let (mut searched, mut guessed) = (Tally::default(), Tally::default());
        for attempt in attempts {
            searched.add(&attempt.truth, &attempt.found);
            guessed.add(&attempt.truth, fixed.as_slice());
        }
        let evaluations = attempts.iter().map(|attempt| attempt.evaluations).sum::<u64>() as f64;
        Self {
            figures: searched.figures(),
            evaluations: rounded(evaluations / attempts.len() as f64, 1),
            unreadable,
            fixed_box: guessed.figures(),
        }
    }
}

fn median_face(attempts: &[Attempt]) -> Option<Face> {
    let faces = || attempts.iter().flat_map(|attempt| attempt.truth.wanted());
    let middle = |part: fn(Pose) -> f32| median(faces().map(|face| part(face.pose())));
    let pose = Pose {
        cx: middle(|pose| pose.cx)?,
        cy: middle(|pose| pose.cy)?,
        size: middle(|pose| pose.size)?,
        roll: middle(|pose| pose.roll)?,
    };
    Some(Face::new(pose, 1.0))
}
