//! Other ways to search for a head's look, each allowed as many scores as the swarm.

use rand_pcg::Pcg32;

use crate::Pose;
use crate::search::swarm::Swarm;
use crate::tracker::follow::{GROWTH, ITERATIONS, Objective, PARTICLES, TURN, fly};

pub type Optimiser = fn(&mut Objective<'_, '_>, &mut Swarm, &mut Pcg32);

pub const ALL: [(&str, Optimiser); 5] = [
    ("Particles that stay put", stay_put),
    ("A grid", grid),
    ("Random search", random),
    ("A hill climb", hill_climb),
    ("The swarm", fly),
];
const BUDGET: usize = PARTICLES * ITERATIONS;

/// The swarm's first iteration, after which they would only score the same again.
fn stay_put(objective: &mut Objective<'_, '_>, _: &mut Swarm, rng: &mut Pcg32) {
    let poses: Vec<_> = (2..PARTICLES).map(|_| objective.random(rng)).chain([objective.last]).collect();
    objective.score(&poses);
}

fn random(objective: &mut Objective<'_, '_>, _: &mut Swarm, rng: &mut Pcg32) {
    let poses: Vec<_> = (0..BUDGET).map(|_| objective.random(rng)).collect();
    objective.score(&poses);
}

/// Over position alone, which is where so few scores do the most.
fn grid(objective: &mut Objective<'_, '_>, _: &mut Swarm, _: &mut Pcg32) {
    let (middle, side) = (objective.expected, 10);
    let off =
        |cell: usize| objective.settings.scatter * middle.size * ((2 * cell + 1) as f32 / side as f32 - 1.0);
    let cell = |at: usize| Pose { cx: middle.cx + off(at % side), cy: middle.cy + off(at / side), ..middle };
    let poses: Vec<_> = (0..side * side).map(cell).collect();
    objective.score(&poses);
}

/// It tries a step each way along each axis, and halves the steps where none is better.
fn hill_climb(objective: &mut Objective<'_, '_>, _: &mut Swarm, _: &mut Pcg32) {
    let (mut at, mut share) = (objective.expected, 1.0);
    let mut height = objective.score(&[at])[0].score;
    for _ in 0..BUDGET / 8 {
        let shift = 0.5 * objective.settings.scatter * at.size;
        let steps = [share, -share].map(|by| {
            [
                Pose { cx: at.cx + by * shift, ..at },
                Pose { cy: at.cy + by * shift, ..at },
                Pose { size: at.size * (1.0 + by * GROWTH), ..at },
                Pose { roll: at.roll + by * TURN, ..at },
            ]
        });
        let scored = steps.as_flattened().iter().zip(objective.score(steps.as_flattened()));
        match scored.max_by(|a, b| a.1.score.total_cmp(&b.1.score)) {
            Some((&pose, seen)) if seen.score > height => (at, height) = (pose, seen.score),
            _ => share /= 2.0,
        }
        if objective.is_met() {
            break;
        }
    }
}
