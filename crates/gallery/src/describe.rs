//! From an aligned face to the numbers that are stored for it.

use std::sync::LazyLock;

use faceswarm_core::network::ModelFile;
use faceswarm_core::network::{ACTIVATION_BITS, Activations, Network, to_real};
use image::RgbImage;

use super::align::{AlignedFace, SIDE};
use super::eigen::Bases;
use super::feature::{FeatureVectors, SHIPPED_CLASSES};
use super::weights;

const NETWORK_FILE: &[u8] = faceswarm_models::GALLERY;
const BASELINE_FILE: &[u8] = faceswarm_models::GALLERY_BASELINE;
const INPUT: u32 = SIDE * 2 / 5;
const EMBEDDED: &str = "the embedded weights are checked by tests";

/// The trunk, which gives the learned features, and two heads, which give the rest from those.
static NETWORKS: LazyLock<[Network<i16>; 3]> = LazyLock::new(|| {
    let file = ModelFile::parse(NETWORK_FILE).expect(EMBEDDED);
    ["trunk", "direct", "resemblance"].map(|name| Network::load(&file, name).expect(EMBEDDED))
});
static BASES: LazyLock<Bases> =
    LazyLock::new(|| weights::parse(BASELINE_FILE).and_then(|file| Bases::read(&file)).expect(EMBEDDED));

pub(super) fn describe(face: &AlignedFace) -> FeatureVectors {
    let [scores, embedding, learned] = network_outputs(&face.pixels);
    FeatureVectors([scores, embedding, learned, BASES.features(&face.patch())])
}

/// The shipped classes' scores, the embedding, and the learned features.
fn network_outputs(face: &RgbImage) -> [Vec<f32>; 3] {
    let [trunk, direct, resemblance] = &*NETWORKS;
    let mut activations = Activations::default();
    // The mean with the mirror image is steadier than either alone.
    let mut inputs = network_input(face);
    let mirrored: Vec<_> =
        inputs.chunks(3 * INPUT as usize).flat_map(|row| row.rchunks(3).flatten()).copied().collect();
    inputs.extend(mirrored);
    let (plain, mirrored) = trunk.run(&inputs, &mut activations).split_at(trunk.output_len());
    let learned: Vec<i16> = plain.iter().zip(mirrored).map(|(&a, &b)| a.max(0).midpoint(b.max(0))).collect();

    let reals = |values: &[i16]| -> Vec<f32> { values.iter().copied().map(to_real).collect() };
    let mut scores = reals(direct.run(&learned, &mut activations));
    let mut embedding = scores.split_off(SHIPPED_CLASSES.len());
    let length = embedding.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-6);
    embedding.iter_mut().for_each(|value| *value /= length);
    embedding.extend(reals(resemblance.run(&learned, &mut activations)));
    [scores, embedding, reals(&learned)]
}

/// Shrinks the face and cancels its exposure, as `normalise` does in the recipe.
fn network_input(face: &RgbImage) -> Vec<i16> {
    // An input pixel covers two pixels of the face each way, and half of a third that it shares.
    let taps =
        |at: u32| [0, 1, 2].map(|tap| (at * 5 / 2 + tap, if tap == 2 * (1 - at % 2) { 0.2 } else { 0.4 }));
    let average = |at: u32| {
        let mut sum = [0.0; 3];
        for (y, down) in taps(at / INPUT) {
            for (x, across) in taps(at % INPUT) {
                sum = std::array::from_fn(|channel| {
                    sum[channel] + down * across * f32::from(face[(x, y)][channel])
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
mod tests {
    use image::Rgb;
    use ndarray::Array2;

    use super::*;
    use crate::classify::shipped_svms;
    use crate::eigen;
    use crate::feature::Feature;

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
            [Feature::ShippedScores, Feature::Embedding, Feature::Learned].map(Feature::width)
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
