//! Which parts of the frame have changed lately. A newcomer cannot arrive without changing some.

use crate::image_view::ImageView;
use crate::kernels::Backend;
use crate::pose::Pose;

/// Cells along the shorter side, at any resolution, so that the cost is the same.
const CELLS: usize = 30;
/// Neighbouring pixels that stand for a cell. Their mean has a quarter of the sensor's noise.
const RUN: usize = 16;
/// The change of that mean, in grey levels, that counts.
const CHANGE: u16 = 4;

#[derive(Debug, Default)]
pub(super) struct Motion {
    cells: Vec<Cell>,
    /// Each cell's grey level in the last frame.
    levels: Vec<f32>,
    /// The sum of every change that has counted.
    travel: u64,
    columns: usize,
    rows: usize,
    /// Pixels along a cell's side.
    pitch: usize,
    /// Room for a row of luma.
    row: Vec<u8>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    /// The sum of its run when it last changed, so that slow changes add up.
    sum: u16,
    frames_still: u16,
}

impl Motion {
    /// Takes every part of a frame of a new size to have just changed.
    pub fn restart(&mut self, frame: ImageView<'_>, widest_pitch: usize) {
        self.pitch = (frame.width().min(frame.height()) / CELLS).min(widest_pitch).max(1);
        (self.columns, self.rows) = (frame.width() / self.pitch, frame.height() / self.pitch);
        self.cells.clear();
        self.cells.resize(self.columns * self.rows, Cell::default());
        self.levels.clear();
        self.levels.resize(self.cells.len(), 0.0);
        self.row.resize(frame.width(), 0);
    }

    pub fn levels(&self) -> &[f32] {
        &self.levels
    }

    /// The grey levels by which a cell has gone up and down so far, on average.
    pub fn travel(&self) -> f64 {
        self.travel as f64 / (RUN * self.cells.len()) as f64
    }

    pub fn update(&mut self, backend: Backend, frame: ImageView<'_>) {
        let Some(last_start) = frame.width().checked_sub(RUN) else { return };
        let (columns, pitch) = (self.columns, self.pitch);
        let starts =
            (0..columns).map(|column| (column * pitch + pitch / 2).saturating_sub(RUN / 2).min(last_start));
        let rows = self.cells.chunks_mut(columns).zip(self.levels.chunks_mut(columns));
        for ((cells, levels), y) in rows.zip((pitch / 2..).step_by(pitch)) {
            // Where the runs are most of a row, converting it whole costs less than converting each.
            let is_whole = frame.luma_plane().is_some() || pitch <= 2 * RUN;
            let whole = is_whole.then(|| frame.luma_row(backend, 0..frame.width(), y, &mut self.row));
            let mut spare = [0; RUN];
            for ((cell, level), start) in cells.iter_mut().zip(levels).zip(starts.clone()) {
                let run = match whole {
                    Some(row) => &row[start..],
                    None => frame.luma_row(backend, start..start + RUN, y, &mut spare),
                };
                // Summed in 32 bits, it becomes one instruction.
                let sum = run[..RUN].iter().map(|&pixel| u32::from(pixel)).sum::<u32>() as u16;
                *level = f32::from(sum) / RUN as f32;
                *cell = if sum.abs_diff(cell.sum) > CHANGE * RUN as u16 {
                    self.travel += u64::from(sum.abs_diff(cell.sum));
                    Cell { sum, frames_still: 0 }
                } else {
                    Cell { frames_still: cell.frames_still.saturating_add(1), ..*cell }
                };
            }
        }
    }

    /// Whether anything within `reach` sizes of the centre of `pose` changed within the last `frames`.
    pub fn has_changed(&self, pose: &Pose, reach: f32, frames: u16) -> bool {
        let per_pixel = 1.0 / self.pitch as f32;
        let [columns, rows] = [(pose.cx, self.columns), (pose.cy, self.rows)].map(|(centre, count)| {
            let cell =
                |offset: f32| (((centre + offset * pose.size) * per_pixel) as u32 as usize).min(count - 1);
            cell(-reach)..cell(reach) + 1
        });
        let row = |row: usize| &self.cells[row * self.columns..][columns.clone()];
        rows.flat_map(row).any(|cell| cell.frames_still <= frames)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::gray_view::GrayView;

    #[test]
    fn a_change_marks_its_own_place_for_a_while_and_noise_marks_nothing() {
        let (mut rng, mut motion) = (rand_pcg::Pcg32::seed_from_u64(6), Motion::default());
        let (top, bottom) = (
            Pose { cx: 160.0, cy: 40.0, size: 40.0, roll: 0.0 },
            Pose { cx: 160.0, cy: 200.0, size: 40.0, roll: 0.0 },
        );
        for n in 0..30 {
            let level = |i: usize| if n >= 15 && i < 320 * 80 { 112 } else { 100 };
            let pixels: Vec<u8> = (0..320 * 240).map(|i| level(i) + rng.random_range(0..9)).collect();
            let frame = GrayView::new(&pixels, 320, 240, 320).unwrap().into();
            if n == 0 {
                motion.restart(frame, usize::MAX);
            }
            motion.update(Backend::best(), frame);
            assert_eq!(motion.has_changed(&top, 0.2, 5), n <= 5 || (15..=20).contains(&n));
            assert_eq!(motion.has_changed(&bottom, 0.2, 5), n <= 5);
        }
    }
}
