//! The published classifier: a linear SVM on a histogram-equalised 19×19 patch.

use safetensors::tensor::{Dtype, TensorView};

use super::classifier::{PatchClassifier, PatchShape, Patches, Scratch};
use crate::error::Error;
use crate::kernels::{Backend, Grid, MAX_EQUALISED_WEIGHT, SAMPLE_BITS, equalise};
use crate::network::file::{ModelFile, unusable};

/// Later formats changed nothing here, so these files stay readable by every release.
const FORMAT: u32 = 1;
/// The `kind` in a model file's metadata.
pub const KIND: &str = "linear-svm";
/// Samples along a side of the patch.
pub const SIDE: usize = 19;
/// Samples in the patch.
pub const AREA: usize = SIDE * SIDE;
/// The patch's side in face sizes. CBCL frames 1.9 eye distances, and a face's square about 2.52.
/// Their centres lie a hundredth of the size apart, which is ignored.
pub const SPAN: f32 = 1.9 / 2.52;
/// [`equalise`] gives values from 0 to this, which the SVM sees as 0 to 1.
const FULL_RANK: f32 = 2.0 * AREA as f32;

#[derive(Debug)]
pub(crate) struct Svm {
    shape: PatchShape,
    weights: Vec<i16>,
    /// The margin that one unit of the integer dot product is worth.
    unit: f32,
    bias: f32,
    pub threshold: f32,
}

impl Svm {
    /// The tilt searched by default. A linear classifier finds more phantoms with every degree.
    pub const MAX_ROLL: f32 = 30.0;

    pub fn load(file: &ModelFile<'_>) -> Result<Self, Error> {
        let tensor = |name: &str, expected: &[usize]| {
            let (shape, values) = file.tensor::<f32>(name)?;
            let usable = shape == expected && values.iter().all(|value| value.abs() < 1e6);
            usable.then_some(values).ok_or_else(|| unusable(name))
        };
        let weights = tensor("weights", &[SIDE, SIDE])?;
        let largest = weights.iter().fold(1e-12, |largest, weight| weight.abs().max(largest));
        let unit = largest / f32::from(MAX_EQUALISED_WEIGHT);
        Ok(Self {
            shape: PatchShape { grid: Grid::new(SIDE), span: SPAN, has_colour: false },
            weights: weights.iter().map(|weight| (weight / unit).round() as i16).collect(),
            unit: unit / FULL_RANK,
            bias: tensor("bias", &[1])?[0],
            threshold: file.number("threshold", 0.0..=1.0)?,
        })
    }
}

/// The bytes of a model file.
pub fn encode(weights: &[f32], bias: f32, threshold: f32) -> Vec<u8> {
    let weights: Vec<u8> = weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
    let bias = bias.to_le_bytes();
    let tensors = [("weights", vec![SIDE, SIDE], &weights[..]), ("bias", vec![1], &bias)].map(
        |(name, shape, bytes)| (name, TensorView::new(Dtype::F32, shape, bytes).expect("a weight a sample")),
    );
    let metadata =
        [("kind", KIND.to_owned()), ("format", FORMAT.to_string()), ("threshold", threshold.to_string())];
    let metadata = metadata.map(|(key, value)| (key.to_owned(), value)).into();
    safetensors::serialize(tensors, Some(metadata)).expect("the header is small")
}

/// A patch of grey levels as the SVM sees it: histogram-equalised, from 0 to 1.
pub fn features(patch: &[u8]) -> Vec<f32> {
    let samples: Vec<i16> = patch.iter().map(|&grey| i16::from(grey) << SAMPLE_BITS).collect();
    equalise(&samples).map(|rank| rank as f32 / FULL_RANK).collect()
}

/// Maps a margin to a score: 0.5 on the SVM's boundary, and 0.88 on the faces' margin.
pub fn score_of(margin: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-2.0 * margin))
}

impl PatchClassifier for Svm {
    /// The signed margin; faces are positive.
    type Output = f32;

    fn shape(&self) -> &PatchShape {
        &self.shape
    }

    fn cost(&self) -> usize {
        700
    }

    fn classify(&self, backend: Backend, patches: Patches<'_>, _: &mut Scratch, margins: &mut [f32]) {
        for (patch, margin) in patches.luma.chunks(self.shape.grid.padded_len()).zip(margins) {
            *margin = backend.equalised_dot(&patch[..AREA], &self.weights) as f32 * self.unit + self.bias;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_model_gives_the_margin_of_its_weights() {
        let weights: Vec<f32> = (0..AREA).map(|index| (index as f32).sin() * 0.3).collect();
        let svm = Svm::load(&ModelFile::parse(&encode(&weights, -0.7, 0.4)).unwrap()).unwrap();
        let mut patch: Vec<i16> = (0..368).map(|index| index * 37 % 1000).collect();
        let products = equalise(&patch[..AREA]).zip(&weights).map(|(rank, weight)| rank as f32 * weight);
        let expected = products.sum::<f32>() / FULL_RANK - 0.7;
        let mut margin = [0.0];
        svm.classify(
            Backend::best(),
            Patches { luma: &mut patch, chroma: &mut [] },
            &mut Scratch::default(),
            &mut margin,
        );
        assert!((margin[0] - expected).abs() < 1e-3, "{margin:?} {expected}");
        assert_eq!(svm.threshold, 0.4);
    }

    #[test]
    fn weights_that_are_not_numbers_are_refused() {
        let bytes = encode(&[f32::NAN; AREA], 0.0, 0.5);
        assert_eq!(Svm::load(&ModelFile::parse(&bytes).unwrap()).unwrap_err(), unusable("weights"));
    }
}
