//! The default model's search of a frame: where each track should be, and a share of the rest for newcomers.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::motion::Motion;
use super::sweep::{Sweep, is_on_body, is_within_face};
use crate::face::Face;
use crate::scorer::Cells;
use crate::search::cascade::{CascadeSearch, RECTANGLES_AT_ONCE};
use crate::search::context::SearchContext;
use crate::search::detection::overlaps;
use crate::search::grid::cells_near;
use crate::tracks::track::Track;
use crate::tracks::{Continuity, Tracks};

/// How much lower the refiners' thresholds are near a track.
const LENIENCY: f32 = 1.5;

#[derive(Debug)]
pub(super) struct Locator {
    sweep: Sweep,
    search: CascadeSearch,
    rng: Pcg32,
}

impl Locator {
    pub fn new(seed: u64) -> Self {
        Self { sweep: Sweep::default(), search: CascadeSearch::default(), rng: Pcg32::seed_from_u64(seed) }
    }

    /// The faces of a frame that comes `dt` seconds after the last, each with its margin over the threshold.
    pub fn search(
        &mut self,
        context: &mut SearchContext<'_>,
        tracks: &Tracks,
        motion: &Motion,
        continuity: Continuity,
        dt: f32,
    ) -> impl Iterator<Item = (Face, f32)> + use<'_> {
        self.search.verified.clear();
        if continuity == Continuity::Continuous {
            self.sweep.advance(context, dt, &mut self.rng);
            self.search_near(context, tracks);
        } else {
            self.sweep.restart(context, &mut self.rng);
        }
        self.search_for_newcomers(context, motion, continuity);
        let (found, threshold) = (self.search.verified.detections.iter(), context.threshold);
        found.map(move |detection| (detection.face(), detection.log_odds - threshold))
    }

    /// The verifier looks where each track is likeliest. If a confirmed face is not there, its surroundings are searched.
    fn search_near(&mut self, context: &mut SearchContext<'_>, Tracks { all, settings, .. }: &Tracks) {
        let (threshold, faint) = (context.threshold, context.threshold - settings.faint_margin);
        for is_confirmed in [true, false] {
            let is_due =
                |track: &&Track| track.is_confirmed == is_confirmed && (is_confirmed || track.misses <= 2);
            let poses = all.iter().filter(is_due).map(|track| track.likeliest_face(settings));
            self.search.verify_at(context, poses, faint, is_confirmed);
        }
        // The search would drop every particle that leads to a face that is more likely than not.
        let enough = threshold.min(0.0);
        for track @ Track { path, .. } in all.iter().filter(|track| track.is_confirmed) {
            let (found, likeliest) = (&self.search.verified.detections, track.likeliest_face(settings));
            let is_there =
                found.iter().any(|face| face.log_odds > enough && overlaps(&face.pose, &likeliest));
            if !is_there || track.misses > 1 {
                let expected = path.expected(settings);
                let nearby = cells_near(context, &expected, track.reach(settings).min(2.0));
                self.search.propose(context, &[nearby], &mut self.rng);
                self.search.add_particles(context, [expected, likeliest]);
                self.search.refine(context, LENIENCY, &mut self.rng);
                self.search.verify(context, faint, context.verifier_budget(0, 2));
            }
        }
    }

    fn search_for_newcomers(
        &mut self,
        context: &mut SearchContext<'_>,
        motion: &Motion,
        continuity: Continuity,
    ) {
        let (known, is_thorough) = (&self.search.verified.detections, context.is_thorough);
        let due = self.sweep.take_due(motion, |cell| {
            let is_explained = if is_thorough { is_within_face } else { is_on_body };
            known.iter().any(|face| face.log_odds > 0.0 && is_explained(&face.pose, cell))
        });
        for rectangles in due.chunks(RECTANGLES_AT_ONCE) {
            self.search.propose(context, rectangles, &mut self.rng);
            self.search.refine(context, 0.0, &mut self.rng);
        }
        let cells = due.iter().map(Cells::len).sum();
        if continuity == Continuity::Continuous {
            // A thorough search gives each look-alike a chance in every frame.
            let threshold = if is_thorough { context.clear_threshold() } else { context.threshold };
            return self.search.verify(context, threshold, context.verifier_budget(cells, 1));
        }
        // The first frame of a shot is searched like a still, since its faces are reported at once.
        self.search.verify(context, context.threshold, context.picture_budget(cells));
        self.search.finish();
    }
}
