//! The default model: three scouts of rising cost that point towards faces, and a judge that has the last word.

use super::classifier::{Classifier, Window};
use super::file::{ModelFile, unusable};
use super::network::{Activations, Network, Stored, to_real};
use crate::Error;
use crate::kernels::{Backend, ByteLayer, Grid, Layer};
use crate::search::swarm::{Hint, Sighting};

pub(crate) const KIND: &str = "guided";

/// A logit, five numbers of hint, and five landmarks.
const OUTPUTS: usize = 16;
/// Hints and landmarks come out this many times too large, to use the integer range.
const GEOMETRY_GAIN: f32 = 4.0;

#[derive(Debug)]
pub(crate) struct Guided {
    /// The cheapest network, for seeds. It is trained on upright patches of faces at any roll.
    pub glance: Scout,
    pub scout: Scout,
    /// A small convolutional network, which spares the judge most of what fools the scout.
    pub sieve: Scout,
    pub judge: Judge,
    pub threshold: f32,
}

impl Guided {
    pub fn load(file: &ModelFile<'_>) -> Result<Self, Error> {
        Ok(Self {
            glance: Scout(Reader::load(file, "glance")?),
            scout: Scout(Reader::load(file, "scout")?),
            sieve: Scout(Reader::load(file, "sieve")?),
            judge: Judge(Reader::load(file, "judge")?),
            threshold: file.number("threshold", 0.0..=1.0)?,
        })
    }
}

#[derive(Debug)]
enum Weights {
    Words(Network<Layer>),
    Bytes(Network<ByteLayer>),
}

/// A network with the window that it looks through.
#[derive(Debug)]
struct Reader {
    weights: Weights,
    /// About how long one patch takes, in nanoseconds.
    cost: usize,
    window: Window,
    /// Turn the raw logit into log odds (judge), or into a margin over the bar for flying on (scouts).
    gain: f32,
    offset: f32,
}

impl Reader {
    fn load(file: &ModelFile<'_>, name: &str) -> Result<Self, Error> {
        if file.holds::<i8>(&format!("{name}.0.weight")) {
            Self::new(file, name, Weights::Bytes, 160)
        } else {
            Self::new(file, name, Weights::Words, 80)
        }
    }

    /// `speed` is about how many multiply-adds such layers do in a nanosecond.
    fn new<L: Stored>(
        file: &ModelFile<'_>,
        name: &str,
        wrap: fn(Network<L>) -> Weights,
        speed: usize,
    ) -> Result<Self, Error> {
        let network = Network::load(file, name)?;
        let [side, width, depth] = network.input_shape();
        let square =
            side == width && depth == 1 && side.is_multiple_of(4) && (8..=Grid::MAX_SIDE).contains(&side);
        if !square || network.output_len() != OUTPUTS {
            return Err(unusable(name));
        }
        let number = |key: &str, range| file.number(&format!("{name}.{key}"), range);
        Ok(Self {
            cost: network.multiply_adds() / speed + side * side / 2,
            weights: wrap(network),
            window: Window { grid: Grid::new(side), span: number("span", 0.5..=3.0)?, drop: 0.0 },
            gain: number("gain", 0.01..=100.0)?,
            offset: number("offset", -100.0..=100.0)?,
        })
    }

    /// Normalises `patches`, perhaps in place, and runs the network on them.
    fn read<'a>(
        &self,
        backend: Backend,
        patches: &mut [i16],
        scratch: &'a mut Activations,
    ) -> &'a [[i16; OUTPUTS]] {
        let outputs = match &self.weights {
            Weights::Bytes(network) => network.run(backend, patches, scratch),
            Weights::Words(network) => {
                patches.chunks_mut(self.window.grid.padded_len()).for_each(|patch| backend.normalise(patch));
                network.run(backend, patches, scratch)
            }
        };
        outputs.as_chunks().0
    }

    fn sighting(&self, outputs: &[i16; OUTPUTS]) -> Sighting {
        let [right, down, log_scale, cos, sin] = std::array::from_fn(|i| geometry(outputs[1 + i]));
        let [right, down, log_scale] = [right, down, log_scale].map(|step| step.clamp(-0.6, 0.6));
        let hint = Hint { shift: [right, down], log_scale, turn: [cos, sin] };
        Sighting { score: self.gain * to_real(outputs[0]) + self.offset, hint }
    }
}

fn geometry(output: i16) -> f32 {
    to_real(output) / GEOMETRY_GAIN
}

/// Says how near a face is, and which way. A score below 0 is not worth following.
#[derive(Debug)]
pub(crate) struct Scout(Reader);

impl Classifier for Scout {
    type Verdict = Sighting;

    fn window(&self) -> &Window {
        &self.0.window
    }

    fn cost(&self) -> usize {
        self.0.cost
    }

    fn classify(
        &self,
        backend: Backend,
        patches: &mut [i16],
        scratch: &mut Activations,
        verdicts: &mut [Sighting],
    ) {
        for (outputs, verdict) in self.0.read(backend, patches, scratch).iter().zip(verdicts) {
            *verdict = self.0.sighting(outputs);
        }
    }
}

/// Gives the log odds of a face, its exact pose and its landmarks.
#[derive(Debug)]
pub(crate) struct Judge(Reader);

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Ruling {
    pub sighting: Sighting,
    /// In the frame of the pose that was looked at.
    pub landmarks: [[f32; 2]; 5],
    pub look: Look,
}

impl Classifier for Judge {
    type Verdict = Ruling;

    fn window(&self) -> &Window {
        &self.0.window
    }

    fn cost(&self) -> usize {
        self.0.cost
    }

    fn classify(
        &self,
        backend: Backend,
        patches: &mut [i16],
        scratch: &mut Activations,
        verdicts: &mut [Ruling],
    ) {
        let outputs = self.0.read(backend, patches, scratch);
        let grid = &self.0.window.grid;
        for ((outputs, patch), verdict) in outputs.iter().zip(patches.chunks(grid.padded_len())).zip(verdicts)
        {
            let landmarks = std::array::from_fn(|i| [6, 7].map(|first| geometry(outputs[first + 2 * i])));
            *verdict =
                Ruling { sighting: self.0.sighting(outputs), landmarks, look: Look::of(patch, grid.side()) };
        }
    }
}

/// The judge's log odds for the mirror image: a second opinion whose errors are partly its own.
pub(crate) struct InMirror<'a>(pub &'a Judge);

impl Classifier for InMirror<'_> {
    type Verdict = f32;

    fn window(&self) -> &Window {
        self.0.window()
    }

    fn cost(&self) -> usize {
        self.0.cost()
    }

    fn classify(
        &self,
        backend: Backend,
        patches: &mut [i16],
        scratch: &mut Activations,
        verdicts: &mut [f32],
    ) {
        let Judge(reader) = self.0;
        patches.chunks_mut(reader.window.grid.side()).for_each(<[i16]>::reverse);
        for (outputs, verdict) in reader.read(backend, patches, scratch).iter().zip(verdicts) {
            *verdict = reader.sighting(outputs).score;
        }
    }
}

/// A thumbnail of a head: enough to tell apart two that cross, and no more.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Look([[f32; 8]; 8]);

impl Look {
    fn of(patch: &[i16], side: usize) -> Self {
        let cell = (side / 10).max(1);
        let margin = (side - 8 * cell) / 2;
        let mut cells = [[0.0; 8]; 8];
        for (cells, band) in cells.iter_mut().zip(patch[margin * side..].chunks(cell * side)) {
            let mut columns = [0; Grid::MAX_SIDE];
            for row in band.chunks(side) {
                columns.iter_mut().zip(row).for_each(|(sum, &sample)| *sum += i32::from(sample));
            }
            for (sum, columns) in cells.iter_mut().zip(columns[margin..].chunks(cell)) {
                *sum = columns.iter().sum::<i32>() as f32;
            }
        }
        let mean = cells.as_flattened().iter().sum::<f32>() / 64.0;
        let length = cells.as_flattened().iter().map(|sum| (sum - mean).powi(2)).sum::<f32>().sqrt().max(1.0);
        Self(cells.map(|row| row.map(|sum| (sum - mean) / length)))
    }

    /// Correlation: 1 for the same look.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.0.as_flattened().iter().zip(other.0.as_flattened()).map(|(a, b)| a * b).sum()
    }

    pub fn move_towards(&mut self, other: &Self, share: f32) {
        for (own, other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *own += share * (other - *own);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::Model;
    use crate::kernels::SAMPLE_BITS;

    const MODEL: &[u8] = faceswarm_models::DEFAULT;

    #[test]
    fn every_back_end_gives_pytorchs_outputs() {
        let reference: HashMap<String, Vec<[i16; OUTPUTS]>> =
            serde_json::from_str(include_str!("../../../../models/default.reference.json")).unwrap();
        assert_eq!(reference.len(), 4);
        for ((name, rows), backend) in
            reference.iter().flat_map(|net| Backend::all().into_iter().map(move |backend| (net, backend)))
        {
            let reader = Reader::load(&ModelFile::parse(MODEL).unwrap(), name).unwrap();
            let side = reader.window.grid.side();
            let ripple = |k: usize| {
                (0..side * side)
                    .map(move |i| (i % side, i / side))
                    .map(move |(x, y)| (k * x * x + 7 * x * y + 5 * k * y) / 4 % (40 * k))
            };
            let mut patches: Vec<i16> =
                (1..=rows.len()).flat_map(ripple).map(|grey| (grey as i16) << SAMPLE_BITS).collect();
            let outputs = reader.read(backend, &mut patches, &mut Activations::default()).to_vec();
            assert_eq!(&outputs, rows, "{name} on {backend}");
        }
    }

    #[test]
    fn a_damaged_model_is_refused_or_runs_but_never_panics() {
        use rand::{Rng, SeedableRng};
        let mut rng = rand_pcg::Pcg32::seed_from_u64(5);
        let pixels: Vec<u8> = (0..48 * 48).map(|_| rng.random()).collect();
        let header = 8 + u64::from_le_bytes(MODEL[..8].try_into().unwrap()) as usize;
        let mut refused = 0;
        for _ in 0..300 {
            let mut bytes = MODEL.to_vec();
            // The header, and the biases, shifts, shapes and strides that follow it.
            bytes[rng.random_range(0..header + 11_000)] =
                [rng.random(), rng.random_range(b'0'..=b'9')][rng.random_range(0..2)];
            let Ok(model) = Model::from_bytes(&bytes) else {
                refused += 1;
                continue;
            };
            let mut detector = crate::Detector::new(&model, &crate::Settings::default()).unwrap();
            detector.detect(crate::GrayView::new(&pixels, 48, 48, 48).unwrap());
        }
        assert!(refused > 50);
        assert!(Model::from_bytes(&MODEL[..MODEL.len() - 1]).is_err());
    }
}
