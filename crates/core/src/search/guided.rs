//! The default search: seeds fly along the scouts' hints, and the judge rules on where they gather.

use std::ops::Range;

use rand::Rng;

use super::plan::Plan;
use super::polish::{keep_distinct, polish};
use super::space::Space;
use super::swarm::{Best, Flight, Nearness, Sighting, Swarm};
use crate::model::guided::{Guided, InMirror, Look, Ruling, Scout};
use crate::model::scorer::Scene;
use crate::pose::wrap_degrees;
use crate::{Face, Pose};

/// Seeds flown together. It bounds memory, however large the picture or the effort.
const FLOCK: usize = 8192;
/// Faces that buffers have room for from the start, so that a busier frame does not allocate.
pub(crate) const ROOM: usize = 64;
/// How much lower the glance's bar is for the large seeds that a sweep is told to favour.
const LARGE_LENIENCY: f32 = 1.0;
/// Particles this near would see the same, so only the better flies on.
const TWINS: Nearness = Nearness { distance: 0.1, ratio: 1.15, degrees: 20.0 };
/// One ruling serves for all the leads this near.
const SAME_LEAD: Nearness = Nearness { distance: 0.25, ratio: 1.4, degrees: 40.0 };
/// The judge's pose is as good as it gets once its correction is this small.
const SETTLED: Nearness = Nearness { distance: 0.06, ratio: 1.08, degrees: 8.0 };
/// The sieve looks again at a particle that it has moved further than this.
const SHORT_STEP: Nearness = Nearness { distance: 0.15, ratio: 1.2, degrees: 25.0 };
const MOST_SIFTINGS: usize = 3;
/// Leads ruled on together. Few, so that a good lead's second chance comes before a poor one's first.
const DOCKET: usize = 3;
const MOST_RULINGS: usize = 3;
/// How far below the bar a ruling may be and still earn another from the corrected pose.
const BENEFIT_OF_DOUBT: f32 = 3.0;
/// A ruling this near the bar is averaged with one on the mirror image, which halves the false alarms.
const CLOSE_CALL: Range<f32> = -1.0..3.0;

/// What one search works on.
pub(crate) struct Ground<'a> {
    pub scene: Scene<'a>,
    pub model: &'a Guided,
    pub space: Space,
    pub plan: &'a Plan,
}

/// A face as the judge saw it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Finding {
    pub pose: Pose,
    pub log_odds: f32,
    /// In the frame of `pose`.
    pub landmarks: [[f32; 2]; 5],
    pub look: Look,
}

impl Finding {
    pub(super) fn new(seen_from: &Pose, ruling: &Ruling) -> Self {
        let pose = ruling.sighting.hint.target(seen_from);
        let landmarks = ruling.landmarks.map(|point| pose.to_face(seen_from.to_picture(point)));
        Self { pose, log_odds: ruling.sighting.score, landmarks, look: ruling.look }
    }

    pub fn face(&self, id: Option<u64>) -> Face {
        let landmarks = Some(self.landmarks.map(|point| self.pose.to_picture(point)));
        Face { pose: self.pose, score: 1.0 / (1.0 + (-self.log_odds).exp()), landmarks, id }
    }
}

/// Whether `other` is the face at `face` again, or a part of it.
fn overlaps(face: &Pose, other: &Pose) -> bool {
    other.size < 2.2 * face.size && face.distance(other) < 0.4 * face.size.max(0.8 * other.size)
}

pub(super) fn is_same_face(a: &Finding, b: &Finding) -> bool {
    overlaps(&a.pose, &b.pose) || overlaps(&b.pose, &a.pose)
}

/// The log odds that a score stands for.
pub(crate) fn log_odds(score: f32) -> f32 {
    (score / (1.0 - score)).ln().clamp(-20.0, 20.0)
}

/// Its buffers are reused, so a warm search does not allocate.
#[derive(Debug)]
pub(crate) struct GuidedSearch {
    swarm: Swarm,
    sightings: Vec<Sighting>,
    /// Where particles ended, awaiting the judge.
    leads: Vec<Best>,
    docket: Vec<Pose>,
    rulings: Vec<Ruling>,
    opinions: Vec<f32>,
    /// The distinct faces found since [`Self::clear`].
    pub findings: Vec<Finding>,
}

impl Default for GuidedSearch {
    fn default() -> Self {
        Self {
            swarm: Swarm::default(),
            sightings: Vec::new(),
            leads: Vec::with_capacity(16 * ROOM),
            docket: Vec::with_capacity(4 * ROOM),
            rulings: Vec::with_capacity(4 * ROOM),
            opinions: Vec::with_capacity(1),
            findings: Vec::with_capacity(ROOM),
        }
    }
}

impl GuidedSearch {
    pub fn clear(&mut self) {
        self.findings.clear();
    }

    /// Flies `seeds`, except those on faces already found. It favours those of size `large` or more.
    pub fn sweep(
        &mut self,
        ground: &mut Ground<'_>,
        seeds: impl Iterator<Item = Pose>,
        large: f32,
        rng: &mut impl Rng,
    ) {
        let mut seeds = seeds.peekable();
        while seeds.peek().is_some() {
            let is_new = |seed: &Pose| !self.findings.iter().any(|found| overlaps(&found.pose, seed));
            self.swarm.scatter(seeds.by_ref().take(FLOCK).filter(is_new));
            self.look(ground, &ground.model.glance);
            let bar = ground.plan.bars[0];
            self.swarm.cull(|seed| if seed.size < large { bar } else { bar - LARGE_LENIENCY });
            self.swarm.split_unsure(ground.plan.doubt);
            // Seeds are all upright and unmoved, so none has yet been anywhere worth following.
            self.swarm.fly(&Flight { social: 0.0, niche: None, ..ground.plan.flight }, &ground.space, rng);
            self.home_in(ground, 0.0, rng);
        }
    }

    /// Flies particles that start near a face, so need no glance. `leniency` lowers the bars.
    pub fn probe(
        &mut self,
        ground: &mut Ground<'_>,
        starts: impl IntoIterator<Item = Pose>,
        leniency: f32,
        rng: &mut impl Rng,
    ) {
        self.swarm.scatter(starts.into_iter().map(|pose| ground.space.confine(pose)));
        self.home_in(ground, leniency, rng);
    }

    fn home_in(&mut self, ground: &mut Ground<'_>, leniency: f32, rng: &mut impl Rng) {
        let Ground { model, plan, space, .. } = *ground;
        // One network's scores are not on another's scale.
        self.swarm.forget();
        for _ in 0..plan.steps {
            self.swarm.thin(&TWINS);
            self.look(ground, &model.scout);
            self.swarm.cull(|_| plan.bars[1] - leniency);
            self.swarm.fly(&plan.flight, &space, rng);
        }
        for sifting in 1..=MOST_SIFTINGS {
            self.swarm.thin(&TWINS);
            self.look(ground, &model.sieve);
            self.swarm.cull(|_| plan.bars[2] - leniency);
            // A hint's target has not been scored yet, but is a better guess than any place that has.
            self.swarm.fly(&Flight::ALONG_HINT, &space, rng);
            let reach = (sifting < MOST_SIFTINGS).then_some(&SHORT_STEP);
            self.swarm.land(reach, &mut self.leads);
        }
    }

    fn look(&mut self, ground: &mut Ground<'_>, scout: &Scout) {
        ground.scene.score(scout, self.swarm.poses(), &mut self.sightings);
        self.swarm.observe(&self.sightings);
    }

    /// Has the judge rule on the distinct leads, best first, keeping faces whose log odds reach `bar`.
    /// It gives up after `most` leads, and two more for each face found, so clutter cannot run up the cost.
    pub fn settle(&mut self, ground: &mut Ground<'_>, bar: f32, mut most: usize) {
        self.leads.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        // Leads that may be one face wait their turn, since finding it answers them all.
        while most > 0 && !self.leads.is_empty() {
            self.docket.clear();
            self.leads.retain(|Best { pose, .. }| {
                let is_known =
                    self.findings.iter().any(|found| found.log_odds > 0.0 && overlaps(&found.pose, pose));
                if is_known || self.docket.iter().any(|listed| SAME_LEAD.holds(listed, pose)) {
                    return false;
                }
                let waits = most == 0
                    || self.docket.len() == DOCKET
                    || self.docket.iter().any(|listed| overlaps(listed, pose));
                if !waits {
                    self.docket.push(*pose);
                    most -= 1;
                }
                waits
            });
            let before = self.findings.len();
            self.rule(ground, bar);
            most = most.saturating_add(2 * self.findings.len().saturating_sub(before));
        }
        self.leads.clear();
    }

    /// Has the judge rule on one pose, and returns the log odds of the face that it keeps, if any.
    pub fn examine(&mut self, ground: &mut Ground<'_>, pose: Pose, bar: f32) -> Option<f32> {
        self.docket.clear();
        self.docket.push(pose);
        self.rule(ground, bar)
    }

    /// Makes the findings final: exact, distinct and surest first. A tracker has its next frame for that.
    /// Below the usual effort the polish is left out, since it would be a tenth of the work or more.
    pub fn finish(&mut self, ground: &mut Ground<'_>, effort: f32) {
        if effort >= 1.0 {
            self.findings.iter_mut().for_each(|finding| polish(finding, ground, &mut self.rulings));
        }
        keep_distinct(&mut self.findings);
    }

    fn rule(&mut self, ground: &mut Ground<'_>, bar: f32) -> Option<f32> {
        let mut best = None;
        for round in 1..=MOST_RULINGS {
            ground.scene.score(&ground.model.judge, &self.docket, &mut self.rulings);
            let mut rulings = self.rulings.iter();
            self.docket.retain_mut(|pose| {
                let Some(ruling) = rulings.next() else { return false };
                let mut finding = Finding::new(pose, ruling);
                let settled = SETTLED.holds(pose, &finding.pose);
                if !settled && round < MOST_RULINGS {
                    *pose = finding.pose;
                    return finding.log_odds >= bar - BENEFIT_OF_DOUBT / round as f32;
                }
                if !is_wanted(&finding.pose, &ground.space) {
                    return false;
                }
                if CLOSE_CALL.contains(&(finding.log_odds - bar)) {
                    ground.scene.score(&InMirror(&ground.model.judge), &[finding.pose], &mut self.opinions);
                    finding.log_odds = finding.log_odds.midpoint(self.opinions[0]);
                }
                if finding.log_odds >= bar {
                    best = Some(finding.log_odds.max(best.unwrap_or(f32::MIN)));
                    merge(&mut self.findings, finding);
                }
                false
            });
        }
        best
    }
}

/// Whether a pose is in the space asked for, give or take the error of measuring it.
pub(super) fn is_wanted(pose: &Pose, space: &Space) -> bool {
    let nearest = space.confine(*pose);
    (0.8..=1.25).contains(&(pose.size / nearest.size))
        && wrap_degrees(pose.roll - nearest.roll).abs() <= 10.0
        && pose.distance(&nearest) <= 0.15 * pose.size
}

/// Adds `new` unless a surer finding is the same face, and drops those that it outdoes.
fn merge(findings: &mut Vec<Finding>, new: Finding) {
    let same = |old: &Finding| is_same_face(old, &new);
    if !findings.iter().any(|old| same(old) && old.log_odds >= new.log_odds) {
        findings.retain(|old| !same(old));
        findings.push(new);
    }
}
