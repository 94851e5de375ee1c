//! The swarm that follows a head by its look, where the networks give no hint.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::flight::Watch;
use crate::kernels::{Backend, Grid};
use crate::model::classifier::{PatchClassifier, PatchShape, Patches, Scratch};
use crate::observation::Observation;
use crate::pose::{Pose, wrap_degrees};
use crate::scorer::FrameScorer;
use crate::search::space::Space;
use crate::search::swarm::{Swarm, UpdateRule};
use crate::tracks::look::{self, Look};
use crate::tracks::palette::Palette;
use crate::tracks::settings::TrackSettings;
use crate::tracks::track::{LookMatch, Track};

pub(crate) const PARTICLES: usize = 12;
pub(crate) const ITERATIONS: usize = 8;
/// How far the swarm starts from the expected pose in log size and in degrees, and its longest step in them.
pub(crate) const GROWTH: f32 = 0.1;
pub(crate) const TURN: f32 = 10.0;
/// A head with this correlation has barely changed. That is near enough for the verifier, and shows a cut to be a flash.
pub(super) const SAME_LOOK: f32 = 0.9;
const EXACT_LOOK: f32 = 0.99;

/// Reads looks from a frame.
#[derive(Debug)]
pub(crate) struct LookReader {
    shape: PatchShape,
    colour_weight: f32,
}

impl PatchClassifier for LookReader {
    type Output = Look;

    fn shape(&self) -> &PatchShape {
        &self.shape
    }

    fn cost(&self) -> usize {
        1_000
    }

    fn classify(
        &self,
        _: Backend,
        Patches { luma, chroma }: Patches<'_>,
        _: &mut Scratch,
        looks: &mut [Look],
    ) {
        let len = self.shape.grid.padded_len();
        for ((look, luma), chroma) in looks.iter_mut().zip(luma.chunks(len)).zip(chroma.chunks(len / 4)) {
            *look = Look::new(luma, chroma, self.colour_weight);
        }
    }
}

/// One search for a look in one frame.
pub(crate) struct Objective<'a, 'f> {
    frame: &'a mut FrameScorer<'f>,
    reader: &'a LookReader,
    wanted: &'a Look,
    palette: &'a Palette,
    pub settings: &'a TrackSettings,
    pub expected: Pose,
    /// The last global best.
    pub last: Pose,
    /// The correlation at which to stop.
    enough: f32,
    best: (f32, LookMatch),
    looks: &'a mut Vec<Look>,
    scores: &'a mut Vec<Observation>,
}

impl Objective<'_, '_> {
    /// Each pose's correlation, less what it costs to stray, which keeps a head from sliding along a plain edge.
    pub fn score(&mut self, poses: &[Pose]) -> &[Observation] {
        self.frame.score(self.reader, poses, self.looks);
        self.scores.clear();
        for (&pose, look) in poses.iter().zip(self.looks.iter()) {
            let (expected, correlation) = (&self.expected, self.wanted.correlation(look));
            let growth = pose.size / expected.size - 1.0;
            let turn = 0.5 * wrap_degrees(pose.roll - expected.roll).to_radians();
            let contrast = self.palette.contrast(look);
            let score = correlation + self.settings.contrast_weight * contrast
                - self.shift_cost(&pose)
                - self.settings.shape_cost * (growth * growth + turn * turn);
            if score > self.best.0 {
                self.best = (score, LookMatch { pose, look: *look, correlation, contrast });
            }
            self.scores.push(Observation { score, ..Observation::default() });
        }
        self.scores
    }

    fn shift_cost(&self, pose: &Pose) -> f32 {
        let shift = pose.distance(&self.expected) / self.expected.size;
        self.settings.shift_cost * shift * shift
    }

    pub fn is_met(&self) -> bool {
        self.best.1.correlation >= self.enough
    }

    /// The whole flight that would have followed, had no correlation been enough.
    fn fly_for_show(&mut self, swarm: &mut Swarm, rng: &mut Pcg32) {
        self.frame.flight().for_show += 1;
        let Self { reader, wanted, palette, settings, expected, last, best, .. } = *self;
        let Self { frame, looks, scores, .. } = self;
        frame.aside(|frame| {
            let enough = f32::INFINITY;
            fly(
                &mut Objective {
                    frame,
                    reader,
                    wanted,
                    palette,
                    settings,
                    expected,
                    last,
                    enough,
                    best,
                    looks,
                    scores,
                },
                swarm,
                rng,
            );
        });
    }

    /// A pose drawn evenly from those around the expected one.
    pub fn random(&self, rng: &mut impl Rng) -> Pose {
        let (Pose { cx, cy, size, roll }, reach) =
            (self.expected, self.settings.scatter * self.expected.size);
        let mut off = |most: f32| most * rng.random_range(-1.0..1.0);
        Pose {
            cx: cx + off(reach),
            cy: cy + off(reach),
            size: size * (1.0 + off(GROWTH)),
            roll: roll + off(TURN),
        }
    }
}

/// Particle swarm optimisation, warm-started from the last global best.
pub(crate) fn fly(objective: &mut Objective<'_, '_>, swarm: &mut Swarm, rng: &mut Pcg32) {
    let &TrackSettings { inertia, cognitive, social, scatter, .. } = objective.settings;
    let rule = UpdateRule {
        inertia,
        cognitive,
        social,
        guidance: 0.0,
        step_limit: [scatter, scatter, GROWTH, TURN],
        niche: None,
    };
    swarm.scatter([objective.expected, objective.last]);
    swarm.extend((2..PARTICLES).map(|_| objective.random(rng)));
    for _ in 0..ITERATIONS {
        let scores = objective.score(swarm.poses());
        swarm.observe(scores);
        swarm.record(objective.frame.flight(), None);
        if objective.is_met() {
            break;
        }
        swarm.fly(&rule, &Space::UNBOUNDED, rng);
    }
}

/// Its buffers are reused, so it does not allocate.
#[derive(Debug)]
pub(crate) struct Follower {
    /// The ablation puts other searches here.
    pub optimise: fn(&mut Objective<'_, '_>, &mut Swarm, &mut Pcg32),
    reader: LookReader,
    swarm: Swarm,
    looks: Vec<Look>,
    scores: Vec<Observation>,
    rng: Pcg32,
    rng_for_show: Pcg32,
}

impl Follower {
    pub fn new(settings: &TrackSettings, seed: u64) -> Self {
        let shape = PatchShape { grid: Grid::new(look::SIDE), span: look::SPAN, has_colour: true };
        Self {
            optimise: fly,
            reader: LookReader { shape, colour_weight: settings.colour_weight },
            swarm: Swarm::with_capacity(PARTICLES),
            looks: Vec::with_capacity(PARTICLES),
            scores: Vec::with_capacity(PARTICLES),
            rng: Pcg32::seed_from_u64(!seed),
            rng_for_show: Pcg32::seed_from_u64(seed),
        }
    }

    pub fn look_at(&self, frame: &mut FrameScorer<'_>, pose: Pose) -> Look {
        frame.score_one(&self.reader, pose)
    }

    /// Where the head of `track` is now, if it is in sight. It need not be exact if its face `was_detected`.
    pub fn find(
        &mut self,
        frame: &mut FrameScorer<'_>,
        Track { path, look: wanted, palette, .. }: &Track,
        was_detected: bool,
        settings: &TrackSettings,
    ) -> Option<LookMatch> {
        let enough = if was_detected { SAME_LOOK } else { EXACT_LOOK };
        let Self { optimise, reader, swarm, looks, scores, rng, rng_for_show } = self;
        let (image, expected, best) =
            (frame.image(), path.expected(settings), (f32::MIN, LookMatch::default()));
        let objective = &mut Objective {
            frame,
            reader,
            wanted,
            palette,
            settings,
            expected,
            last: path.last,
            enough,
            best,
            looks,
            scores,
        };
        objective.frame.flight().begin_swarm(Some(path.last));
        objective.score(&[expected]);
        let needs_swarm = !objective.is_met();
        if needs_swarm {
            optimise(objective, swarm, rng);
        }
        let (_, found @ LookMatch { pose, correlation, contrast, .. }) = objective.best;
        if !needs_swarm && objective.frame.flight().watch == Watch::Always {
            objective.fly_for_show(swarm, rng_for_show);
        }
        // Past the edge the last pixels repeat, and a look would hold on to their streaks.
        let is_inside =
            (0.0..image.width() as f32).contains(&pose.cx) && (0.0..image.height() as f32).contains(&pose.cy);
        let is_head = contrast >= settings.least_contrast || settings.is_hiding;
        // Where a face has vanished, something a little like it can be found far off.
        let is_alike = correlation - objective.shift_cost(&pose) >= settings.least_correlation;
        (is_inside && is_head && is_alike).then_some(found)
    }
}
