//! A record of what the swarms did in one search, iteration by iteration, to be drawn or charted.

use crate::pose::Pose;

/// How much of the swarms' work is recorded. It never changes the faces.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Watch {
    /// Nothing.
    #[default]
    Off,
    /// What the search needed.
    Needed,
    /// That, and a swarm for each head whose warm start was good enough without one. It flies only to be
    /// seen: its result is not used, and its places are not counted.
    Always,
}

/// One particle, where it was scored.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Position {
    pub pose: Pose,
    pub from: [f32; 2],
    pub own_best: [f32; 2],
}

#[derive(Debug, Clone, Copy)]
struct Iteration {
    swarm: usize,
    /// From 0 within its swarm.
    number: usize,
    /// Where its particles end among the positions.
    end: usize,
    best: Pose,
}

/// Something to draw, in the picture's pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    /// A particle's move, and how many iterations ago it ended.
    Trail([[f32; 2]; 2], usize),
    /// Where a swarm started from the last frame.
    WarmStart(Pose),
    /// A particle, and the best place that it has seen.
    Particle(Pose, [f32; 2]),
    /// The best pose that a swarm has seen.
    GlobalBest(Pose),
}

/// The swarms of the last frame or picture.
#[derive(Debug, Clone, Default)]
pub struct Flight {
    pub(crate) watch: Watch,
    /// Each swarm's, if it had one.
    warm_starts: Vec<Option<Pose>>,
    iterations: Vec<Iteration>,
    positions: Vec<Position>,
    /// Each time that the best score rose: the places scored so far, and that score.
    pub(crate) ascent: Vec<(u64, f32)>,
    pub(crate) for_show: usize,
}

/// More particles than this could not be told apart on any screen.
const MAX_POSITIONS: usize = 100_000;

impl Flight {
    /// No swarm.
    pub const NONE: &'static Self = &Self {
        watch: Watch::Off,
        warm_starts: Vec::new(),
        iterations: Vec::new(),
        positions: Vec::new(),
        ascent: Vec::new(),
        for_show: 0,
    };

    /// How many iterations the longest swarm flew.
    pub fn iterations(&self) -> usize {
        self.iterations.iter().map(|each| each.number + 1).max().unwrap_or(0)
    }

    /// Whether a swarm flew only because of [`Watch::Always`].
    pub fn has_swarm_for_show(&self) -> bool {
        self.for_show > 0
    }

    /// Every swarm as it was in this iteration, counted from 0, or at its end if that came first. Draw them in order.
    pub fn marks(&self, iteration: usize) -> Vec<Mark> {
        let (mut under, mut over) = (Vec::new(), Vec::new());
        let mut start = 0;
        for swarm in self.iterations.chunk_by(|a, b| a.swarm == b.swarm) {
            let now = iteration.min(swarm.len() - 1);
            for &Iteration { number, end, best, .. } in swarm {
                let positions = &self.positions[std::mem::replace(&mut start, end)..end];
                if let Some(age) = now.checked_sub(number) {
                    under.extend(
                        positions.iter().map(|it| Mark::Trail([it.from, [it.pose.cx, it.pose.cy]], age)),
                    );
                }
                if number == now {
                    over.extend(positions.iter().map(|it| Mark::Particle(it.pose, it.own_best)));
                    over.push(Mark::GlobalBest(best));
                }
            }
        }
        under.extend(self.warm_starts.iter().flatten().copied().map(Mark::WarmStart));
        [under, over].concat()
    }

    /// Reuses the buffers that it has.
    pub fn copy_from(&mut self, other: &Self) {
        self.warm_starts.clone_from(&other.warm_starts);
        self.iterations.clone_from(&other.iterations);
        self.positions.clone_from(&other.positions);
        self.ascent.clone_from(&other.ascent);
        self.for_show = other.for_show;
    }

    pub(crate) fn begin_swarm(&mut self, warm_start: Option<Pose>) {
        if self.watch != Watch::Off {
            self.warm_starts.push(warm_start);
        }
    }

    pub(crate) fn swarms(&self) -> usize {
        self.warm_starts.len()
    }

    pub(crate) fn drop_last_swarm(&mut self) {
        self.warm_starts.pop();
        self.iterations.truncate(self.iterations.partition_point(|each| each.swarm < self.warm_starts.len()));
        self.positions.truncate(self.iterations.last().map_or(0, |last| last.end));
    }

    /// The next iteration of the last swarm.
    pub(crate) fn record(&mut self, positions: impl Iterator<Item = Position>, best: Pose) {
        let Some(swarm) = self.swarms().checked_sub(1).filter(|_| self.positions.len() < MAX_POSITIONS)
        else {
            return;
        };
        self.positions.extend(positions);
        let number =
            self.iterations.last().filter(|last| last.swarm == swarm).map_or(0, |last| last.number + 1);
        self.iterations.push(Iteration { swarm, number, end: self.positions.len(), best });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(cx: f32) -> Pose {
        Pose { cx, cy: 0.0, size: 10.0, roll: 0.0 }
    }

    fn fly(flight: &mut Flight, warm_start: Option<Pose>, path: &[f32]) {
        flight.begin_swarm(warm_start);
        for step in path.windows(2) {
            let position = Position { pose: at(step[1]), from: [step[0], 0.0], own_best: [path[0], 0.0] };
            flight.record([position].into_iter(), at(path[0]));
        }
    }

    #[test]
    fn an_iteration_shows_each_swarm_so_far_and_a_dropped_swarm_leaves_nothing() {
        let mut flight = Flight { watch: Watch::Needed, ..Flight::default() };
        fly(&mut flight, None, &[9.0, 8.0]);
        fly(&mut flight, None, &[5.0; 9]);
        flight.drop_last_swarm();
        fly(&mut flight, Some(at(0.0)), &[0.0, 1.0, 2.0, 3.0]);
        let trail = |from, to, age| Mark::Trail([[from, 0.0], [to, 0.0]], age);
        let expected = [
            [trail(9.0, 8.0, 0), trail(0.0, 1.0, 1), trail(1.0, 2.0, 0), Mark::WarmStart(at(0.0))],
            [
                Mark::Particle(at(8.0), [9.0, 0.0]),
                Mark::GlobalBest(at(9.0)),
                Mark::Particle(at(2.0), [0.0; 2]),
                Mark::GlobalBest(at(0.0)),
            ],
        ];
        assert_eq!((flight.iterations(), flight.marks(1)), (3, expected.concat()));
    }
}
