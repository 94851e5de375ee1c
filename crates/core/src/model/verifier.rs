//! The cascade's last network, which gives a face's score, exact pose and landmarks.

use super::classifier::{PatchClassifier, PatchShape, Scratch};
use super::stage::{Stage, geometry};
use super::thumbnail::Thumbnail;
use crate::kernels::Backend;
use crate::observation::Observation;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Verifier<'a> {
    pub stage: &'a Stage,
    /// Whether it is shown the mirror image, for a second score whose errors are partly its own.
    pub mirrored: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Verification {
    /// Its score is the log odds of a face.
    pub observation: Observation,
    /// In the frame of the pose that was looked at.
    pub landmarks: [[f32; 2]; 5],
    pub thumbnail: Thumbnail,
}

impl PatchClassifier for Verifier<'_> {
    type Output = Verification;

    fn shape(&self) -> &PatchShape {
        self.stage.shape()
    }

    fn cost(&self) -> usize {
        self.stage.cost()
    }

    fn classify(
        &self,
        backend: Backend,
        patches: &mut [i16],
        scratch: &mut Scratch,
        outputs: &mut [Verification],
    ) {
        let grid = &self.shape().grid;
        if self.mirrored {
            patches.chunks_mut(grid.side()).for_each(<[i16]>::reverse);
        }
        let raws = self.stage.run(backend, patches, scratch);
        for ((raw, patch), output) in raws.zip(patches.chunks(grid.padded_len())).zip(outputs) {
            *output = Verification {
                observation: self.stage.observation(raw),
                landmarks: std::array::from_fn(|i| [6, 7].map(|first| geometry(raw[first + 2 * i]))),
                thumbnail: Thumbnail::of(patch, grid.side()),
            };
        }
    }
}
