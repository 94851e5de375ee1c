//! Shares the search for newcomers out over frames, and keeps it to where something has changed.

use rand::Rng;

use super::motion::Motion;
use crate::pose::Pose;
use crate::scorer::Cells;
use crate::search::context::SearchContext;
use crate::search::detection::overlaps;
use crate::search::grid::ProposalGrid;

/// A pass covers the whole frame within this many frames, and within this many seconds. A thorough one takes
/// a single frame.
const PASS_FRAMES: u16 = 8;
const PASS_SECONDS: f32 = 0.3;
/// Faces under this share of the shorter side are most of the work, and get a pass this many times as slow.
const SMALL: f32 = 0.1;
const SMALL_SLOWNESS: u16 = 4;
/// A cell is looked at for this many passes after it has changed.
const CHANGED_PASSES: u16 = 2;
/// Once in about this many frames a pass looks at every cell, to catch what the others missed.
const FULL_PASS_FRAMES: u16 = 48;

#[derive(Debug, Default)]
pub(super) struct Sweep {
    /// For large faces, and for small ones.
    passes: [Pass; 2],
    due: Vec<Cells>,
}

#[derive(Debug, Default)]
struct Pass {
    grid: ProposalGrid,
    is_small: bool,
    /// The most that it takes.
    frames: u16,
    /// Passes since the shot began, how many there are for each full one, and the rectangles of this one that are done.
    count: usize,
    full_every: usize,
    done: usize,
    /// The share of its cells that should be done by now, and the cells that are.
    progress: f32,
    cells_done: usize,
}

impl Sweep {
    /// Makes all of the frame due at once.
    pub fn restart(&mut self, context: &SearchContext<'_>, rng: &mut impl Rng) {
        for (pass, slowness) in self.passes.iter_mut().zip([1, SMALL_SLOWNESS]) {
            pass.is_small = slowness > 1;
            pass.frames = if context.is_thorough { 1 } else { slowness * PASS_FRAMES };
            pass.full_every = (FULL_PASS_FRAMES / pass.frames.min(PASS_FRAMES)).into();
            pass.begin(context, 0, 1.0, rng);
        }
    }

    pub fn advance(&mut self, context: &SearchContext<'_>, dt: f32, rng: &mut impl Rng) {
        for pass in &mut self.passes {
            let step = (dt * f32::from(PASS_FRAMES) / PASS_SECONDS).max(1.0) / f32::from(pass.frames);
            if pass.progress >= 1.0 {
                // Passes of one length would keep meeting the same phase of a flickering light.
                pass.begin(context, pass.count + 1, if rng.random() { step } else { 0.0 }, rng);
            }
            pass.progress += step;
        }
    }

    /// The cells to look at in this frame. A change does not count where it `is_explained`.
    pub fn take_due(&mut self, motion: &Motion, is_explained: impl Fn(&Pose) -> bool) -> &[Cells] {
        self.due.clear();
        self.due.reserve(self.passes.iter().map(|pass| pass.grid.rectangles.len()).sum());
        for pass in &mut self.passes {
            let (is_full, wanted) =
                (pass.count.is_multiple_of(pass.full_every), pass.progress * pass.grid.cell_count() as f32);
            let is_due = |cell: &Pose| {
                is_full
                    || (motion.has_changed(cell, 0.2, CHANGED_PASSES * pass.frames) && !is_explained(cell))
            };
            while let Some(cells) =
                pass.grid.rectangles.get(pass.done).filter(|_| (pass.cells_done as f32) < wanted)
            {
                self.due.extend(cells.around(is_due));
                (pass.done, pass.cells_done) = (pass.done + 1, pass.cells_done + cells.len());
            }
        }
        &self.due
    }
}

impl Pass {
    fn begin(&mut self, context: &SearchContext<'_>, count: usize, progress: f32, rng: &mut impl Rng) {
        let small = SMALL * context.space.x[1].min(context.space.y[1]);
        self.grid.spread(context, rng);
        self.grid.rectangles.retain(|cells| (cells.origin.size < small) == self.is_small);
        (self.count, self.done, self.cells_done, self.progress) = (count, 0, 0, progress);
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
