//! The grid that an exhaustive scan visits.

use super::space::Space;
use crate::pose::Pose;

/// From one pose of a grid to the next.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Steps {
    /// In face sizes.
    pub shift: f32,
    pub size_ratio: f32,
    pub degrees: f32,
}

/// Every pose of a space, in even steps.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lattice {
    space: Space,
    /// In face sizes.
    shift: f32,
    /// In natural logarithms of size.
    growth: f32,
    degrees: f32,
}

impl Lattice {
    pub fn new(space: Space, Steps { shift, size_ratio, degrees }: Steps) -> Self {
        Self { space, shift, growth: libm::logf(size_ratio), degrees }
    }

    /// With each step so many `times` as long.
    pub fn coarser(self, times: f32) -> Self {
        Self { shift: times * self.shift, growth: times * self.growth, degrees: times * self.degrees, ..self }
    }

    /// How many poses it has.
    pub fn count(self) -> u64 {
        let places =
            |size| self.along(self.space.x, size).len() as u64 * self.along(self.space.y, size).len() as u64;
        self.sizes().map(places).sum::<u64>() * self.rolls().len() as u64
    }

    /// The poses, row by row, so that neighbours read the same pixels.
    pub fn poses(self) -> impl Iterator<Item = Pose> {
        self.sizes().flat_map(move |size| {
            self.along(self.space.y, size).flat_map(move |cy| {
                let places = self.along(self.space.x, size);
                places.flat_map(move |cx| self.rolls().map(move |roll| Pose { cx, cy, size, roll }))
            })
        })
    }

    fn sizes(self) -> impl Iterator<Item = f32> {
        spaced(self.space.size.map(libm::logf), self.growth).map(libm::expf)
    }

    fn along(self, range: [f32; 2], size: f32) -> impl ExactSizeIterator<Item = f32> {
        spaced(range, self.shift * size)
    }

    /// Upright is always among them.
    fn rolls(self) -> impl ExactSizeIterator<Item = f32> {
        let (first, count, step) = if self.space.max_roll < 180.0 {
            let each_way = (self.space.max_roll / self.degrees) as i32;
            (-each_way, 2 * each_way + 1, self.degrees)
        } else {
            let count = (360.0 / self.degrees).ceil() as i32;
            (-((count - 1) / 2), count, 360.0 / count as f32)
        };
        (first..first + count).map(move |index| index as f32 * step)
    }
}

/// As many values `step` apart as fit in a range, centred in it.
fn spaced([low, high]: [f32; 2], step: f32) -> impl ExactSizeIterator<Item = f32> {
    let gaps = ((high - low) / step) as u32;
    let first = (low + high - gaps as f32 * step) / 2.0;
    (0..gaps + 1).map(move |index| first + index as f32 * step)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lattice(max_roll: f32, coarseness: f32) -> Lattice {
        let space = Space { x: [0.0, 99.0], y: [0.0, 59.0], size: [20.0, 40.0], max_roll };
        Lattice::new(space, Steps { shift: 0.1, size_ratio: 1.1, degrees: 10.0 }).coarser(coarseness)
    }

    #[test]
    fn steps_are_as_asked_in_place_size_and_roll() {
        let lattice = lattice(30.0, 1.0);
        assert_eq!(lattice.rolls().collect::<Vec<_>>(), [-30.0, -20.0, -10.0, 0.0, 10.0, 20.0, 30.0]);
        let sizes: Vec<_> = lattice.sizes().collect();
        assert!(sizes.len() == 8 && (sizes[1] / sizes[0] - 1.1).abs() < 1e-4, "{sizes:?}");
        let poses: Vec<_> = lattice.poses().collect();
        assert!((poses[7].cx - poses[0].cx - sizes[0] / 10.0).abs() < 1e-4);
        assert_eq!(poses.len() as u64, lattice.count());
    }

    #[test]
    fn a_full_circle_visits_no_angle_twice() {
        assert_eq!(lattice(180.0, 9.0).rolls().collect::<Vec<_>>(), [-90.0, 0.0, 90.0, 180.0]);
    }
}
