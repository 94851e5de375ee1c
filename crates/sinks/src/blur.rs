//! Painting over a head, in any plane of samples.

use super::canvas::{Canvas, span};

/// In face sizes from the centre. The face's own corners are at 0.71.
const HIDDEN_WITHIN: f32 = 0.72;
const FADED_BY: f32 = 0.82;
/// The whole head is reduced to this many colours each way, too few to sharpen back into a face.
const CELLS: usize = 4;
/// Each way, in one cell.
const MOST_SAMPLES: f32 = 16.0;

/// What takes the place of a head.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Cover {
    /// Its mean colours, blended smoothly.
    #[default]
    Blur,
    /// The same colours, as tiles.
    Mosaic,
    /// Black.
    Solid,
}

/// The circle that hides a face. Its tilt plays no part, since that is the least sure thing about a faint one.
#[derive(Debug, Clone, Copy)]
pub struct Head {
    pub centre: [f32; 2],
    pub size: f32,
}

impl Head {
    /// How far from the centre it hides everything.
    pub fn radius(&self) -> f32 {
        HIDDEN_WITHIN * self.size
    }

    /// Left, top, right and bottom.
    pub fn bounds(&self) -> [f32; 4] {
        let ([cx, cy], reach) = (self.centre, FADED_BY * self.size);
        [cx - reach, cy - reach, cx + reach, cy + reach]
    }

    /// How much of a point it hides, from 0 to 1.
    #[inline]
    pub fn share(&self, [x, y]: [f32; 2]) -> f32 {
        let (dx, dy) = (x - self.centre[0], y - self.centre[1]);
        let distance = (dx * dx + dy * dy).sqrt();
        ((FADED_BY * self.size - distance) / ((FADED_BY - HIDDEN_WITHIN) * self.size)).clamp(0.0, 1.0)
    }
}

/// A sample of 8 bits, or of up to 16.
pub trait Sample: Copy + Into<f32> {
    fn nearest(level: f32) -> Self;
}

impl Sample for u8 {
    #[inline]
    fn nearest(level: f32) -> Self {
        (level + 0.5) as Self
    }
}

impl Sample for u16 {
    #[inline]
    fn nearest(level: f32) -> Self {
        (level + 0.5) as Self
    }
}

/// One channel of a picture.
pub struct Plane<'a, T> {
    /// From the channel's first sample on. Rows are not padded.
    pub samples: &'a mut [T],
    pub width: usize,
    pub height: usize,
    /// From one sample to the next, which is more than 1 where channels are interleaved.
    pub step: usize,
    /// Samples for each pixel of the picture that was searched, across and down.
    pub scale: [f32; 2],
    /// This channel's level in black.
    pub black: f32,
}

impl<T: Sample> Plane<'_, T> {
    /// Covers `bounds`, each point by its `share`. Both are in the pixels of the picture that was searched.
    pub fn cover(&mut self, bounds: [f32; 4], cover: Cover, share: impl Fn([f32; 2]) -> f32) {
        let scale = self.scale;
        let [left, top, right, bottom] = std::array::from_fn(|n| (bounds[n] + 0.5) * scale[n % 2] - 0.5);
        let (columns, rows) = (span(left, right, self.width), span(top, bottom, self.height));
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let cell = [right - left, bottom - top].map(|side| side / CELLS as f32);
        let means = match cover {
            Cover::Solid => [[self.black; CELLS]; CELLS],
            _ => std::array::from_fn(|row| {
                std::array::from_fn(|column| {
                    self.mean([left + column as f32 * cell[0], top + row as f32 * cell[1]], cell)
                })
            }),
        };
        let in_picture = |at: usize, axis: usize| (at as f32 + 0.5) / scale[axis] - 0.5;
        let across: Vec<_> = columns
            .clone()
            .map(|x| (in_picture(x, 0), Between::cells((x as f32 - left) / cell[0], cover)))
            .collect();
        for y in rows {
            let (picture_y, down) = (in_picture(y, 1), Between::cells((y as f32 - top) / cell[1], cover));
            let levels = std::array::from_fn(|column| down.level(&means.map(|row| row[column])));
            let row = self.samples[(y * self.width + columns.start) * self.step..].chunks_mut(self.step);
            for (pixel, (picture_x, between)) in row.zip(&across) {
                let (level, share): (f32, _) = (pixel[0].into(), share([*picture_x, picture_y]));
                if share > 0.0 {
                    pixel[0] = T::nearest(level + (between.level(&levels) - level) * share);
                }
            }
        }
    }

    /// Past the edge the nearest sample counts, so that a head half out of view gets no finer cells.
    fn mean(&self, corner: [f32; 2], cell: [f32; 2]) -> f32 {
        let count = cell[0].max(cell[1]).ceil().clamp(1.0, MOST_SAMPLES);
        let places = |axis: usize, limit: usize| {
            let place = move |n| corner[axis] + (n as f32 + 0.5) * cell[axis] / count + 0.5;
            (0..count as usize).map(move |n| (place(n) as usize).min(limit - 1))
        };
        let row =
            |y: usize| places(0, self.width).map(move |x| self.samples[(y * self.width + x) * self.step]);
        places(1, self.height).flat_map(row).map(Into::into).sum::<f32>() / (count * count)
    }
}

/// A place between the middles of two neighbouring cells.
struct Between {
    before: usize,
    towards_next: f32,
}

impl Between {
    /// Each cell is one unit wide.
    fn cells(place: f32, cover: Cover) -> Self {
        let place = if cover == Cover::Mosaic { place.floor() } else { place - 0.5 };
        let place = place.clamp(0.0, (CELLS - 1) as f32);
        let before = (place as usize).min(CELLS - 2);
        Self { before, towards_next: place - before as f32 }
    }

    #[inline]
    fn level(&self, cells: &[f32; CELLS]) -> f32 {
        cells[self.before] + (cells[self.before + 1] - cells[self.before]) * self.towards_next
    }
}

pub(super) fn hide(canvas: &mut Canvas, centre: [f32; 2], size: f32) {
    let (head, width, height) = (Head { centre, size }, canvas.width, canvas.height);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut canvas.pixels);
    for channel in if cfg!(target_endian = "little") { 0..3 } else { 1..4 } {
        Plane { samples: &mut bytes[channel..], width, height, step: 4, scale: [1.0; 2], black: 0.0 }.cover(
            head.bounds(),
            Cover::Blur,
            |point| head.share(point),
        );
    }
}
