//! One network of the cascade, with the patch that it looks at.

use super::classifier::{PatchClassifier, PatchShape, Patches, Scratch};
use super::gate::Gated;
use crate::error::Error;
use crate::kernels::{Backend, Contrast, Grid, Tones, Value};
use crate::network::file::{ModelFile, unusable};
use crate::network::{Network, to_real};
use crate::observation::{Hint, Observation};

/// Face sizes between the cells of a proposal network that must look at each on its own.
const USUAL_PITCH: f32 = 0.5;
/// All but the logit come out this many times too large, to use the integer range.
const GEOMETRY_GAIN: f32 = 4.0;
/// The longest shift, in face sizes, and the largest change of log size that a hint may ask for.
const MAX_HINT: f32 = 0.6;

/// Says how like a face a patch is, and which way the face lies.
#[derive(Debug)]
pub(crate) struct Stage {
    network: Encoded,
    gated: Option<Gated>,
    /// Values that a patch gives.
    output_len: usize,
    /// About how long one patch takes, in nanoseconds.
    cost: usize,
    shape: PatchShape,
    /// Turn the raw logit into log odds (verifier), or into a margin over the stage's threshold (the others).
    gain: f32,
    offset: f32,
}

/// A network, by the input that it takes.
#[derive(Debug)]
enum Encoded {
    /// Standardised luma, in 16 bits or in 8.
    GreyWords(Network<i16>),
    GreyBytes(Network<u8>),
    /// Blocks of tones and chromaticity.
    Colour(Network<u8>, Tones),
}

impl Stage {
    pub fn load(backend: Backend, file: &ModelFile<'_>, name: &str) -> Result<Self, Error> {
        let encoding = format!("{name}.encoding");
        match file.text(&encoding).unwrap_or("grey") {
            "grey" if file.holds::<i8>(&format!("{name}.0.weight")) => {
                Self::new(backend, file, name, Encoded::GreyBytes)
            }
            "grey" => Self::new(backend, file, name, Encoded::GreyWords),
            "colour" => Self::new(backend, file, name, |network| Encoded::Colour(network, Tones::AsTheyAre)),
            "standardised-colour" => {
                Self::new(backend, file, name, |network| Encoded::Colour(network, Tones::Standardised))
            }
            _ => Err(unusable(&encoding)),
        }
    }

    fn new<V: Value>(
        backend: Backend,
        file: &ModelFile<'_>,
        name: &str,
        encoded: fn(Network<V>) -> Encoded,
    ) -> Result<Self, Error> {
        let network = Network::load_for(backend, file, name)?;
        let (input_shape, output_len) = (network.input_shape(), network.output_len());
        let (nanos, has_one_output) = (network.nanos(), network.output_extent() == [1, 1]);
        let network = encoded(network);
        let has_colour = matches!(network, Encoded::Colour(..));
        let number = |key: &str, range| file.number(&format!("{name}.{key}"), range);
        let shape = PatchShape::of_input(input_shape, has_colour, number("span", 0.5..=3.0)?);
        let mut shape = shape.filter(|_| has_one_output).ok_or_else(|| unusable(name))?;
        let ticks = format!("{name}.ticks");
        if file.holds::<i32>(&ticks) {
            let grid =
                Grid::with_ticks(&file.tensor(&ticks)?.1).filter(|grid| grid.side() == shape.grid.side());
            shape.grid = grid.ok_or_else(|| unusable(&ticks))?;
        }
        let gated = match &network {
            Encoded::Colour(whole, Tones::AsTheyAre) => Gated::load(backend, file, name, whole)?,
            _ => None,
        };
        Ok(Self {
            network,
            gated,
            output_len,
            cost: nanos + shape.grid.side().pow(2) / 2,
            shape,
            gain: number("gain", 0.01..=100.0)?,
            offset: number("offset", -100.0..=100.0)?,
        })
    }

    /// The samples between its outputs, if neighbouring patches can share their work.
    pub fn stride(&self) -> Option<usize> {
        let (Encoded::Colour(network, Tones::AsTheyAre), grid) = (&self.network, &self.shape.grid) else {
            return None;
        };
        let stride = network.stride()?.checked_mul(2)?;
        (grid.is_even() && (grid.side() / 8..=grid.side()).contains(&stride)).then_some(stride)
    }

    /// For a stage with a [`Self::stride`]: the cells in `extent` blocks, which `fill` encodes.
    pub fn scan(
        &self,
        extent: [usize; 2],
        fill: impl FnOnce(&mut [u8]),
        least_score: f32,
        scratch: &mut Scratch,
        cells: &mut [Observation],
    ) {
        cells.fill(Observation { score: f32::NEG_INFINITY, ..Observation::default() });
        let mut observe = |cell: usize, outputs: &[i16]| cells[cell] = self.observation(outputs);
        match (&self.gated, &self.network) {
            (Some(gated), _) => gated.scan(extent, fill, least_score, scratch, observe),
            (None, Encoded::Colour(network, _)) => {
                let outputs = network.run_on(extent, 1, &mut scratch.bytes, fill);
                outputs
                    .chunks(self.output_len)
                    .enumerate()
                    .for_each(|(cell, outputs)| observe(cell, outputs));
            }
            _ => unreachable!("only a colour network has a stride"),
        }
    }

    /// Face sizes between the cells that it is to look at.
    pub fn pitch(&self) -> f32 {
        let PatchShape { grid, span, .. } = &self.shape;
        self.stride().map_or(USUAL_PITCH, |stride| span * stride as f32 / grid.side() as f32)
    }

    /// Each patch's raw outputs: 16 or more.
    pub fn run<'a>(
        &self,
        backend: Backend,
        patches: &Patches<'_>,
        Scratch { bytes, words, .. }: &'a mut Scratch,
    ) -> std::slice::Chunks<'a, i16> {
        let (side, len) = (self.shape.grid.side(), self.shape.grid.padded_len());
        let batch = patches.luma.len() / len;
        let outputs = match &self.network {
            Encoded::GreyWords(network) => network
                .run_on([side; 2], batch, words, |inputs| patches.encode_grey(len, inputs, Contrast::apply)),
            Encoded::GreyBytes(network) => network.run_on([side; 2], batch, bytes, |inputs| {
                patches.encode_grey(len, inputs, Contrast::to_byte)
            }),
            Encoded::Colour(network, tones) => network
                .run_on([side / 2; 2], batch, bytes, |inputs| patches.encode(backend, *tones, side, inputs)),
        };
        outputs.chunks(self.output_len)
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
        patches: Patches<'_>,
        scratch: &mut Scratch,
        outputs: &mut [Observation],
    ) {
        for (raw, output) in self.run(backend, &patches, scratch).zip(outputs) {
            *output = self.observation(raw);
        }
    }
}
