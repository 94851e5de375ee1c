//! A rectangle of upright poses, which a network can score in one convolutional pass.

use std::ops::Range;

use crate::pose::Pose;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cells {
    /// The pose at column 0 and row 0.
    pub origin: Pose,
    /// Pixels from one to the next.
    pub pitch: f32,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.columns.len() * self.rows.len()
    }

    pub fn pose(&self, column: usize, row: usize) -> Pose {
        let Pose { cx, cy, .. } = self.origin;
        Pose { cx: cx + self.pitch * column as f32, cy: cy + self.pitch * row as f32, ..self.origin }
    }

    /// Row by row.
    pub fn poses(&self) -> impl Iterator<Item = Pose> + '_ {
        self.rows.clone().flat_map(move |row| self.columns.clone().map(move |column| self.pose(column, row)))
    }

    /// The smallest rectangle that holds all those that are `wanted`, if any is.
    pub fn around(&self, wanted: impl Fn(&Pose) -> bool) -> Option<Self> {
        let places = self.rows.clone().flat_map(|row| self.columns.clone().map(move |column| (column, row)));
        let grow = |range: Range<usize>, at: usize| range.start.min(at)..range.end.max(at + 1);
        places.filter(|&(column, row)| wanted(&self.pose(column, row))).fold(None, |bounds, (column, row)| {
            let bounds: Self = bounds.unwrap_or(Self { columns: column..column, rows: row..row, ..*self });
            Some(Self { columns: grow(bounds.columns, column), rows: grow(bounds.rows, row), ..*self })
        })
    }
}
