//! The one interface that every classifier sits behind.

use super::network::Activations;
use crate::Pose;
use crate::kernels::{Backend, Grid};

/// The patch that a classifier looks at, relative to a face's square.
#[derive(Debug, Clone)]
pub(crate) struct Window {
    pub grid: Grid,
    /// The patch's side, in face sizes.
    pub span: f32,
    /// How far the patch's centre lies below the face's, in face sizes.
    pub drop: f32,
}

impl Window {
    /// Picture pixels from one sample to the next.
    pub fn step(&self, pose: &Pose) -> f32 {
        pose.size * self.span / self.grid.side() as f32
    }
}

/// Scores patches in batches. A verdict depends on its own patch alone, so batches may be split freely.
pub(crate) trait Classifier: Sync {
    type Verdict: Copy + Default + Send;

    fn window(&self) -> &Window;

    /// About how long one patch takes, in nanoseconds. It sets the batch size and when threads pay.
    fn cost(&self) -> usize;

    /// `patches` holds [`Grid::padded_len`] samples for each verdict, and may be overwritten.
    fn classify(
        &self,
        backend: Backend,
        patches: &mut [i16],
        scratch: &mut Activations,
        verdicts: &mut [Self::Verdict],
    );
}
