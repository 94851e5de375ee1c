//! Hiding a face.

use super::canvas::{Canvas, span};
use crate::source::pack;

/// In face sizes from the centre. The face's own corners are at 0.71.
const HIDDEN_WITHIN: f32 = 0.85;
const FADED_BY: f32 = 1.0;
/// The whole head is reduced to this many colours each way, too few to sharpen back into a face.
const CELLS: usize = 4;

pub(super) fn hide(canvas: &mut Canvas, [cx, cy]: [f32; 2], size: f32) {
    let reach = FADED_BY * size;
    let columns = span(cx - reach, cx + reach, canvas.width);
    let rows = span(cy - reach, cy + reach, canvas.height);
    if columns.is_empty() || rows.is_empty() {
        return;
    }
    let cell_of = |at: usize, range: &std::ops::Range<usize>| {
        (at - range.start) as f32 * CELLS as f32 / range.len() as f32
    };
    let mut sums = [[[0.0f32; 4]; CELLS]; CELLS];
    let step = (rows.len().min(columns.len()) / 64).max(1);
    for y in rows.clone().step_by(step) {
        for x in columns.clone().step_by(step) {
            let [_, red, green, blue] = canvas.pixels[y * canvas.width + x].to_be_bytes();
            let sum = &mut sums[cell_of(y, &rows) as usize][cell_of(x, &columns) as usize];
            sum.iter_mut().zip([red, green, blue, 1]).for_each(|(sum, value)| *sum += f32::from(value));
        }
    }
    let means = sums
        .map(|row| row.map(|[red, green, blue, count]| [red, green, blue].map(|sum| sum / count.max(1.0))));
    for y in rows.clone() {
        let row: [_; CELLS] =
            std::array::from_fn(|column| between(means.map(|row| row[column]), cell_of(y, &rows)));
        for x in columns.clone() {
            let distance = ((x as f32 - cx).powi(2) + (y as f32 - cy).powi(2)).sqrt() / size;
            let share = ((FADED_BY - distance) / (FADED_BY - HIDDEN_WITHIN)).clamp(0.0, 1.0);
            canvas.blend(x, y, pack(between(row, cell_of(x, &columns)).map(|value| value as u8)), share);
        }
    }
}

/// The colour at `place`, where each cell is one unit wide.
fn between(cells: [[f32; 3]; CELLS], place: f32) -> [f32; 3] {
    let place = (place - 0.5).clamp(0.0, (CELLS - 1) as f32);
    let before = (place as usize).min(CELLS - 2);
    std::array::from_fn(|n| {
        cells[before][n] + (cells[before + 1][n] - cells[before][n]) * (place - before as f32)
    })
}
