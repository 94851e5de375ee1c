//! Following a head by its looks, through frames in which no face is detected.

use faceswarm_core::{GrayView, Pose};

/// Samples along a side of the template, which spans this many face sizes.
const SIDE: usize = 16;
const SPAN: f32 = 1.2;
/// Samples by which it is shifted each way.
const REACH: usize = 8;
const SHIFTS: usize = 2 * REACH + 1;
const FIELD: usize = SIDE + 2 * REACH;
/// Taken off the correlation at the furthest shift, so that a plain or repeating pattern stays where it is expected.
const DISTANCE_COST: f32 = 0.08;

/// The grey levels around a face, with a mean of 0 and a length of 1.
#[derive(Clone)]
pub(super) struct Template([[f32; SIDE]; SIDE]);

pub(super) struct Match {
    pub pose: Pose,
    pub correlation: f32,
}

impl Template {
    pub fn of(gray: GrayView<'_>, pose: Pose) -> Self {
        Self::normalised(sample(gray, pose))
    }

    /// Takes on a `share` of other looks.
    pub fn move_towards(&mut self, other: &Self, share: f32) {
        let mixed = |y: usize, x: usize| self.0[y][x] + share * (other.0[y][x] - self.0[y][x]);
        *self = Self::normalised(std::array::from_fn(|y| std::array::from_fn(|x| mixed(y, x))));
    }

    /// The place most like it, up to 0.6 sizes each way from `expected`.
    pub fn find(&self, gray: GrayView<'_>, expected: Pose) -> Match {
        let field: [[f32; FIELD]; FIELD] = sample(gray, expected);
        let correlations: [[f32; SHIFTS]; SHIFTS] =
            std::array::from_fn(|top| std::array::from_fn(|left| self.correlation(&field, left, top)));
        let off = |shift: usize| (shift as f32 - REACH as f32) / REACH as f32;
        let merit =
            |[x, y]: [usize; 2]| correlations[y][x] - DISTANCE_COST * (off(x).powi(2) + off(y).powi(2));
        let shifts = (0..SHIFTS * SHIFTS).map(|shift| [shift % SHIFTS, shift / SHIFTS]);
        let [x, y] = shifts.max_by(|&one, &other| merit(one).total_cmp(&merit(other))).unwrap_or([REACH; 2]);
        let pitch = SPAN * expected.size / SIDE as f32;
        let cx = expected.cx + pitch * (peak(&correlations[y], x) - REACH as f32);
        let cy = expected.cy + pitch * (peak(&correlations.map(|row| row[x]), y) - REACH as f32);
        Match { pose: Pose { cx, cy, ..expected }, correlation: correlations[y][x] }
    }

    /// Summed by columns, which lets the compiler vectorise it.
    fn correlation(&self, field: &[[f32; FIELD]; FIELD], left: usize, top: usize) -> f32 {
        let [mut products, mut sums, mut squares] = [[0.0; SIDE]; 3];
        for (own, row) in self.0.iter().zip(&field[top..]) {
            let row: &[f32; SIDE] = row[left..].first_chunk().expect("the field is wider by the shifts");
            for x in 0..SIDE {
                products[x] += own[x] * row[x];
                sums[x] += row[x];
                squares[x] += row[x] * row[x];
            }
        }
        let [product, sum, square] = [products, sums, squares].map(|columns| columns.iter().sum::<f32>());
        product / (square - sum * sum / (SIDE * SIDE) as f32).max(1.0).sqrt()
    }

    fn normalised(mut levels: [[f32; SIDE]; SIDE]) -> Self {
        let all = levels.as_flattened_mut();
        let mean = all.iter().sum::<f32>() / all.len() as f32;
        let length = all.iter().map(|level| (level - mean).powi(2)).sum::<f32>().sqrt().max(1e-3);
        all.iter_mut().for_each(|level| *level = (*level - mean) / length);
        Self(levels)
    }
}

/// The top of the parabola through the values around `at`.
fn peak(values: &[f32; SHIFTS], at: usize) -> f32 {
    match values.get(at.wrapping_sub(1)..at + 2) {
        Some(&[before, top, after]) if before + after < 2.0 * top => {
            at as f32 + (0.5 * (before - after) / (before + after - 2.0 * top)).clamp(-0.5, 0.5)
        }
        _ => at as f32,
    }
}

/// Each sample is the mean of four pixels, less mid-grey. Past the edge the nearest pixel counts.
fn sample<const N: usize>(gray: GrayView<'_>, pose: Pose) -> [[f32; N]; N] {
    let pitch = SPAN * pose.size / SIDE as f32;
    let places = |centre: f32, limit: usize| -> [[usize; 2]; N] {
        let pixel = |place: f32| ((centre + 0.5 + pitch * (place - N as f32 / 2.0)) as usize).min(limit - 1);
        std::array::from_fn(|n| [pixel(n as f32 + 0.25), pixel(n as f32 + 0.75)])
    };
    let columns = places(pose.cx, gray.width());
    places(pose.cy, gray.height()).map(|rows| {
        let [upper, lower] = rows.map(|y| gray.row(y));
        columns.map(|[left, right]| {
            let pixels = [upper[left], upper[right], lower[left], lower[right]];
            f32::from(pixels.into_iter().map(u16::from).sum::<u16>()) / 4.0 - 128.0
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_found_where_it_has_moved_to_and_not_on_a_wall() {
        let picture = |dx: f32, dy: f32| -> Vec<u8> {
            let level = |x: f32, y: f32| 128.0 + 60.0 * (x * x / 900.0).sin() + 60.0 * (y * x / 700.0).cos();
            (0..160 * 120).map(|at| level((at % 160) as f32 - dx, (at / 160) as f32 - dy) as u8).collect()
        };
        let [first, moved, wall] = [picture(0.0, 0.0), picture(11.0, -7.0), vec![90; 160 * 120]];
        let [first, moved, wall] =
            [&first, &moved, &wall].map(|pixels| GrayView::new(pixels, 160, 120, 160).unwrap());
        let pose = Pose { cx: 70.0, cy: 60.0, size: 40.0, roll: 0.0 };
        let template = Template::of(first, pose);
        let found = template.find(moved, pose);
        assert!(found.correlation > 0.9 && found.pose.distance(&Pose { cx: 81.0, cy: 53.0, ..pose }) < 1.0);
        let lost = template.find(wall, pose);
        assert!(lost.correlation < 0.1 && lost.pose.distance(&pose) < 2.0);
    }
}
