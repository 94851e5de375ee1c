//! The verifier's word on each of several poses: it looks again from its own correction until that is small.

use super::context::SearchContext;
use super::detection::Detection;
use super::polish::{polish, polishing_views};
use super::swarm::Tolerance;
use crate::face::RESERVED_FACES;
use crate::model::verifier::{Verification, Verifier};
use crate::pose::Pose;

/// The verifier's pose is as good as it gets once its correction is this small.
pub(super) const CONVERGED: Tolerance = Tolerance { distance: 0.08, ratio: 1.12, degrees: 10.0 };
const MAX_ROUNDS: usize = 3;
/// How far below the threshold a candidate may be and still be verified again from the corrected pose.
const RETRY_MARGIN: f32 = 6.0;
/// The most that polishing is likely to move log odds.
const POLISH_MARGIN: f32 = 1.5;

/// Each round is one batch, which threads can share. Its buffers are reused.
#[derive(Debug)]
pub(super) struct Examiner {
    found: Vec<Option<Detection>>,
    /// Those of `found` that the next batch is for.
    open: Vec<usize>,
    views: Vec<Pose>,
    seen: Vec<Verification>,
}

impl Default for Examiner {
    fn default() -> Self {
        Self {
            found: Vec::with_capacity(RESERVED_FACES),
            open: Vec::with_capacity(RESERVED_FACES),
            views: Vec::with_capacity(2 * RESERVED_FACES),
            seen: Vec::with_capacity(2 * RESERVED_FACES),
        }
    }
}

impl Examiner {
    /// What each pose leads to, unless that is far below `threshold` or outside the space. Those that
    /// `are_tracked` are not polished, since their next frame does that.
    pub fn examine(
        &mut self,
        context: &mut SearchContext<'_>,
        poses: impl IntoIterator<Item = Pose>,
        threshold: f32,
        are_tracked: bool,
    ) -> &[Option<Detection>] {
        self.views.clear();
        self.views.extend(poses);
        self.converge(context, threshold);
        let Self { found, open, views, seen } = self;
        // Below the usual effort a clear face goes without polish, since that would be a fifth of the work.
        let clear = if context.effort >= 1.0 { f32::INFINITY } else { 2.0 * POLISH_MARGIN };
        for (index, detection) in found.iter_mut().enumerate() {
            let Some(detection) = detection else { continue };
            let prior = context.model.prior(detection.pose.roll);
            if !are_tracked && (-POLISH_MARGIN..clear).contains(&(detection.log_odds + prior - threshold)) {
                open.push(index);
                views.extend(polishing_views(&detection.pose));
            } else {
                detection.log_odds += prior;
            }
        }
        // In the mirror, a leaning to one side works against the first view's.
        context.frame.score(&Verifier { mirrored: true, ..context.model.verifier() }, views, seen);
        for (index, (views, seen)) in open.drain(..).zip(views.chunks(2).zip(seen.chunks(2))) {
            let others = [0, 1].map(|view| Detection::new(&views[view], &seen[view]));
            let Some(detection) = &mut found[index] else { continue };
            let prior = context.model.prior(detection.pose.roll);
            polish(detection, others, &context.space);
            detection.log_odds += prior;
        }
        found
    }

    /// Follows each of the `views` until there are none left.
    fn converge(&mut self, context: &mut SearchContext<'_>, threshold: f32) {
        let Self { found, open, views, seen } = self;
        found.clear();
        found.resize(views.len(), None);
        open.extend(0..views.len());
        for round in 1..=MAX_ROUNDS {
            context.frame.score(&context.model.verifier(), views, seen);
            let mut left = 0;
            for (at, seen) in seen.iter().enumerate() {
                let detection = Detection::new(&views[at], seen);
                if round == MAX_ROUNDS || CONVERGED.matches(&views[at], &detection.pose) {
                    found[open[at]] = context.space.admits(&detection.pose).then_some(detection);
                } else if detection.log_odds >= threshold - RETRY_MARGIN / round as f32 {
                    (open[left], views[left]) = (open[at], detection.pose);
                    left += 1;
                }
            }
            open.truncate(left);
            views.truncate(left);
        }
    }
}
