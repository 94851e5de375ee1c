//! The colours that tell a head from its surroundings.
//!
//! A look changes as its head turns, and would as readily change into the door that hides it. The colours of skin and
//! hair stay, so they show which of the two is happening.

use std::sync::LazyLock;

use super::look::{AREA, COLOURS, Look, on_head};
use crate::vector::dot;

/// For each sample of a look. They add up to 1 within the head, and to −1 around it.
static SIDES: LazyLock<[f32; AREA]> = LazyLock::new(|| {
    let side = |at: usize| {
        let [x, y] = on_head(at);
        // Below the head hang its neck and long hair, which count as neither.
        f32::from(libm::hypotf(x, y) < 0.95) - f32::from(libm::hypotf(x, y.min(0.0)) > 1.2)
    };
    let sides: [f32; AREA] = std::array::from_fn(side);
    let [around, within] = [-1.0, 1.0].map(|one| sides.iter().filter(|&&side| side == one).count() as f32);
    sides.map(|side| side / if side < 0.0 { around } else { within })
});

#[derive(Debug, Clone, Copy)]
pub(crate) struct Palette {
    /// Each colour's share of the head and of its surroundings.
    shares: [[f32; COLOURS]; 2],
    /// How far each colour speaks for the head, from 0 to 1.
    votes: [f32; COLOURS],
}

impl Palette {
    pub fn of(look: &Look) -> Self {
        let mut palette = Self { shares: [[0.0; _]; _], votes: [0.0; _] };
        palette.learn(look, 1.0);
        palette
    }

    /// Moves a `share` of the way to the colours of `look`.
    pub fn learn(&mut self, look: &Look, share: f32) {
        self.shares.as_flattened_mut().iter_mut().for_each(|old| *old *= 1.0 - share);
        for (&colour, &side) in look.colours.iter().zip(&*SIDES) {
            self.shares[usize::from(side < 0.0)][usize::from(colour)] += share * side.abs();
        }
        let [head, around] = &self.shares;
        self.votes = std::array::from_fn(|colour| head[colour] / (head[colour] + around[colour] + 0.002));
    }

    /// Up to 1 for a patch with the head's colours in its middle and others around, and about 0 for a wall.
    pub fn contrast(&self, look: &Look) -> f32 {
        dot(&look.colours.map(|colour| self.votes[usize::from(colour)]), &*SIDES)
    }
}
