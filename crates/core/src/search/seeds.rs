//! Where a cold search starts: an even spread of upright poses, dense in proportion to 1/size².

use std::ops::Range;

use rand::Rng;

use super::space::Space;
use super::tuning::Tuning;
use crate::Pose;

/// The most that one layer's size may exceed the last's. The glance sees a face from a factor of 1.36.
const SIZE_RATIO: f32 = 1.6;
/// A space with fewer squares of the seeds' spacing than this costs next to nothing, so is seeded more densely.
const LEAST_CELLS: f32 = 400.0;
const MOST_BOOST: f32 = 4.0;

/// Hexagonal lattices, one for each layer of size, each shifted at random. Seeds are numbered from
/// the smallest layer up and row by row, so a run of numbers reads only one band of the picture.
#[derive(Debug, Default)]
pub(crate) struct Seeds {
    layers: Vec<Layer>,
}

#[derive(Debug)]
struct Layer {
    size: f32,
    origin: [f32; 2],
    pitch: [f32; 2],
    columns: usize,
    numbers: Range<usize>,
}

impl Seeds {
    /// The number of seeds grows in proportion to `effort`.
    pub fn spread(&mut self, space: &Space, tuning: &Tuning, effort: f32, rng: &mut impl Rng) {
        let range = space.size[1] / space.size[0];
        let count = (libm::logf(range) / libm::logf(SIZE_RATIO)).ceil().max(1.0);
        let extent = [space.x, space.y].map(|[low, high]| high - low + 1.0);
        let usual = extent[0] * extent[1] / libm::powf(space.size[0] * tuning.spacing, 2.0);
        let effort = effort * (LEAST_CELLS / usual).clamp(1.0, MOST_BOOST);
        self.layers.clear();
        for layer in 0..count as usize {
            // The smallest layer holds most of the seeds, so it is made as large as it may be.
            let size = (space.size[0] * libm::powf(SIZE_RATIO, layer as f32 + 0.5))
                .min(space.size[1] / range.min(SIZE_RATIO).sqrt());
            let pitch =
                size * tuning.spacing * libm::powf(tuning.crowding, layer.min(4) as f32) / effort.sqrt();
            let [columns, rows] =
                [extent[0] / pitch, extent[1] / (0.866 * pitch)].map(|cells| cells.round().max(1.0));
            let pitch = [extent[0] / columns, extent[1] / rows];
            let origin = [
                space.x[0] + pitch[0] * rng.random_range(0.1..0.4),
                space.y[0] + pitch[1] * rng.random_range(0.25..0.75),
            ];
            let (first, columns) = (self.len(), columns as usize);
            self.layers.push(Layer {
                size,
                origin,
                pitch,
                columns,
                numbers: first..first + columns * rows as usize,
            });
        }
    }

    pub fn len(&self) -> usize {
        self.layers.last().map_or(0, |layer| layer.numbers.end)
    }

    pub fn poses(&self, numbers: Range<usize>) -> impl Iterator<Item = Pose> + '_ {
        self.layers.iter().flat_map(move |layer| {
            let own = numbers.start.max(layer.numbers.start)..numbers.end.min(layer.numbers.end);
            let first = own.start - layer.numbers.start;
            // Counters, since a division would cost more than all else that a resting seed takes.
            let (mut row, mut column) = ((first / layer.columns) as u32, (first % layer.columns) as u32);
            own.map(move |_| {
                if column as usize == layer.columns {
                    (row, column) = (row + 1, 0);
                }
                let cx = layer.origin[0] + layer.pitch[0] * (column as f32 + 0.5 * (row % 2) as f32);
                column += 1;
                Pose { cx, cy: layer.origin[1] + layer.pitch[1] * row as f32, size: layer.size, roll: 0.0 }
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn seeds_are_the_same_however_they_are_shared_out() {
        let space = Space { x: [0.0, 639.0], y: [0.0, 479.0], size: [48.0, 576.0], max_roll: 180.0 };
        let mut seeds = Seeds::default();
        seeds.spread(&space, &Tuning::default(), 1.0, &mut rand_pcg::Pcg32::seed_from_u64(4));
        let shares = (0..seeds.len()).step_by(37).flat_map(|first| seeds.poses(first..first + 37));
        assert!(shares.eq(seeds.poses(0..seeds.len())));
    }

    #[test]
    fn every_face_in_view_has_a_seed_within_the_glances_reach() {
        let mut rng = rand_pcg::Pcg32::seed_from_u64(4);
        for size in [[48.0, 576.0], [100.0, 100.0], [90.0, 220.0]] {
            let space = Space { x: [0.0, 639.0], y: [0.0, 479.0], size, max_roll: 180.0 };
            let mut seeds = Seeds::default();
            seeds.spread(&space, &Tuning::default(), 1.0, &mut rng);
            for _ in 0..2000 {
                let face = space.random(&mut rng);
                let margin = 0.3 * face.size;
                let inside = face.cx.min(face.cy).min(639.0 - face.cx).min(479.0 - face.cy) > margin;
                let sees = |seed: Pose| {
                    seed.distance(&face) < 0.37 * seed.size && (seed.size / face.size).ln().abs() < 0.31
                };
                assert!(!inside || seeds.poses(0..seeds.len()).any(sees), "{face:?}");
            }
        }
    }
}
