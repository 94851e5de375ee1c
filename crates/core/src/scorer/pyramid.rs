//! An octave pyramid that builds only the levels, or the parts of them, that are read.

use std::ops::Range;

use crate::gray_view::GrayView;
use crate::image_view::ImageView;
use crate::kernels::Backend;

/// Rows built together.
const BAND: usize = 8;
/// Columns built together: one vector of output.
const COLUMNS: usize = 32;

/// The luma of a frame at level 0, and a halving of the last at each level above.
#[derive(Debug, Default)]
pub(crate) struct Pyramid {
    /// Level 0 is unused if the frame has a plane of luma. Those past `depth` keep their buffers for a larger frame.
    levels: Vec<Level>,
    depth: usize,
    pub mode: BuildMode,
    /// Rows of the frame on their way to a level: two as they are converted, and two as they are halved.
    rows: [Vec<u8>; 4],
}

/// How levels are built.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum BuildMode {
    /// Only the parts that are read.
    #[default]
    Lazy,
    /// Each whole when it is first read, which is cheaper if all of it will be.
    Eager,
    /// Lazily, and from this level up (2 or more) with only two of the frame's rows for each row.
    RowsRead(usize),
}

#[derive(Debug, Default)]
struct Level {
    pixels: Vec<u8>,
    width: usize,
    height: usize,
    /// For each band of rows, the columns that hold this frame's pixels.
    built: Vec<Range<usize>>,
    is_whole: bool,
}

impl Pyramid {
    /// Forgets the last frame.
    pub fn start(&mut self, frame: &ImageView<'_>) {
        self.depth = frame.width().min(frame.height()).ilog2().saturating_sub(1) as usize;
        self.rows.iter_mut().for_each(|row| row.resize(frame.width(), 0));
        if self.levels.len() <= self.depth {
            self.levels.resize_with(self.depth + 1, Level::default);
        }
        for (shift, level) in self.levels[..=self.depth].iter_mut().enumerate() {
            (level.width, level.height) = (frame.width() >> shift, frame.height() >> shift);
            level.is_whole = shift == 0 && frame.luma_plane().is_some();
            if !level.is_whole && level.pixels.len() < level.width * level.height {
                // Fresh zeroed memory costs nothing until it is written.
                level.pixels = vec![0; level.width * level.height];
            }
            level.built.clear();
            level.built.resize(level.height.div_ceil(BAND), 0..0);
        }
    }

    /// The coarsest level; its shorter side is 2 or 3 pixels.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Only the parts passed to [`Self::build`] hold this frame.
    pub fn level<'a>(&'a self, frame: &ImageView<'a>, index: usize) -> GrayView<'a> {
        frame.luma_plane().filter(|_| index == 0).unwrap_or_else(|| self.levels[index].view())
    }

    /// Whether all of a level holds this frame.
    pub fn is_whole(&self, index: usize) -> bool {
        self.levels[index].is_whole
    }

    /// Makes a region of a level valid. A region off the edge gets the edge, as sampling does.
    pub fn build(
        &mut self,
        backend: Backend,
        frame: &ImageView<'_>,
        index: usize,
        [x, y]: [Range<usize>; 2],
    ) {
        let Level { width, height, is_whole, .. } = self.levels[index];
        if is_whole || width.min(height) < 2 {
            return;
        }
        // Only small faces read level 0, and no level is made from it.
        if self.mode == BuildMode::Eager && index > 0 {
            self.levels[index].is_whole = true;
            return self.fill(backend, frame, index, [0..width, 0..height]);
        }
        let left = x.start.min(width - 2) / COLUMNS * COLUMNS;
        let right = x.end.max(2).next_multiple_of(COLUMNS).min(width);
        for band in y.start.min(height - 2) / BAND..y.end.clamp(2, height).div_ceil(BAND) {
            let built = self.levels[index].built[band].clone();
            let built = if built.is_empty() { left..left } else { built };
            self.levels[index].built[band] = left.min(built.start)..right.max(built.end);
            for gap in [left..built.start, built.end..right] {
                if !gap.is_empty() {
                    self.fill(backend, frame, index, [gap, band * BAND..height.min((band + 1) * BAND)]);
                }
            }
        }
    }

    fn fill(&mut self, backend: Backend, frame: &ImageView<'_>, index: usize, [x, y]: [Range<usize>; 2]) {
        if index < 2 || matches!(self.mode, BuildMode::RowsRead(first) if index >= first) {
            return self.fill_from_frame(backend, frame, index, [x, y]);
        }
        self.build(backend, frame, index - 1, [2 * x.start..2 * x.end, 2 * y.start..2 * y.end]);
        let (finer, rest) = self.levels.split_at_mut(index);
        let (source, level) = (finer[index - 1].view(), &mut rest[0]);
        for row in y {
            let line = |offset: usize| &source.row(2 * row + offset)[2 * x.start..];
            backend.halve(line(0), line(1), &mut level.pixels[row * level.width..][x.clone()]);
        }
    }

    /// Makes each row of a level straight from two rows of the frame, either side of its middle.
    fn fill_from_frame(
        &mut self,
        backend: Backend,
        frame: &ImageView<'_>,
        index: usize,
        [x, y]: [Range<usize>; 2],
    ) {
        let (level, side) = (&mut self.levels[index], 1 << index);
        let [upper, lower, mut wide, mut narrow] = self.rows.each_mut();
        for row in y {
            let (out, columns) =
                (&mut level.pixels[row * level.width..][x.clone()], x.start * side..x.end * side);
            let top = frame.luma_row(backend, columns.clone(), row * side + side / 4, upper);
            if index == 0 {
                out.copy_from_slice(top);
                continue;
            }
            let bottom = frame.luma_row(backend, columns, row * side + side - 1 - side / 4, lower);
            if index == 1 {
                backend.halve(top, bottom, out);
                continue;
            }
            backend.halve(top, bottom, &mut wide[..x.len() << (index - 1)]);
            for left in (1..index - 1).rev() {
                backend.halve(wide, wide, &mut narrow[..x.len() << left]);
                std::mem::swap(&mut wide, &mut narrow);
            }
            backend.halve(wide, wide, out);
        }
    }
}

impl Level {
    fn view(&self) -> GrayView<'_> {
        GrayView::new(&self.pixels, self.width, self.height, self.width)
            .expect("a level is no larger than its frame")
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn exact(frame: GrayView<'_>, level: usize, x: usize, y: usize) -> u32 {
        if level == 0 {
            return frame.row(y)[x].into();
        }
        ((0..4).map(|i| exact(frame, level - 1, 2 * x + i % 2, 2 * y + i / 2)).sum::<u32>() + 2) / 4
    }

    #[test]
    fn skimming_keeps_every_level_of_a_ramp_in_place() {
        let pixels: Vec<u8> = (0..150 * 50).map(|i| (i % 150 + 2 * (i / 150)) as u8).collect();
        let frame = GrayView::new(&pixels, 150, 50, 150).unwrap();
        let view = frame.into();
        let mut pyramid = Pyramid { mode: BuildMode::RowsRead(2), ..Pyramid::default() };
        pyramid.start(&view);
        for index in (1..=4).rev() {
            pyramid.build(Backend::best(), &view, index, [0..150, 0..50]);
            for (x, y) in (0..50 >> index).flat_map(|y| (0..150 >> index).map(move |x| (x, y))) {
                assert_eq!(u32::from(pyramid.level(&view, index).row(y)[x]), exact(frame, index, x, y));
            }
        }
    }

    #[test]
    fn regions_built_in_any_order_match_the_whole_pyramid_of_the_newest_frame() {
        let (mut rng, mut pyramid) = (rand_pcg::Pcg32::seed_from_u64(1), Pyramid::default());
        for _ in 0..60 {
            let (width, height) = (rng.random_range(2..400), rng.random_range(2..150));
            let pixels: Vec<u8> = (0..width * height).map(|_| rng.random()).collect();
            let frame = GrayView::new(&pixels, width, height, width).unwrap();
            let triples: Vec<u8> = pixels.iter().flat_map(|&grey| [grey; 3]).collect();
            let view = if rng.random() {
                frame.into()
            } else {
                ImageView::rgb(&triples, width, height, 3 * width).unwrap()
            };
            pyramid.mode = if rng.random_ratio(1, 4) { BuildMode::Eager } else { BuildMode::Lazy };
            pyramid.start(&view);
            for _ in 0..8 {
                let index = rng.random_range(0..=pyramid.depth());
                let [x, y] = [width, height].map(|side| {
                    let start = rng.random_range(0..side >> index);
                    start..(side >> index).min(start + rng.random_range(1..40))
                });
                pyramid.build(Backend::best(), &view, index, [x.clone(), y.clone()]);
                for (x, y) in y.flat_map(|y| x.clone().map(move |x| (x, y))) {
                    assert_eq!(u32::from(pyramid.level(&view, index).row(y)[x]), exact(frame, index, x, y));
                }
            }
        }
    }
}
