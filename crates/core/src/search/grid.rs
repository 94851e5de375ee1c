//! Where the proposal network looks: a square grid of upright poses for each layer of size.

use rand::Rng;

use super::context::SearchContext;
use crate::pose::Pose;
use crate::scorer::Cells;

/// Cells along the side of a rectangle that is scored at once. More would not stay in the cache.
const MAX_SIDE: usize = 28;

/// Its layers are each shifted at random, and cut into rectangles from the smallest faces up.
#[derive(Debug, Default)]
pub(crate) struct ProposalGrid {
    pub rectangles: Vec<Cells>,
}

impl ProposalGrid {
    /// More effort adds layers between the usual ones. Much less makes them all coarser.
    pub fn spread(&mut self, context: &SearchContext<'_>, rng: &mut impl Rng) {
        let SearchContext { space, tuning, effort, model, .. } = *context;
        let ratio = libm::powf(tuning.layer_ratio, 1.0 / effort.max(0.95));
        let boost = if effort < 1.0 {
            libm::powf(0.6 / effort, 0.4).max(1.0)
        } else {
            libm::powf(effort, -0.11).max(0.75)
        };
        let mut size = space.size[0] * tuning.first_layer * boost;
        self.rectangles.clear();
        loop {
            let pitch = size * model.proposal.pitch();
            let [(cx, columns), (cy, rows)] = [space.x, space.y].map(|[low, high]| {
                let count = ((high - low + 1.0) / pitch).round().max(1.0);
                (
                    0.5 * (low + high) + pitch * (0.5 - 0.5 * count + rng.random_range(-0.2..0.2)),
                    count as usize,
                )
            });
            let origin = Pose { cx, cy, size, roll: 0.0 };
            for rows in even_parts(rows) {
                self.rectangles.extend(even_parts(columns).map(|columns| Cells {
                    origin,
                    pitch,
                    columns,
                    rows: rows.clone(),
                }));
            }
            if size * ratio.sqrt() >= space.size[1] {
                break;
            }
            size *= ratio;
        }
    }

    pub fn cell_count(&self) -> usize {
        self.rectangles.iter().map(Cells::len).sum()
    }
}

/// The cells that see a face of about the size of `pose`, up to `radius` sizes from it.
pub(crate) fn cells_near(context: &SearchContext<'_>, pose: &Pose, radius: f32) -> Cells {
    let share = context.model.proposal.pitch();
    let (each_way, pitch) = ((radius / share).round().min(MAX_SIDE as f32 / 2.0), share * pose.size);
    let origin =
        Pose { cx: pose.cx - each_way * pitch, cy: pose.cy - each_way * pitch, size: pose.size, roll: 0.0 };
    let side = 2 * each_way as usize + 1;
    Cells { origin, pitch, columns: 0..side, rows: 0..side }
}

fn even_parts(count: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let parts = count.div_ceil(MAX_SIDE);
    (0..parts).map(move |part| count * part / parts..count * (part + 1) / parts)
}
