//! The swarm against an exhaustive scan of the same space, on frames held in memory.

mod ascent;
mod chart;
mod clip;
mod page;
mod results;
mod row;
mod scans;
mod verdict;

use anyhow::Result;
use faceswarm_core::baseline::{is_published, kernels_of, on_scalar_kernels};
use faceswarm_core::{Detector, Model, Settings, Space, Tracker};
use indicatif::ProgressBar;

use self::ascent::ascent;
pub use self::clip::Clip;
pub use self::page::page;
use self::results::Published;
pub use self::results::{Comparison, SettingsUsed};
use self::row::Trace;
use self::scans::Scans;
pub use self::verdict::verdict;

/// The frames that the scalar kernels, which are slow, are timed on.
const SCALAR_FRAMES: usize = 20;

pub struct Options {
    /// For the scans. By default, enough that ten have a face.
    pub scan_frames: Option<usize>,
    /// Whether to measure how the best score rises, which takes a few seconds more.
    pub wants_ascents: bool,
}

pub fn compare(
    clip: &Clip,
    model: &Model,
    settings: &Settings,
    options: &Options,
    progress: &ProgressBar,
) -> Result<Comparison> {
    let scans = Scans::new(clip, model, settings, progress)?;
    let (settings, space, full) = (&scans.settings, scans.space, scans.full(options.scan_frames));
    let warm = clip.follow(Tracker::new(model, settings)?);
    let detectors = [Detector::new(model, settings)?, Detector::new(&on_scalar_kernels(model), settings)?];
    let scalar_frames = clip.spread(SCALAR_FRAMES).chain(full.frames()).collect();
    let [cold, scalar, cold_beside_scalar] = clip.detect_in_turn(detectors, &scalar_frames);
    let fair = (cold.shared_with(&full) > 0).then(|| scans.fair_grid(&cold, &full));
    let grid = fair
        .as_ref()
        .map(|fair| fair.as_ref().map_or((1.0, &full), |(coarseness, trace)| (*coarseness, trace)));

    let swarms = [("swarm-warm", &warm), ("swarm-cold", &cold), ("swarm-cold-scalar", &scalar)];
    let grid = grid.map(|(coarseness, trace)| ("coarse-grid", coarseness, trace));
    let rivals: Vec<_> = grid.into_iter().chain([("exhaustive", 1.0, &full)]).collect();
    let mut rows = Vec::from(swarms.map(|(search, trace)| trace.row(search, None, &full)));
    rows.extend(rivals.iter().map(|(search, coarseness, trace)| trace.row(search, Some(*coarseness), &full)));
    let ratios = rivals.iter().flat_map(|&(against, _, rival)| {
        swarms[..2].iter().map(move |(search, trace)| trace.ratio(search, against, rival))
    });
    let [width, height] = clip.extent();
    Ok(Comparison {
        backend: kernels_of(model),
        width,
        height,
        settings: SettingsUsed {
            min_face: space.size[0],
            max_face: space.size[1],
            max_roll: space.max_roll,
            threshold: settings.threshold.unwrap_or(model.threshold()),
            effort: settings.effort,
            seed: settings.seed,
            threads: settings.threads,
        },
        scan_faces: full.face_count(),
        scan_frames_with_faces: full.frames_with_faces(),
        vector_speedup: cold_beside_scalar.fps() / scalar.fps(),
        rows,
        ratios: ratios.collect(),
        ascent: options.wants_ascents.then(|| ascent(&scans, &full.frames())),
        published: (!is_published(model)).then(|| published(&scans, &full, options)).transpose()?,
    })
}

fn published(ours: &Scans<'_>, full: &Trace, options: &Options) -> Result<Published> {
    let (model, mut settings) = (&Model::paper(), ours.settings.clone());
    // Its scores are on another scale.
    settings.threshold = None;
    let space = Space::of_frame(ours.clip.extent(), &settings, model).unwrap_or(ours.space);
    let scans = Scans { model, settings, space, ..*ours };
    let (mut detector, mut cold) = (Detector::new(model, &scans.settings)?, Trace::default());
    full.frames().into_iter().for_each(|frame| scans.clip.detect(&mut detector, frame, &mut cold));
    let warm = scans.clip.follow(Tracker::new(model, &scans.settings)?);
    Ok(Published {
        max_roll: space.max_roll,
        scan_evaluations: scans.at(1.0).windows(),
        rows: vec![warm.row("published-warm", None, full), cold.row("published-cold", None, full)],
        ascent: options.wants_ascents.then(|| ascent(&scans, &full.frames())),
    })
}
