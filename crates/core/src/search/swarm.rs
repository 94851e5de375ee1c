//! The particle swarm. It knows nothing of pictures: the caller scores [`Swarm::poses`], hands the
//! results to [`Swarm::observe`], and calls [`Swarm::fly`].
//!
//! With one niche and no guidance this is the published algorithm.

use rand::Rng;

use super::space::Space;
use crate::flight::{Flight, Position, Watch};
use crate::observation::Observation;
use crate::pose::{Pose, wrap_degrees};

/// A move through the space: x and y in pixels, log size, and roll in degrees.
type Step = [f32; 4];

/// How particles move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct UpdateRule {
    /// The share of its velocity that a particle keeps.
    pub inertia: f32,
    /// The pull towards its own best.
    pub cognitive: f32,
    /// The pull towards its niche's best.
    pub social: f32,
    /// The pull along the classifier's hint.
    pub guidance: f32,
    /// The longest step: x and y in face sizes, log size, and degrees.
    pub step_limit: [f32; 4],
    /// How far a particle looks for a better one to follow; `None` is the whole swarm.
    pub niche: Option<Tolerance>,
}

impl UpdateRule {
    /// Each particle goes where its hint points, and heeds nothing else.
    pub const ALONG_HINT: Self = Self {
        inertia: 0.0,
        cognitive: 0.0,
        social: 0.0,
        guidance: 1.0,
        step_limit: [0.6, 0.6, 0.6, 180.0],
        niche: None,
    };
}

/// When two poses count as near.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Tolerance {
    /// Between centres, in face sizes.
    pub distance: f32,
    /// The larger size over the smaller.
    pub ratio: f32,
    pub degrees: f32,
}

impl Tolerance {
    pub(crate) fn matches(&self, pose: &Pose, other: &Pose) -> bool {
        let (dx, dy, reach) = (pose.cx - other.cx, pose.cy - other.cy, self.distance * pose.size);
        dx * dx + dy * dy <= reach * reach
            && pose.size.max(other.size) <= self.ratio * pose.size.min(other.size)
            && wrap_degrees(pose.roll - other.roll).abs() <= self.degrees
    }
}

/// A pose with its score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Best {
    pub pose: Pose,
    pub score: f32,
}

#[derive(Debug, Clone, Copy)]
struct Particle {
    pose: Pose,
    /// Its centre before its last step.
    from: [f32; 2],
    velocity: Step,
    observation: Observation,
    best: Best,
}

impl Particle {
    fn at(pose: Pose) -> Self {
        Self {
            pose,
            from: [pose.cx, pose.cy],
            velocity: [0.0; 4],
            observation: Observation::default(),
            best: Best { pose, score: f32::NEG_INFINITY },
        }
    }
}

/// Its buffers are reused, so a warm swarm does not allocate.
#[derive(Debug, Default)]
pub(crate) struct Swarm {
    particles: Vec<Particle>,
    poses: Vec<Pose>,
}

impl Swarm {
    pub fn with_capacity(particles: usize) -> Self {
        Self { particles: Vec::with_capacity(particles), poses: Vec::with_capacity(particles) }
    }

    /// Starts afresh with a particle at rest on each pose.
    pub fn scatter(&mut self, poses: impl IntoIterator<Item = Pose>) {
        self.particles.clear();
        self.extend(poses);
    }

    /// The same for poses that have been looked at.
    pub fn scatter_observed(&mut self, observed: impl IntoIterator<Item = (Pose, Observation)>) {
        self.particles.clear();
        self.particles.extend(
            observed.into_iter().map(|(pose, observation)| Particle { observation, ..Particle::at(pose) }),
        );
    }

    pub fn extend(&mut self, poses: impl IntoIterator<Item = Pose>) {
        self.particles.extend(poses.into_iter().map(Particle::at));
    }

    /// Where the particles are now.
    pub fn poses(&mut self) -> &[Pose] {
        self.poses.clear();
        self.poses.extend(self.particles.iter().map(|particle| particle.pose));
        &self.poses
    }

    /// Takes one observation for each of [`Self::poses`].
    pub fn observe(&mut self, observations: &[Observation]) {
        assert_eq!(observations.len(), self.particles.len());
        for (particle, &observation) in self.particles.iter_mut().zip(observations) {
            particle.observation = observation;
            if observation.score > particle.best.score {
                particle.best = Best { pose: particle.pose, score: observation.score };
            }
        }
    }

    /// The best that any particle has seen.
    pub fn best(&self) -> Option<Best> {
        self.particles.iter().map(|particle| particle.best).max_by(|a, b| a.score.total_cmp(&b.score))
    }

    /// Adds this iteration to `flight`. With the count of `evaluations` so far, its best score counts in the ascent.
    pub fn record(&self, flight: &mut Flight, evaluations: Option<u64>) {
        let Some(best) = (flight.watch != Watch::Off).then(|| self.best()).flatten() else { return };
        let position = |&Particle { pose, from, best, .. }| Position {
            pose,
            from,
            own_best: [best.pose.cx, best.pose.cy],
        };
        flight.record(self.particles.iter().map(position), best.pose);
        if flight.ascent.last().is_none_or(|&(_, highest)| best.score > highest) {
            flight.ascent.extend(evaluations.map(|evaluations| (evaluations, best.score)));
        }
    }

    /// Moves to `landed` the particles whose last step was within `reach`, or all if there is none.
    /// Each is where it is now, with the score that it last observed.
    pub fn land(&mut self, reach: Option<&Tolerance>, landed: &mut Vec<Best>) {
        self.particles.retain(|&Particle { pose, velocity: [dx, dy, growth, turn], observation, .. }| {
            let before = Pose {
                cx: pose.cx - dx,
                cy: pose.cy - dy,
                size: pose.size / libm::expf(growth),
                roll: pose.roll - turn,
            };
            let lands = reach.is_none_or(|reach| reach.matches(&pose, &before));
            landed.extend(lands.then_some(Best { pose, score: observation.score }));
            !lands
        });
    }

    /// Drops the particles whose last score is below the least for their size.
    pub fn cull(&mut self, least_score: impl Fn(f32) -> f32) {
        self.particles.retain(|particle| particle.observation.score >= least_score(particle.pose.size));
    }

    /// Drops each particle that has come near one with a better last score.
    pub fn thin(&mut self, duplicate: &Tolerance) {
        self.particles.sort_unstable_by(|a, b| a.pose.cy.total_cmp(&b.pose.cy));
        let mut kept = 0;
        for index in 0..self.particles.len() {
            let particle = self.particles[index];
            let lowest = particle.pose.cy - duplicate.distance * particle.pose.size;
            let mut above =
                self.particles[..kept].iter_mut().rev().take_while(|other| other.pose.cy >= lowest);
            match above.find(|other| duplicate.matches(&particle.pose, &other.pose)) {
                Some(other) if other.observation.score < particle.observation.score => *other = particle,
                Some(_) => {}
                None => (self.particles[kept], kept) = (particle, kept + 1),
            }
        }
        self.particles.truncate(kept);
    }

    /// Forgets the remembered bests, for when later scores cannot be compared with them.
    pub fn forget(&mut self) {
        for particle in &mut self.particles {
            particle.best = Best { pose: particle.pose, score: f32::NEG_INFINITY };
        }
    }

    /// Moves every particle one step. With niches, their order changes.
    pub fn fly(&mut self, rule: &UpdateRule, space: &Space, rng: &mut impl Rng) {
        let Some(global) = self.best() else { return };
        if rule.niche.is_some() {
            self.particles.sort_unstable_by(|a, b| a.best.pose.cy.total_cmp(&b.best.pose.cy));
        }
        for index in 0..self.particles.len() {
            let leader = rule.niche.map_or(global, |niche| self.niche_best(index, &niche));
            let Particle { pose, from, velocity, observation, best } = &mut self.particles[index];
            let towards =
                |to: &Pose, pull: f32| if pull == 0.0 { [0.0; 4] } else { step_between(pose, to, space) };
            let (own, shared) = (towards(&best.pose, rule.cognitive), towards(&leader.pose, rule.social));
            let target = if rule.guidance == 0.0 { *pose } else { observation.hint.target(pose) };
            let hinted = towards(&target, rule.guidance);
            for axis in 0..4 {
                let limit = rule.step_limit[axis] * if axis < 2 { pose.size } else { 1.0 };
                let pull = rule.cognitive * rng.random::<f32>() * own[axis]
                    + rule.social * rng.random::<f32>() * shared[axis]
                    + rule.guidance * hinted[axis];
                velocity[axis] = (rule.inertia * velocity[axis] + pull).clamp(-limit, limit);
            }
            let [dx, dy, growth, turn] = *velocity;
            let moved = Pose {
                cx: pose.cx + dx,
                cy: pose.cy + dy,
                size: pose.size * libm::expf(growth),
                roll: pose.roll + turn,
            };
            (*from, *pose) = ([pose.cx, pose.cy], space.confine(moved));
        }
    }

    /// The best near particle `index`'s own. The particles are sorted by their bests' `cy`.
    fn niche_best(&self, index: usize, niche: &Tolerance) -> Best {
        let own = self.particles[index].best;
        let in_reach =
            |other: &&Particle| (other.best.pose.cy - own.pose.cy).abs() <= niche.distance * own.pose.size;
        let above = self.particles[..index].iter().rev().take_while(in_reach);
        above.chain(self.particles[index..].iter().take_while(in_reach)).fold(own, |leader, other| {
            if other.best.score > leader.score && niche.matches(&own.pose, &other.best.pose) {
                other.best
            } else {
                leader
            }
        })
    }
}

fn step_between(from: &Pose, to: &Pose, space: &Space) -> Step {
    let turn = to.roll - from.roll;
    let turn = if space.max_roll < 180.0 { turn } else { wrap_degrees(turn) };
    [to.cx - from.cx, to.cy - from.cy, libm::logf(to.size / from.size), turn]
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_pcg::Pcg32;

    use super::*;
    use crate::observation::Hint;

    const SPACE: Space = Space { x: [0.0, 400.0], y: [0.0, 300.0], size: [30.0, 90.0], max_roll: 180.0 };
    const PLAIN: UpdateRule = UpdateRule {
        inertia: 0.6,
        cognitive: 1.4,
        social: 1.4,
        guidance: 0.0,
        step_limit: [0.3, 0.3, 0.1, 20.0],
        niche: None,
    };
    const PEAKS: [Pose; 2] = [
        Pose { cx: 80.0, cy: 70.0, size: 50.0, roll: 178.0 },
        Pose { cx: 320.0, cy: 220.0, size: 60.0, roll: -40.0 },
    ];

    fn error(pose: &Pose, peak: &Pose) -> f32 {
        let [dx, dy, growth, turn] = step_between(pose, peak, &SPACE);
        dx.hypot(dy) / 50.0 + growth.abs() + turn.abs() / 90.0
    }

    /// How near the swarm comes to each peak. The first is the higher.
    fn errors_after(steps: usize, rule: &UpdateRule) -> [f32; 2] {
        let (mut swarm, mut rng) = (Swarm::default(), Pcg32::seed_from_u64(3));
        swarm.scatter((0..120).map(|_| SPACE.random(&mut rng)));
        for _ in 0..steps {
            let sight = |pose: &Pose| Observation {
                score: (1.0 - error(pose, &PEAKS[0])).max(-error(pose, &PEAKS[1])),
                ..Observation::default()
            };
            let observations: Vec<_> = swarm.poses().iter().map(sight).collect();
            swarm.observe(&observations);
            swarm.fly(rule, &SPACE, &mut rng);
        }
        PEAKS.map(|peak| swarm.poses().iter().map(|pose| error(pose, &peak)).fold(f32::MAX, f32::min))
    }

    #[test]
    fn one_niche_gathers_on_the_highest_peak_across_the_roll_seam() {
        let [highest, other] = errors_after(60, &PLAIN);
        assert!(highest < 0.02 && other > 2.0, "{highest} {other}");
    }

    #[test]
    fn niches_hold_several_peaks() {
        let niche = Some(Tolerance { distance: 1.5, ratio: 3.0, degrees: 180.0 });
        let errors = errors_after(60, &UpdateRule { niche, ..PLAIN });
        assert!(errors.iter().all(|&error| error < 0.02), "{errors:?}");
    }

    #[test]
    fn a_hint_is_followed_in_the_particles_own_frame_up_to_the_step_limit() {
        let mut swarm = Swarm::default();
        swarm.scatter([Pose { cx: 100.0, cy: 100.0, size: 50.0, roll: 90.0 }]);
        swarm.observe(&[Observation {
            score: 0.0,
            hint: Hint { shift: [0.2, 0.0], log_scale: 0.5, turn: [0.0, 2.0] },
        }]);
        swarm.fly(&UpdateRule { guidance: 1.0, ..PLAIN }, &SPACE, &mut Pcg32::seed_from_u64(0));
        let expected = Pose { cx: 100.0, cy: 110.0, size: 50.0 * 0.1f32.exp(), roll: 110.0 };
        assert!(error(&swarm.poses()[0], &expected) < 1e-4);
    }
}
