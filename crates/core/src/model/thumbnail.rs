//! An 8×8 picture of a head: enough to tell apart two that cross, and no more.

use crate::kernels::Grid;

/// With zero mean and unit length.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Thumbnail([[f32; 8]; 8]);

impl Thumbnail {
    pub fn of(patch: &[i16], side: usize) -> Self {
        let cell = (side / 10).max(1);
        let margin = (side - 8 * cell) / 2;
        let mut cells = [[0.0; 8]; 8];
        for (cells, band) in cells.iter_mut().zip(patch[margin * side..].chunks(cell * side)) {
            let mut columns = [0; Grid::MAX_SIDE];
            for row in band.chunks(side) {
                columns.iter_mut().zip(row).for_each(|(sum, &sample)| *sum += i32::from(sample));
            }
            for (sum, columns) in cells.iter_mut().zip(columns[margin..].chunks(cell)) {
                *sum = columns.iter().sum::<i32>() as f32;
            }
        }
        let mean = cells.as_flattened().iter().sum::<f32>() / 64.0;
        let length =
            cells.as_flattened().iter().map(|sum| (sum - mean) * (sum - mean)).sum::<f32>().sqrt().max(1.0);
        Self(cells.map(|row| row.map(|sum| (sum - mean) / length)))
    }

    /// 1 for the same picture.
    pub fn correlation(&self, other: &Self) -> f32 {
        self.0.as_flattened().iter().zip(other.0.as_flattened()).map(|(a, b)| a * b).sum()
    }

    pub fn move_towards(&mut self, other: &Self, share: f32) {
        for (own, other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *own += share * (other - *own);
        }
    }
}
