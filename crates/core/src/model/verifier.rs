//! The cascade's last network, which gives a face's score, exact pose, landmarks and direction.

use super::classifier::{PatchClassifier, PatchShape, Patches, Scratch};
use super::stage::{Stage, geometry};
use crate::kernels::Backend;
use crate::observation::Observation;

/// Where its outputs start, after the logit and the hint.
const LANDMARKS: usize = 6;
const DIRECTION: usize = 16;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Verifier<'a> {
    pub stage: &'a Stage,
    /// Whether it is shown the mirror image. Its outputs are mirrored back.
    pub mirrored: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Verification {
    /// Its score is the log odds of a face.
    pub observation: Observation,
    /// In the frame of the pose that was looked at.
    pub landmarks: [[f32; 2]; 5],
    /// Yaw and pitch in degrees, if the network gives them.
    pub direction: Option<[f32; 2]>,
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
        mut patches: Patches<'_>,
        scratch: &mut Scratch,
        outputs: &mut [Verification],
    ) {
        if self.mirrored {
            patches.mirror(self.shape().grid.side());
        }
        for (raw, output) in self.stage.run(backend, &patches, scratch).zip(outputs) {
            let pair = |first: usize| [raw[first], raw[first + 1]].map(geometry);
            output.observation = self.stage.observation(raw);
            output.landmarks = std::array::from_fn(|point| pair(LANDMARKS + 2 * point));
            output.direction = (raw.len() > DIRECTION)
                .then(|| pair(DIRECTION).map(|angle| angle.to_degrees().clamp(-90.0, 90.0)));
            if self.mirrored {
                output.mirror();
            }
        }
    }
}

impl Verification {
    fn mirror(&mut self) {
        let hint = &mut self.observation.hint;
        (hint.shift[0], hint.turn[1]) = (-hint.shift[0], -hint.turn[1]);
        self.landmarks = [1, 0, 2, 4, 3].map(|point| [-self.landmarks[point][0], self.landmarks[point][1]]);
        self.direction = self.direction.map(|[yaw, pitch]| [-yaw, pitch]);
    }
}
