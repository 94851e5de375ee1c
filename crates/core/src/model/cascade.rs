//! The default model: networks of rising cost, each of which sees only what the one before passes on.

use super::stage::Stage;
use super::verifier::Verifier;
use crate::error::Error;
use crate::kernels::Backend;
use crate::network::ModelFile;

/// The `kind` in a model file's metadata.
pub(crate) const KIND: &str = "guided";

#[derive(Debug)]
pub(crate) struct Cascade {
    /// Looks at upright patches all over the picture, for faces at any roll.
    pub proposal: Stage,
    /// They score and steer the particles. There is at least one.
    pub refiners: Vec<Stage>,
    verifier: Stage,
    pub threshold: f32,
}

impl Cascade {
    pub fn load(backend: Backend, file: &ModelFile<'_>) -> Result<Self, Error> {
        let stage = |name| Stage::load(backend, file, name);
        Ok(Self {
            proposal: stage("glance")?,
            refiners: vec![stage("scout")?, stage("sieve")?],
            verifier: stage("judge")?,
            threshold: file.number("threshold", 0.0..=1.0)?,
        })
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
    use crate::kernels::SAMPLE_BITS;
    use crate::model::classifier::{PatchClassifier, Scratch};

    const MODEL: &[u8] = faceswarm_models::DEFAULT;

    #[test]
    fn every_back_end_gives_pytorchs_outputs() {
        let reference: HashMap<String, Vec<Vec<i16>>> =
            serde_json::from_str(include_str!("../../../../models/default.reference.json")).unwrap();
        assert_eq!(reference.len(), 4);
        for ((name, rows), backend) in
            reference.iter().flat_map(|net| Backend::available().map(move |backend| (net, backend)))
        {
            let stage = Stage::load(backend, &ModelFile::parse(MODEL).unwrap(), name).unwrap();
            let side = stage.shape().grid.side();
            let ripple = |k: usize| {
                (0..side * side)
                    .map(move |i| (i % side, i / side))
                    .map(move |(x, y)| (k * x * x + 7 * x * y + 5 * k * y) / 4 % (40 * k))
            };
            let patches: Vec<i16> =
                (1..=rows.len()).flat_map(ripple).map(|grey| (grey as i16) << SAMPLE_BITS).collect();
            let outputs: Vec<_> =
                stage.run(backend, &patches, &mut Scratch::default()).map(<[i16]>::to_vec).collect();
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
