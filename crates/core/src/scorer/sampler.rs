//! Reads patches from a frame: luma from the pyramid level that suits them, and chroma from the frame itself.

use super::cells::Cells;
use super::chroma;
use super::pyramid::Pyramid;
use crate::image_view::ImageView;
use crate::kernels::{Backend, Chroma, DEPTH, Grid, Placement, Tones};
use crate::model::classifier::PatchShape;
use crate::pose::Pose;

/// A patch is read from the level where its samples lie between this and twice this many pixels apart.
const LEAST_STEP: f32 = 0.8;
/// The side of the upright patches that the kernels sample fastest.
pub(super) const TILE_SIDE: usize = 16;

/// Where a patch's samples lie, in the frame's pixels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Footprint {
    centre: [f32; 2],
    /// From one sample to the next on its right.
    step: [f32; 2],
    level: usize,
    /// Steps along the width and the height.
    pub extent: [usize; 2],
    /// Of the faces that are looked for there.
    pub face_size: f32,
}

impl Footprint {
    pub fn of_patch(shape: &PatchShape, pose: &Pose, pyramid: &Pyramid) -> Self {
        let (step, (sin, cos)) = (shape.step(pose), pose.sin_cos());
        let level = (((step / LEAST_STEP) as u32).max(1).ilog2() as usize).min(pyramid.depth());
        Self {
            centre: [pose.cx, pose.cy],
            step: [step * cos, step * sin],
            level,
            extent: [shape.grid.extent(); 2],
            face_size: pose.size,
        }
    }

    /// Of all the patches of `cells` together, which lie `stride` samples apart.
    pub fn of_cells(shape: &PatchShape, stride: usize, cells: &Cells, pyramid: &Pyramid) -> Self {
        let (first, last) = (
            cells.pose(cells.columns.start, cells.rows.start),
            cells.pose(cells.columns.end - 1, cells.rows.end - 1),
        );
        let middle = Pose { cx: first.cx.midpoint(last.cx), cy: first.cy.midpoint(last.cy), ..first };
        let extent =
            [&cells.columns, &cells.rows].map(|range| shape.grid.side() + stride * (range.len() - 1));
        Self { extent, ..Self::of_patch(shape, &middle, pyramid) }
    }

    /// Builds the part of the pyramid that it reads.
    pub fn prepare(&self, backend: Backend, image: &ImageView<'_>, pyramid: &mut Pyramid) {
        if !pyramid.is_whole(self.level) {
            let ((centre, [a, b]), [width, height]) =
                (self.on_level(), self.extent.map(|side| 0.5 * side as f32));
            let reach = [width * a.abs() + height * b.abs(), width * b.abs() + height * a.abs()]
                .map(|reach| reach.min(1e4) + 1.0);
            let region = [0, 1].map(|axis| {
                (centre[axis] - reach[axis]) as u16 as usize
                    ..(centre[axis] + reach[axis] + 2.0) as u16 as usize
            });
            pyramid.build(backend, image, self.level, region);
        }
    }

    /// Its centre and step in its level's pixels.
    fn on_level(&self) -> ([f32; 2], [f32; 2]) {
        let zoom = 1.0 / (1 << self.level) as f32;
        (self.centre.map(|c| (c + 0.5) * zoom - 0.5), self.step.map(|step| step * zoom))
    }
}

/// It reads only footprints that have been prepared.
#[derive(Clone, Copy)]
pub(super) struct Sampler<'a> {
    pub backend: Backend,
    pub image: &'a ImageView<'a>,
    pub pyramid: &'a Pyramid,
}

impl Sampler<'_> {
    pub fn luma(&self, footprint: &Footprint, grid: &Grid, out: &mut [i16]) {
        let (centre, step) = footprint.on_level();
        self.backend.sample(
            self.pyramid.level(self.image, footprint.level),
            Placement::new(centre, step),
            grid,
            out,
        );
    }

    pub fn chroma(&self, footprint: &Footprint, grid: &Grid, out: &mut [Chroma]) {
        chroma::sample(self.image, footprint.centre, footprint.step, grid.ticks(), out);
    }

    /// Encodes an upright footprint of any extent, tile by tile. `tile` is a grid of [`TILE_SIDE`].
    pub fn encode_region(&self, region: &Footprint, tile: &Grid, out: &mut [u8]) {
        const BLOCKS: usize = TILE_SIDE / 2;
        let (mut luma, mut chromas) = ([0; TILE_SIDE * TILE_SIDE], [[0; 2]; BLOCKS * BLOCKS]);
        let mut blocks = [[[0; DEPTH]; BLOCKS]; BLOCKS];
        let columns = region.extent[0] / 2;
        for (band, top) in
            out.as_chunks_mut::<DEPTH>().0.chunks_mut(BLOCKS * columns).zip((0..).step_by(TILE_SIDE))
        {
            for left in (0..region.extent[0]).step_by(TILE_SIDE) {
                let offset = |axis: usize| {
                    [left, top][axis] as f32 + 0.5 * (TILE_SIDE as f32 - region.extent[axis] as f32)
                };
                let centre = [0, 1].map(|axis| region.centre[axis] + region.step[0] * offset(axis));
                let part = Footprint { centre, ..*region };
                self.luma(&part, tile, &mut luma);
                self.chroma(&part, tile, &mut chromas);
                self.backend.encode(Tones::AsTheyAre, TILE_SIDE, &luma, &chromas, blocks.as_flattened_mut());
                for (out, blocks) in band.chunks_mut(columns).zip(&blocks) {
                    match out[left / 2..].first_chunk_mut() {
                        Some(whole) => *whole = *blocks,
                        None => out[left / 2..].copy_from_slice(&blocks[..columns - left / 2]),
                    }
                }
            }
        }
    }
}
