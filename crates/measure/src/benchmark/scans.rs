//! The swarm's rivals: the full scan, on as many frames as it takes, and the coarsest grid that keeps up.

use faceswarm_core::baseline::Scan;
use faceswarm_core::{Model, Settings, Space, Tracker};
use indicatif::ProgressBar;

use super::clip::Clip;
use super::row::Trace;
use crate::error::Error;

/// The frames with a face that a comparison should rest on.
pub(super) const ENOUGH_FRAMES: usize = 10;
/// The nominal time for the full scan of one frame. Most CPUs take up to three times that.
const FRAME_SECONDS: f64 = 0.5;
/// Where the faces are small or few, the full scan may take this many times as long in all.
const PATIENCE: f64 = 3.0;
/// The smallest face that is looked for stays under this share of the smaller faces in the clip.
const HEADROOM: f32 = 0.75;
/// The frames that a coarse grid is checked on, besides those of the full scan.
const CHECKED_FRAMES: usize = 20;
/// The grids that are tried, as multiples of the full scan's steps.
const COARSENESSES: [f32; 10] = [12.0, 10.0, 8.0, 6.0, 5.0, 4.0, 3.0, 2.5, 2.0, 1.5];

/// One model, and the space that all its searches get.
pub(super) struct Scans<'a> {
    pub clip: &'a Clip,
    pub model: &'a Model,
    pub settings: Settings,
    pub space: Space,
    pub progress: &'a ProgressBar,
}

impl<'a> Scans<'a> {
    /// Unless the settings give the smallest face, it is raised until the full scan is affordable. That is as
    /// a smaller frame would be, except that the swarms still pay for every pixel.
    pub fn new(
        clip: &'a Clip,
        model: &'a Model,
        asked: &Settings,
        progress: &'a ProgressBar,
    ) -> anyhow::Result<Self> {
        let space = Space::of_frame(clip.extent(), asked, model).ok_or(Error::NoFaceFits)?;
        let mut scans = Self { clip, model, settings: asked.clone(), space, progress };
        if asked.min_face.is_none() {
            let mut sizes: Vec<_> = clip.follow(Tracker::new(&Model::default(), asked)?).sizes().collect();
            sizes.sort_by(f32::total_cmp);
            let most =
                sizes.get(sizes.len() / 10).map_or(f32::MAX, |size| HEADROOM * size).min(space.size[1]);
            while scans.at(1.0).nominal_seconds() > FRAME_SECONDS && scans.space.size[0] + 1.0 <= most {
                scans.space.size[0] = scans.space.size[0].floor() + 1.0;
            }
        }
        // A detector would otherwise look for smaller faces than a tracker does.
        scans.settings.min_face = Some(scans.space.size[0]);
        Ok(scans)
    }

    pub fn at(&self, coarseness: f32) -> Scan<'a> {
        Scan::new(self.model, &self.settings, self.space, coarseness)
    }

    /// On so many frames, or else until enough of them have a face. They are spread evenly, whatever a swarm found in them.
    pub fn full(&self, frames: Option<usize>) -> Trace {
        let mut trace = Trace::default();
        let affordable = PATIENCE * FRAME_SECONDS * ENOUGH_FRAMES as f64 / self.at(1.0).nominal_seconds();
        let most = frames.unwrap_or((affordable as usize).clamp(1, PATIENCE as usize * ENOUGH_FRAMES));
        let first = frames.unwrap_or(most.min(ENOUGH_FRAMES));
        self.add(1.0, &Vec::from_iter(self.clip.spread(first)), &mut trace);
        for frame in self.clip.spread(most - first) {
            if trace.frames_with_faces() < ENOUGH_FRAMES && !trace.frames().contains(&frame) {
                self.add(1.0, &[frame], &mut trace);
            }
        }
        trace
    }

    /// The coarsest grid that finds as many of the full scan's faces as the cold swarm, if one does.
    pub fn fair_grid(&self, cold: &Trace, full: &Trace) -> Option<(f32, Trace)> {
        let scan = |coarseness, frames: &[usize]| {
            let mut trace = Trace::default();
            self.add(coarseness, frames, &mut trace);
            trace
        };
        // On a few frames, some very coarse grid is lucky.
        let keeps_up = |coarseness| {
            let affordable = (FRAME_SECONDS / self.at(coarseness).nominal_seconds()) as usize;
            let frames = Vec::from_iter(self.clip.spread(affordable.min(CHECKED_FRAMES)));
            let wanted = cold.on_frames(&frames);
            20 * scan(coarseness, &frames).shared_with(&wanted) >= 19 * wanted.face_count()
        };
        let mut grids =
            COARSENESSES.into_iter().map(|coarseness| (coarseness, scan(coarseness, &full.frames())));
        grids.find(|(coarseness, trace)| {
            trace.shared_with(full) >= cold.shared_with(full) && keeps_up(*coarseness)
        })
    }

    fn add(&self, coarseness: f32, frames: &[usize], trace: &mut Trace) {
        let mut scan = self.at(coarseness);
        self.progress.inc_length(scan.windows().saturating_mul(frames.len() as u64));
        for &index in frames {
            trace.time(index, || scan.search(self.clip.frame(index), &|windows| self.progress.inc(windows)));
        }
    }
}
