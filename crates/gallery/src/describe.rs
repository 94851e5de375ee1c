//! From an aligned face to the numbers that are stored for it.

use std::sync::LazyLock;

use faceswarm_core::Error;
use faceswarm_core::network::ModelFile;
use faceswarm_core::network::{ACTIVATION_BITS, Activations, Network, to_real};
use image::RgbImage;

use super::align::SIDE;
use super::eigen::Bases;
use super::feature::FeatureVectors;
use super::sighting::Sighting;

const NETWORK_FILE: &[u8] = faceswarm_models::GALLERY;
const EMBEDDED: &str = "the embedded weights are checked by tests";
/// As in the recipe's `views.py`.
const HEAD: View = View { left: 0, top: 0, span: SIDE, input: 64 };
const DETAIL: View = View { left: 38, top: 57, span: 84, input: 56 };
/// The close-up decides the first two shipped classes. A beard or a hat reaches beyond its view.
const FROM_CLOSE_UP: usize = 2;

/// A square of the aligned face, and the side that it is shrunk to. An input pixel covers whole half pixels.
struct View {
    left: u32,
    top: u32,
    span: u32,
    input: u32,
}

struct Networks {
    /// Gives the learned features, from which the next two give their outputs.
    trunk: Network<i16>,
    worn: Network<i16>,
    resemblance: Network<i16>,
    close_up: Network<i16>,
    thresholds: Vec<f32>,
}

impl Networks {
    fn load() -> Result<Self, Error> {
        let file = ModelFile::parse(NETWORK_FILE)?;
        let load = |name| Network::load(&file, name);
        Ok(Self {
            trunk: load("trunk")?,
            worn: load("worn")?,
            resemblance: load("resemblance")?,
            close_up: load("detail")?,
            thresholds: file.tensor("thresholds")?.1,
        })
    }
}

/// Features whose weights had another fingerprint cannot be compared with this release's.
pub(super) static WEIGHTS_FINGERPRINT: LazyLock<String> = LazyLock::new(|| {
    blake3::Hasher::new().update(NETWORK_FILE).update(faceswarm_models::IDENTITY).finalize().to_string()
});
static NETWORKS: LazyLock<Networks> = LazyLock::new(|| Networks::load().expect(EMBEDDED));
static BASES: LazyLock<Bases> = LazyLock::new(|| Bases::built_in().expect(EMBEDDED));

pub(super) fn describe(Sighting { aligned, identity, .. }: &Sighting) -> FeatureVectors {
    let [scores, resemblance, learned] = network_outputs(&aligned.pixels);
    let identity = identity.embedding.values().to_vec();
    FeatureVectors([scores, resemblance, learned, BASES.features(&aligned.patch()), identity])
}

/// The shipped classes' scores, the vectors of resemblance, and the learned features.
pub(super) fn network_outputs(face: &RgbImage) -> [Vec<f32>; 3] {
    let Networks { trunk, worn, resemblance, close_up, thresholds } = &*NETWORKS;
    let mut activations = Activations::default();
    let outputs = trunk.run(&with_mirror_image(face, &HEAD), &mut activations);
    let (plain, mirrored) = outputs.split_at(trunk.output_len());
    let learned: Vec<i16> = plain.iter().zip(mirrored).map(|(&a, &b)| a.max(0).midpoint(b.max(0))).collect();

    let mut scores = worn.run(&learned, &mut activations).to_vec();
    let outputs = close_up.run(&with_mirror_image(face, &DETAIL), &mut activations);
    for (class, score) in scores[..FROM_CLOSE_UP].iter_mut().enumerate() {
        *score = outputs[class].midpoint(outputs[close_up.output_len() + class]);
    }
    let scores =
        scores.iter().zip(thresholds).map(|(score, threshold)| to_real(*score) - threshold).collect();
    let reals = |values: &[i16]| values.iter().copied().map(to_real).collect();
    [scores, reals(resemblance.run(&learned, &mut activations)), reals(&learned)]
}

/// The mean with the mirror image is steadier than either alone.
fn with_mirror_image(face: &RgbImage, view: &View) -> Vec<i16> {
    let plain = network_input(face, view);
    let mirrored = plain.chunks(3 * view.input as usize).flat_map(|row| row.rchunks(3).flatten());
    plain.iter().chain(mirrored).copied().collect()
}

/// Shrinks the view and cancels its exposure, as `normalise` does in the recipe.
fn network_input(face: &RgbImage, &View { left, top, span, input }: &View) -> Vec<i16> {
    let halves = 2 * span / input;
    // The pixels that an input pixel covers along one axis, and the share of it that each one takes.
    let taps = |at: u32| {
        let (start, end) = (at * halves, (at + 1) * halves);
        let share = move |pixel: u32| (end.min(2 * pixel + 2) - start.max(2 * pixel)) as f32 / halves as f32;
        (start / 2..end.div_ceil(2)).map(move |pixel| (pixel, share(pixel)))
    };
    let average = |at: u32| {
        let mut sum = [0.0; 3];
        for (y, down) in taps(at / input) {
            for (x, across) in taps(at % input) {
                let pixel = face[(left + x, top + y)];
                sum = std::array::from_fn(|channel| sum[channel] + down * across * f32::from(pixel[channel]));
            }
        }
        sum
    };
    let pixels: Vec<f32> = (0..input * input).flat_map(average).collect();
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
            [Feature::ShippedScores, Feature::Resemblance, Feature::Learned].map(Feature::width)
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
