//! The default model: networks of rising cost, each of which sees only what the one before passes on.

use super::stage::Stage;
use super::verifier::Verifier;
use crate::error::Error;
use crate::kernels::Backend;
use crate::network::file::{ModelFile, unusable};

/// The `kind` in a model file's metadata.
pub(crate) const KIND: &str = "guided";
/// The names of the networks, in order, in files that do not list them.
const FORMAT_1_AND_2_STAGES: &str = "glance,scout,sieve,judge";
const MAX_STAGES: usize = 8;

#[derive(Debug)]
pub(crate) struct Cascade {
    /// Looks at upright patches all over the picture, for faces at any roll.
    pub proposal: Stage,
    /// They score and steer the particles. There is at least one.
    pub refiners: Vec<Stage>,
    verifier: Stage,
    /// Log odds that a face gains, and so loses, by a roll of 60° or more.
    tilt_prior: f32,
    pub threshold: f32,
}

impl Cascade {
    pub fn load(backend: Backend, file: &ModelFile<'_>) -> Result<Self, Error> {
        let names: Vec<_> = file.text("stages").unwrap_or(FORMAT_1_AND_2_STAGES).split(',').collect();
        let ([proposal, refiners @ .., verifier], 3..=MAX_STAGES) = (&names[..], names.len()) else {
            return Err(unusable("stages"));
        };
        // Format 3 had it among the weights of a second opinion.
        let tilt = if file.text("context.tilt").is_ok() { "context.tilt" } else { "tilt" };
        let stage = |name: &&str| Stage::load(backend, file, name);
        Ok(Self {
            proposal: stage(proposal)?,
            refiners: refiners.iter().map(stage).collect::<Result<_, _>>()?,
            verifier: stage(verifier)?,
            tilt_prior: file.number_or(tilt, -100.0..=100.0, 0.0)?,
            threshold: file.number("threshold", 0.0..=1.0)?,
        })
    }

    /// The verifier sees every face upright. But most faces are near upright, and look-alikes come at every roll.
    pub fn prior(&self, roll: f32) -> f32 {
        self.tilt_prior * (2.0 - 2.0 * libm::cosf(roll.to_radians())).min(1.0)
    }

    pub fn last_refiner(&self) -> &Stage {
        self.refiners.last().expect("a cascade has a refiner")
    }

    pub fn verifier(&self) -> Verifier<'_> {
        Verifier { stage: &self.verifier, mirrored: false }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::Model;
    use crate::network::{Activations, Network};

    const GATED: &[u8] = include_bytes!("../../../../tests/fixtures/guided-format-4.safetensors");

    #[test]
    fn every_back_end_gives_pytorchs_outputs() {
        assert_outputs(faceswarm_models::DEFAULT, include_str!("../../../../models/default.reference.json"));
        assert_outputs(GATED, include_str!("../../../../tests/fixtures/guided-format-4.reference.json"));
    }

    fn assert_outputs(model: &[u8], reference: &str) {
        let reference: HashMap<String, Vec<Vec<i16>>> = serde_json::from_str(reference).unwrap();
        assert!(reference.len() >= 3);
        for ((name, rows), backend) in
            reference.iter().flat_map(|net| Backend::available().map(move |backend| (net, backend)))
        {
            let network = Network::<u8>::load_for(backend, &ModelFile::parse(model).unwrap(), name).unwrap();
            let [height, width, depth] = network.input_shape();
            let ripple = |k: usize| {
                let places =
                    (0..height * width * depth).map(move |i| (i % (width * depth), i / (width * depth)));
                places.map(move |(x, y)| {
                    (128 - 20 * k + (k * x * x / 30 + x * y + 5 * k * y) / 4 % (40 * k)) as u8
                })
            };
            let (inputs, mut activations) =
                ((1..=rows.len()).flat_map(ripple).collect::<Vec<_>>(), Activations::default());
            let outputs = network.run(&inputs, &mut activations).chunks(network.output_len());
            assert_eq!(
                &outputs.map(|row| &row[..rows[0].len()]).collect::<Vec<_>>(),
                rows,
                "{name} on {backend}"
            );
        }
    }

    #[test]
    fn a_damaged_model_is_refused_or_runs_but_never_panics() {
        [faceswarm_models::DEFAULT, GATED].into_iter().for_each(damage);
    }

    fn damage(model: &[u8]) {
        use rand::{Rng, SeedableRng};
        let mut rng = rand_pcg::Pcg32::seed_from_u64(5);
        let pixels: Vec<u8> = (0..48 * 48).map(|_| rng.random()).collect();
        let header = 8 + u64::from_le_bytes(model[..8].try_into().unwrap()) as usize;
        let mut refused = 0;
        for _ in 0..300 {
            let mut bytes = model.to_vec();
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
        assert!(Model::from_bytes(&model[..model.len() - 1]).is_err());
    }
}
