//! The identity network, and the patch that it looks at.

use super::embedding::Embedding;
use crate::error::Error;
use crate::kernels::{Backend, Tones};
use crate::model::classifier::{PatchClassifier, PatchShape, Patches, Scratch};
use crate::network::file::{ModelFile, unusable};
use crate::network::{Network, to_real};
use crate::pose::Pose;

const NAME: &str = "identity";

/// Gives a vector whose direction says who a face is, and whose length says how sure that is.
#[derive(Debug)]
pub(super) struct IdentityNetwork {
    network: Network<u8>,
    shape: PatchShape,
    /// How far above a face's middle the patch's lies, in face sizes.
    rise: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Vector(pub [f32; Embedding::LEN]);

impl Default for Vector {
    fn default() -> Self {
        Self([0.0; Embedding::LEN])
    }
}

impl IdentityNetwork {
    pub fn load(file: &ModelFile<'_>) -> Result<Self, Error> {
        let network = Network::load(file, NAME)?;
        let shape =
            PatchShape::of_input(network.input_shape(), true, file.number("identity.span", 0.5..=3.0)?);
        let shape = shape.filter(|_| network.output_len() == Embedding::LEN).ok_or_else(|| unusable(NAME))?;
        Ok(Self { network, shape, rise: file.number_or("identity.rise", -1.0..=1.0, 0.0)? })
    }

    /// Where it looks for the face at `pose`.
    pub fn view_of(&self, pose: Pose) -> Pose {
        let [cx, cy] = pose.to_picture([0.0, -self.rise]);
        Pose { cx, cy, ..pose }
    }
}

impl PatchClassifier for IdentityNetwork {
    type Output = Vector;

    fn shape(&self) -> &PatchShape {
        &self.shape
    }

    fn cost(&self) -> usize {
        2 * self.network.nanos()
    }

    /// The mean for each patch and its mirror image, whose errors are partly their own.
    fn classify(
        &self,
        backend: Backend,
        patches: Patches<'_>,
        scratch: &mut Scratch,
        outputs: &mut [Vector],
    ) {
        let (side, mut patches) = (self.shape.grid.side(), patches);
        let raw = self.network.run_on([side / 2; 2], 2 * outputs.len(), &mut scratch.bytes, |inputs| {
            for half in inputs.chunks_mut(inputs.len() / 2) {
                patches.encode(backend, Tones::Standardised, side, half);
                patches.mirror(side);
            }
        });
        let (plain, mirrored) = raw.as_chunks::<{ Embedding::LEN }>().0.split_at(outputs.len());
        for ((output, plain), mirrored) in outputs.iter_mut().zip(plain).zip(mirrored) {
            output.0 = std::array::from_fn(|i| to_real(plain[i]).midpoint(to_real(mirrored[i])));
        }
    }
}
