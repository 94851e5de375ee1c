//! Shares the search for newcomers out over frames, and keeps it to where something has changed.

use rand::Rng;

use super::motion::Motion;
use crate::pose::Pose;
use crate::scorer::Cells;
use crate::search::context::SearchContext;
use crate::search::detection::overlaps;
use crate::search::grid::ProposalGrid;

/// A sweep covers the whole frame within this many frames, and within this many seconds. A thorough one takes
/// a single frame.
const SWEEP_FRAMES: u16 = 8;
const SWEEP_SECONDS: f32 = 0.3;
/// A cell is looked at for this many sweeps after it has changed.
const CHANGED_SWEEPS: u16 = 2;
/// Once in about this many frames a sweep looks at every cell, to catch what the others missed.
const FULL_SWEEP_FRAMES: u16 = 48;

#[derive(Debug, Default)]
pub(super) struct Sweep {
    grid: ProposalGrid,
    /// The most that a sweep takes.
    frames: u16,
    /// Sweeps since the scene began, and rectangles of the present one that are done.
    count: usize,
    done: usize,
    /// The share of the present sweep's cells that should be done by now, and the cells that are.
    progress: f32,
    cells_done: usize,
    due: Vec<Cells>,
}

impl Sweep {
    /// Makes all of the frame due at once.
    pub fn restart(&mut self, context: &SearchContext<'_>, rng: &mut impl Rng) {
        self.grid.spread(context, rng);
        self.frames = if context.is_thorough { 1 } else { SWEEP_FRAMES };
        (self.count, self.done, self.cells_done, self.progress) = (0, 0, 0, 1.0);
    }

    pub fn advance(&mut self, context: &SearchContext<'_>, dt: f32, rng: &mut impl Rng) {
        if self.progress >= 1.0 {
            self.grid.spread(context, rng);
            (self.count, self.done, self.cells_done, self.progress) = (self.count + 1, 0, 0, 0.0);
        }
        self.progress += (dt / SWEEP_SECONDS).max(1.0 / f32::from(self.frames));
    }

    /// The cells to look at in this frame. A change does not count where it `is_explained`.
    pub fn take_due(&mut self, motion: &Motion, is_explained: impl Fn(&Pose) -> bool) -> &[Cells] {
        let is_full = self.count.is_multiple_of(usize::from(FULL_SWEEP_FRAMES / self.frames));
        let (wanted, changed_frames) =
            (self.progress * self.grid.cell_count() as f32, CHANGED_SWEEPS * self.frames);
        self.due.clear();
        self.due.reserve(self.grid.rectangles.len());
        while let Some(cells) =
            self.grid.rectangles.get(self.done).filter(|_| (self.cells_done as f32) < wanted)
        {
            self.due.extend(
                cells.around(|cell| {
                    is_full || (motion.has_changed(cell, changed_frames) && !is_explained(cell))
                }),
            );
            (self.done, self.cells_done) = (self.done + 1, self.cells_done + cells.len());
        }
        &self.due
    }
}

/// Whether `cell` is on a part of the face itself, such as an eye.
pub(super) fn is_within_face(face: &Pose, cell: &Pose) -> bool {
    cell.size < 0.6 * face.size && face.distance(cell) < 0.6 * face.size
}

/// Whether `cell` is on the person whose face is at `face`, and so changes whenever they move. Beyond the face
/// itself that holds only for much smaller cells, since a companion may lean in close.
pub(super) fn is_on_body(face: &Pose, cell: &Pose) -> bool {
    let is_in_outline = || {
        let [right, down] = face.to_face([cell.cx, cell.cy]);
        (-1.0..2.5).contains(&down) && right.abs() < if down < 0.5 { 0.8 } else { 1.5 }
    };
    overlaps(face, cell)
        || (cell.size < 0.6 * face.size && face.distance(cell) < 3.0 * face.size && is_in_outline())
}
