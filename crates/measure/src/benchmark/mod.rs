//! The swarm against an exhaustive scan of the same space, on frames held in memory.

mod row;
mod verdict;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use faceswarm_sources::{Frame, Source};
use indicatif::ProgressBar;
use serde::Serialize;

pub use self::row::Row;
use self::row::Trace;
pub use self::verdict::verdict;
use crate::error::Error;
use faceswarm_core::Space;
use faceswarm_core::baseline::{Scan, kernels_of, on_scalar_kernels};
use faceswarm_core::{Detector, ImageView, Model, Settings, Tracker};

/// The most pixels held in memory.
const MAX_PIXELS: usize = 2 << 30;
/// The nominal time that the exhaustive scan gets unless a number of frames is asked for. Most CPUs take a few times that.
const SCAN_SECONDS: f64 = 0.5;
/// The frames that the scalar kernels, which are slow, are timed on, and that a coarse grid is checked on.
const SAMPLE_FRAMES: usize = 20;
/// The grids tried as the swarm's rival, as multiples of the exhaustive scan's steps.
const COARSENESSES: [f32; 10] = [12.0, 10.0, 8.0, 6.0, 5.0, 4.0, 3.0, 2.5, 2.0, 1.5];

/// Decoded frames with their times, so that decoding is never timed.
pub struct Clip(Vec<Frame>);

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub backend: String,
    pub width: usize,
    pub height: usize,
    pub settings: SettingsUsed,
    /// How many faces the exhaustive scan found: what every `agreement` is a share of.
    pub scan_faces: usize,
    /// The cold swarm's speed on `backend` over its speed on the scalar reference, on the same frames.
    pub vector_speedup: f64,
    pub rows: Vec<Row>,
}

/// The settings with every default filled in.
#[derive(Debug, Serialize)]
pub struct SettingsUsed {
    pub min_face: f32,
    pub max_face: f32,
    pub max_roll: f32,
    pub threshold: f32,
    pub effort: f32,
    pub seed: u64,
    pub threads: usize,
}

impl Clip {
    /// The first `most` frames.
    pub fn read(mut source: Source, most: usize) -> Result<Self> {
        let size = (source.current().width(), source.current().height());
        let fitting = MAX_PIXELS / (size.0 * size.1);
        ensure!(most <= fitting, Error::TooManyFrames { asked: most, fitting });
        let mut frames = Vec::new();
        while frames.len() < most
            && let Some(frame) = source.next_frame()?
        {
            ensure!((frame.width(), frame.height()) == size, Error::MixedSizes);
            frames.push(frame.clone());
        }
        Ok(Self(frames))
    }

    fn frame(&self, index: usize) -> ImageView<'_> {
        self.0[index].view()
    }
}

/// Runs every search. The scans get `scan_frames` frames, spread evenly over the clip.
pub fn compare(
    clip: &Clip,
    model: &Model,
    settings: &Settings,
    scan_frames: Option<usize>,
    progress: &ProgressBar,
) -> Result<Comparison> {
    let (first, length) = (clip.frame(0), clip.0.len());
    let space = Space::of_frame([first.width(), first.height()], settings, model).ok_or(Error::NoFaceFits)?;
    // A detector would otherwise look for smaller faces than a tracker does.
    let mut settings = settings.clone();
    settings.min_face = Some(space.size[0]);
    let settings = &settings;
    let scan_at = |coarseness| Scan::new(model, settings, space, coarseness);
    let affordable = (SCAN_SECONDS / scan_at(1.0).nominal_seconds()).round() as usize;
    let count = scan_frames.unwrap_or(affordable).clamp(1, length);
    let spread = |count: usize| (0..count).map(move |index| (2 * index + 1) * length / (2 * count));
    let sample: Vec<usize> = spread(count).collect();
    let windows: u64 =
        COARSENESSES.iter().chain(&[1.0]).map(|&coarseness| scan_at(coarseness).windows()).sum();
    progress.set_length(windows.saturating_mul(count as u64));
    let scan = |coarseness, frames: &[usize]| {
        let (mut scan, mut trace) = (scan_at(coarseness), Trace::default());
        frames.iter().for_each(|&index| {
            trace.time(index, || scan.search(clip.frame(index), &|windows| progress.inc(windows)))
        });
        trace
    };

    let warm = follow(clip, Tracker::new(model, settings)?);
    let detectors = [Detector::new(model, settings)?, Detector::new(&on_scalar_kernels(model), settings)?];
    let scalar_frames = spread(SAMPLE_FRAMES).chain(spread(count)).collect();
    let [cold, scalar, cold_beside_scalar] = detect_in_turn(clip, detectors, &scalar_frames);
    let exhaustive = scan(1.0, &sample);
    let mut rows = vec![
        warm.row("swarm-warm", None, &exhaustive),
        cold.row("swarm-cold", None, &exhaustive),
        scalar.row("swarm-cold-scalar", None, &exhaustive),
        exhaustive.row("exhaustive", Some(1.0), &exhaustive),
    ];
    let to_match = cold.shared_with(&exhaustive);
    if to_match > 0 {
        // On a frame or two, some very coarse grid is lucky. So it must also keep up on further frames.
        let keeps_up = |coarseness| {
            let affordable = (0.25 * SCAN_SECONDS / scan_at(coarseness).nominal_seconds()) as usize;
            let frames: Vec<_> = spread(affordable.min(SAMPLE_FRAMES).min(length)).collect();
            progress.inc_length(scan_at(coarseness).windows() * frames.len() as u64);
            let wanted = cold.on_frames(&frames);
            20 * scan(coarseness, &frames).shared_with(&wanted) >= 19 * wanted.face_count()
        };
        let mut grids = COARSENESSES.into_iter().map(|coarseness| (coarseness, scan(coarseness, &sample)));
        let fair = grids
            .find(|(coarseness, trace)| trace.shared_with(&exhaustive) >= to_match && keeps_up(*coarseness));
        let (coarseness, trace) =
            fair.as_ref().map_or((1.0, &exhaustive), |(coarseness, trace)| (*coarseness, trace));
        rows.insert(3, trace.row("coarse-grid", Some(coarseness), &exhaustive));
    }
    Ok(Comparison {
        backend: kernels_of(model),
        width: first.width(),
        height: first.height(),
        settings: SettingsUsed {
            min_face: space.size[0],
            max_face: space.size[1],
            max_roll: space.max_roll,
            threshold: settings.threshold.unwrap_or(model.threshold()),
            effort: settings.effort,
            seed: settings.seed,
            threads: settings.threads,
        },
        scan_faces: exhaustive.face_count(),
        vector_speedup: cold_beside_scalar.fps() / scalar.fps(),
        rows,
    })
}

fn follow(clip: &Clip, mut tracker: Tracker) -> Trace {
    let mut trace = Trace::default();
    for (index, &Frame { time, .. }) in clip.0.iter().enumerate() {
        trace.time(index, || (tracker.track_image(clip.frame(index), time).to_vec(), tracker.evaluations()));
    }
    trace
}

/// The first detector on every frame; the second on `shared` ones; and the first on those alone.
/// Taking turns, they meet the same load on the machine.
fn detect_in_turn(
    clip: &Clip,
    [mut first, mut second]: [Detector; 2],
    shared: &BTreeSet<usize>,
) -> [Trace; 3] {
    let mut traces = <[Trace; 3]>::default();
    for index in 0..clip.0.len() {
        let mut detect = |trace: usize, detector: &mut Detector| {
            traces[trace]
                .time(index, || (detector.detect_image(clip.frame(index)).to_vec(), detector.evaluations()));
        };
        detect(0, &mut first);
        if shared.contains(&index) {
            detect(1, &mut second);
            detect(2, &mut first);
        }
    }
    traces
}
