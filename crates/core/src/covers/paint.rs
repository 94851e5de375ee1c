//! Painting over a head, in any plane of samples.

use std::ops::Range;

use super::cover::Cover;
use crate::error::Error;
use crate::face::Face;
use crate::gray_view::check_layout;
use crate::pose::Pose;

/// The whole head is reduced to this many colours each way, too few to sharpen back into a face.
const CELLS: usize = 4;
/// Each way, in one cell.
const MOST_SAMPLES: f32 = 16.0;

/// What takes the place of a head.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum CoverStyle {
    /// Its mean colours, blended smoothly.
    #[default]
    Blur,
    /// The same colours, as tiles.
    Mosaic,
    /// Black.
    Solid,
}

/// A sample of 8 bits, or of up to 16.
pub trait Sample: Copy + Into<f32> {
    /// Rounded.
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
#[allow(missing_docs)]
pub struct Plane<'a, T> {
    /// From the channel's first sample on.
    pub samples: &'a mut [T],
    pub width: usize,
    pub height: usize,
    /// From one sample to the next, which is more than 1 where channels are interleaved.
    pub step: usize,
    /// From one row to the next.
    pub stride: usize,
    /// Samples for each pixel of the picture that was searched, across and down.
    pub scale: [f32; 2],
    /// This channel's level in black.
    pub black: f32,
}

impl<T: Sample> Plane<'_, T> {
    /// Covers `bounds`, each point by its `share`. Both are in the pixels of the picture that was searched.
    pub fn cover(&mut self, bounds: [f32; 4], style: CoverStyle, share: impl Fn([f32; 2]) -> f32) {
        let scale = self.scale;
        let [left, top, right, bottom] = std::array::from_fn(|n| (bounds[n] + 0.5) * scale[n % 2] - 0.5);
        let (columns, rows) = (span(left, right, self.width), span(top, bottom, self.height));
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let cell = [right - left, bottom - top].map(|side| side / CELLS as f32);
        let means = match style {
            CoverStyle::Solid => [[self.black; CELLS]; CELLS],
            _ => std::array::from_fn(|row| {
                std::array::from_fn(|column| {
                    self.mean([left + column as f32 * cell[0], top + row as f32 * cell[1]], cell)
                })
            }),
        };
        let in_picture = |at: usize, axis: usize| (at as f32 + 0.5) / scale[axis] - 0.5;
        let across: Vec<_> = columns
            .clone()
            .map(|x| (in_picture(x, 0), Between::cells((x as f32 - left) / cell[0], style)))
            .collect();
        for y in rows {
            let (picture_y, down) = (in_picture(y, 1), Between::cells((y as f32 - top) / cell[1], style));
            let levels = std::array::from_fn(|column| down.level(&means.map(|row| row[column])));
            let row = self.samples[y * self.stride + columns.start * self.step..].chunks_mut(self.step);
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
            |y: usize| places(0, self.width).map(move |x| self.samples[y * self.stride + x * self.step]);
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
    fn cells(place: f32, style: CoverStyle) -> Self {
        let place = if style == CoverStyle::Mosaic { place.floor() } else { place - 0.5 };
        let place = place.clamp(0.0, (CELLS - 1) as f32);
        let before = (place as usize).min(CELLS - 2);
        Self { before, towards_next: place - before as f32 }
    }

    #[inline]
    fn level(&self, cells: &[f32; CELLS]) -> f32 {
        cells[self.before] + (cells[self.before + 1] - cells[self.before]) * self.towards_next
    }
}

/// The whole coordinates from `low` to `high` that are below `limit`.
pub fn span(low: f32, high: f32, limit: usize) -> Range<usize> {
    low.ceil() as usize..((high + 1.0) as usize).min(limit)
}

/// Paints over each of `faces` in 8-bit pixels of this width, height and number of channels, whose rows start
/// `stride` bytes apart. They are grey, or have three colours in any order, or those and then alpha.
///
/// # Errors
/// If the pixels do not have that shape, or a face is nowhere, which would leave it showing.
pub fn hide(
    pixels: &mut [u8],
    [width, height, channels]: [usize; 3],
    stride: usize,
    faces: &[Face],
    style: CoverStyle,
) -> Result<(), Error> {
    if !matches!(channels, 1 | 3 | 4) {
        return Err(Error::Setting { name: "channels", value: channels as f32, allowed: "1, 3 or 4" });
    }
    for &Face { pose: Pose { cx, cy, size, roll }, score, .. } in faces {
        let finite = |name, value| (name, Some(value), f32::MIN..=f32::MAX, "finite");
        let size = ("size", Some(size), f32::MIN_POSITIVE..=f32::MAX, "finite and above 0");
        Error::check_ranges([
            finite("cx", cx),
            finite("cy", cy),
            size,
            finite("roll", roll),
            finite("score", score),
        ])?;
    }
    check_layout(pixels.len(), [width, height], channels, stride)?;
    for channel in 0..channels.min(pixels.len()) {
        let (samples, black) = (&mut pixels[channel..], if channel == 3 { 255.0 } else { 0.0 });
        let mut plane = Plane { samples, width, height, step: channels, stride, scale: [1.0; 2], black };
        for cover in faces.iter().map(Cover::of) {
            plane.cover(cover.bounds(), style, |point| cover.share(point));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_solid_cover_is_opaque_black_and_leaves_the_rest_and_the_padding() {
        let (mut pixels, face) =
            ([7; 3 * 36], Face::new(Pose { cx: 0.0, cy: 1.0, size: 4.0, roll: 0.0 }, 1.0));
        hide(&mut pixels, [8, 3, 4], 36, &[face], CoverStyle::Solid).unwrap();
        for row in pixels.chunks(36) {
            assert_eq!((&row[..12], &row[16..]), (&[0, 0, 0, 255].repeat(3)[..], &[7; 20][..]));
        }
        assert!(hide(&mut pixels, [8, 4, 4], 36, &[face], CoverStyle::Blur).is_err());
        assert!(
            hide(&mut pixels, [8, 3, 4], 36, &[Face { score: f32::NAN, ..face }], CoverStyle::Blur).is_err()
        );
        assert!(hide(&mut pixels, [8, 3, 2], 36, &[face], CoverStyle::Blur).is_err());
    }
}
