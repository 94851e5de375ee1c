//! From a portrait to the numbers that are stored for it.

use std::sync::LazyLock;

use anyhow::Result;
use faceswarm_core::kernels::{ACTIVATION_BITS, Backend};
use faceswarm_core::network::ModelFile;
use faceswarm_core::network::{Activations, Network, to_real};
use image::RgbImage;
use ndarray::{ArcArray2, Array2};

use super::classify::{Classifier, WORN};
use super::eigen::{self, Bases};
use super::portrait::{Portrait, SIDE};
use super::tensors::Reader;

const NETWORK_FILE: &[u8] = faceswarm_models::GALLERY;
const BASELINE_FILE: &[u8] = faceswarm_models::GALLERY_BASELINE;
const INPUT: u32 = SIDE * 2 / 5;
const EMBEDDED: &str = "the embedded weights are checked by tests";

/// The trunk, which gives the learned features, and two heads, which give the rest from those.
static NETWORKS: LazyLock<[Network; 3]> = LazyLock::new(|| {
    let file = ModelFile::parse(NETWORK_FILE).expect(EMBEDDED);
    ["trunk", "direct", "resemblance"].map(|name| Network::load(&file, name).expect(EMBEDDED))
});
static BASES: LazyLock<Bases> =
    LazyLock::new(|| Reader::new(BASELINE_FILE).and_then(|reader| Bases::read(&reader)).expect(EMBEDDED));

/// The published SVMs for the classes in [`WORN`].
pub(super) fn shipped_svms() -> Result<Vec<(String, Classifier)>> {
    let reader = Reader::new(BASELINE_FILE)?;
    WORN.iter()
        .map(|class| Ok((class.to_string(), Classifier::read(&reader, &format!("{class}."))?)))
        .collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Feature {
    /// A score for each class in [`WORN`], positive for yes.
    Worn,
    /// What the default engine compares.
    Embedding,
    /// The network's last hidden layer, on which users' classes are learned.
    Learned,
    /// The five SVD features.
    Eigen,
}

impl Feature {
    pub const ALL: [Self; 4] = [Self::Worn, Self::Embedding, Self::Learned, Self::Eigen];

    pub const fn width(self) -> usize {
        [WORN.len(), 108, 192, eigen::WIDTH][self as usize]
    }

    /// Its column in the store.
    pub fn name(self) -> &'static str {
        ["worn", "embedding", "learned", "eigen"][self as usize]
    }
}

/// A set of faces.
pub(super) trait Features {
    /// One row for each face.
    fn matrix(&self, feature: Feature) -> Result<ArcArray2<f32>>;
}

pub(super) struct Description([Vec<f32>; 4]);

impl Description {
    pub fn new(portrait: &Portrait) -> Self {
        let [worn, embedding, learned] = network_outputs(&portrait.pixels);
        Self([worn, embedding, learned, BASES.features(&portrait.patch())])
    }

    pub fn of(&self, feature: Feature) -> &[f32] {
        &self.0[feature as usize]
    }
}

pub(super) struct Descriptions(pub Vec<Description>);

impl Features for Descriptions {
    fn matrix(&self, feature: Feature) -> Result<ArcArray2<f32>> {
        let values = self.0.iter().flat_map(|description| description.of(feature)).copied().collect();
        Ok(Array2::from_shape_vec((self.0.len(), feature.width()), values)?.into_shared())
    }
}

/// The worn scores, the embedding, and the learned features.
fn network_outputs(portrait: &RgbImage) -> [Vec<f32>; 3] {
    let ([trunk, direct, resemblance], backend) = (&*NETWORKS, Backend::best());
    let mut activations = Activations::default();
    // The mean with the mirror image is steadier than either alone.
    let mut inputs = network_input(portrait);
    let mirrored: Vec<_> =
        inputs.chunks(3 * INPUT as usize).flat_map(|row| row.rchunks(3).flatten()).copied().collect();
    inputs.extend(mirrored);
    let (plain, mirrored) = trunk.run(backend, &inputs, &mut activations).split_at(trunk.output_len());
    let learned: Vec<i16> = plain.iter().zip(mirrored).map(|(&a, &b)| a.max(0).midpoint(b.max(0))).collect();

    let reals = |values: &[i16]| -> Vec<f32> { values.iter().copied().map(to_real).collect() };
    let mut worn = reals(direct.run(backend, &learned, &mut activations));
    let mut embedding = worn.split_off(WORN.len());
    let length = embedding.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-6);
    embedding.iter_mut().for_each(|value| *value /= length);
    embedding.extend(reals(resemblance.run(backend, &learned, &mut activations)));
    [worn, embedding, reals(&learned)]
}

/// Shrinks the portrait and cancels its exposure, as `normalise` does in the recipe.
fn network_input(portrait: &RgbImage) -> Vec<i16> {
    // An input pixel covers two portrait pixels each way, and half of a third that it shares.
    let taps =
        |at: u32| [0, 1, 2].map(|tap| (at * 5 / 2 + tap, if tap == 2 * (1 - at % 2) { 0.2 } else { 0.4 }));
    let average = |at: u32| {
        let mut sum = [0.0; 3];
        for (y, down) in taps(at / INPUT) {
            for (x, across) in taps(at % INPUT) {
                sum = std::array::from_fn(|channel| {
                    sum[channel] + down * across * f32::from(portrait[(x, y)][channel])
                });
            }
        }
        sum
    };
    let pixels: Vec<f32> = (0..INPUT * INPUT).flat_map(average).collect();
    let level = (pixels.iter().map(|value| value * value).sum::<f32>() / pixels.len() as f32).sqrt();
    let unit = (1 << ACTIVATION_BITS) as f32;
    pixels.iter().map(|value| ((2.0 * value / (level + 8.0) - 1.5) * unit).round() as i16).collect()
}

#[cfg(test)]
impl Descriptions {
    /// Face `n` lies near the other faces that equal it modulo `clusters`.
    pub fn clustered(count: usize, clusters: usize) -> Self {
        use rand::{Rng, SeedableRng};

        let noise = |seed: usize, spread: f32| {
            let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed as u64);
            std::iter::repeat_with(move || random.random_range(-spread..spread))
        };
        let describe = |face: usize| {
            let values = || noise(face % clusters, 0.2).zip(noise(clusters + face, 0.05)).map(|(a, b)| a + b);
            Description(Feature::ALL.map(|feature| values().take(feature.width()).collect()))
        };
        Self((0..count).map(describe).collect())
    }
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn the_integer_network_agrees_with_pytorch() {
        // The recipe draws the same pattern, and stores what PyTorch made of it in the weights file.
        let pattern = RgbImage::from_fn(SIDE, SIDE, |x, y| {
            let ring = (x.abs_diff(80).pow(2) + y.abs_diff(90).pow(2)) / 40;
            Rgb([0, 1, 2].map(|channel| ((ring + 60 * channel + x / 20 * y / 30 * 9) % 256) as u8))
        });
        let (_, expected) = ModelFile::parse(NETWORK_FILE).unwrap().tensor::<f32>("pattern.outputs").unwrap();
        let outputs = network_outputs(&pattern);
        assert_eq!(
            outputs.each_ref().map(Vec::len),
            [Feature::Worn, Feature::Embedding, Feature::Learned].map(Feature::width)
        );
        assert_eq!(outputs.concat().len(), expected.len());
        for (at, (ours, theirs)) in outputs.concat().iter().zip(expected).enumerate() {
            assert!(
                (ours - theirs).abs() < 0.03 + 0.01 * theirs.abs(),
                "output {at} is {ours}, not {theirs}"
            );
        }
    }

    #[test]
    fn the_shipped_svms_score_the_shipped_features() {
        let patch = Array2::from_shape_fn((56, 46), |(y, x)| (x * y % 200) as f32);
        let features = Array2::from_shape_vec((1, eigen::WIDTH), BASES.features(&patch)).unwrap();
        for (class, svm) in shipped_svms().unwrap() {
            let [score] = svm.scores(features.view())[..] else { panic!("one face has one score") };
            assert!(score != 0.0 && score.abs() < 2.5, "{class}: {score}");
        }
    }
}
