//! One network of the cascade, with the patch that it looks at.

use super::classifier::{PatchClassifier, PatchShape, Scratch};
use crate::error::Error;
use crate::kernels::{Backend, Grid};
use crate::network::file::{ModelFile, unusable};
use crate::network::{Network, to_real};
use crate::observation::{Hint, Observation};

/// A logit and five numbers of hint; a verifier adds five landmarks.
const LEAST_OUTPUTS: usize = 16;
/// All but the logit come out this many times too large, to use the integer range.
const GEOMETRY_GAIN: f32 = 4.0;
/// The longest shift, in face sizes, and the largest change of log size that a hint may ask for.
const MAX_HINT: f32 = 0.6;

/// Says how like a face a patch is, and which way the face lies.
#[derive(Debug)]
pub(crate) struct Stage {
    weights: Weights,
    /// About how long one patch takes, in nanoseconds.
    cost: usize,
    shape: PatchShape,
    /// Turn the raw logit into log odds (verifier), or into a margin over the stage's threshold (the others).
    gain: f32,
    offset: f32,
}

#[derive(Debug)]
enum Weights {
    Words(Network<i16>),
    Bytes(Network<u8>),
}

impl Stage {
    pub fn load(backend: Backend, file: &ModelFile<'_>, name: &str) -> Result<Self, Error> {
        // The divisors are about how many multiply-adds such layers do in a nanosecond.
        let ([side, width, depth], outputs, nanos, weights) = if file.holds::<i8>(&format!("{name}.0.weight"))
        {
            let network = Network::load_for(backend, file, name)?;
            (
                network.input_shape(),
                network.output_len(),
                network.multiply_adds() / 160,
                Weights::Bytes(network),
            )
        } else {
            let network = Network::load_for(backend, file, name)?;
            (
                network.input_shape(),
                network.output_len(),
                network.multiply_adds() / 80,
                Weights::Words(network),
            )
        };
        let is_square =
            side == width && depth == 1 && side.is_multiple_of(4) && (8..=Grid::MAX_SIDE).contains(&side);
        if !is_square || outputs != LEAST_OUTPUTS {
            return Err(unusable(name));
        }
        let number = |key: &str, range| file.number(&format!("{name}.{key}"), range);
        Ok(Self {
            weights,
            cost: nanos + side * side / 2,
            shape: PatchShape { grid: Grid::new(side), span: number("span", 0.5..=3.0)? },
            gain: number("gain", 0.01..=100.0)?,
            offset: number("offset", -100.0..=100.0)?,
        })
    }

    /// Each patch's raw outputs.
    pub fn run<'a>(
        &self,
        backend: Backend,
        patches: &[i16],
        scratch: &'a mut Scratch,
    ) -> impl Iterator<Item = &'a [i16]> {
        let (extent, len) = ([self.shape.grid.side(); 2], self.shape.grid.padded_len());
        let outputs = match &self.weights {
            Weights::Bytes(network) => {
                network.run_on(extent, patches.len() / len, &mut scratch.bytes, |inputs| {
                    for (patch, input) in patches.chunks(len).zip(inputs.chunks_mut(len)) {
                        backend.normalise_to_bytes(patch, input);
                    }
                })
            }
            Weights::Words(network) => {
                network.run_on(extent, patches.len() / len, &mut scratch.words, |inputs| {
                    inputs.copy_from_slice(patches);
                    inputs.chunks_mut(len).for_each(|input| backend.normalise(input));
                })
            }
        };
        outputs.chunks(LEAST_OUTPUTS)
    }

    pub fn observation(&self, outputs: &[i16]) -> Observation {
        let [right, down, log_scale, cos, sin] = std::array::from_fn(|i| geometry(outputs[1 + i]));
        let [right, down, log_scale] = [right, down, log_scale].map(|step| step.clamp(-MAX_HINT, MAX_HINT));
        let hint = Hint { shift: [right, down], log_scale, turn: [cos, sin] };
        Observation { score: self.gain * to_real(outputs[0]) + self.offset, hint }
    }
}

pub(super) fn geometry(output: i16) -> f32 {
    to_real(output) / GEOMETRY_GAIN
}

impl PatchClassifier for Stage {
    type Output = Observation;

    fn shape(&self) -> &PatchShape {
        &self.shape
    }

    fn cost(&self) -> usize {
        self.cost
    }

    fn classify(
        &self,
        backend: Backend,
        patches: &mut [i16],
        scratch: &mut Scratch,
        outputs: &mut [Observation],
    ) {
        for (raw, output) in self.run(backend, patches, scratch).zip(outputs) {
            *output = self.observation(raw);
        }
    }
}
