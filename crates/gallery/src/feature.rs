//! The kinds of numbers that are stored for a face.

use anyhow::Result;
use faceswarm_core::{Embedding, IdentityModel};
use ndarray::{ArcArray2, Array2};

use super::eigen;
use super::people::{self, Roster};

/// The classes that come with the program, in the order of the network's outputs.
pub(super) const SHIPPED_CLASSES: [&str; 4] = ["eyeglasses", "moustache", "beard", "hat"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Feature {
    /// A score for each class in [`SHIPPED_CLASSES`], positive for yes.
    ShippedScores,
    /// Two vectors, whose product says how much one face resembles the memory of another.
    Resemblance,
    /// The network's last hidden layer, on which users' classes are learned.
    Learned,
    /// The five SVD features.
    Eigen,
    /// Who it is. It has length 1.
    Identity,
}

impl Feature {
    pub const fn width(self) -> usize {
        [SHIPPED_CLASSES.len(), 48, 192, eigen::WIDTH, Embedding::LEN][self as usize]
    }

    /// Its column in the store.
    pub fn column(self) -> &'static str {
        ["worn", "resemblance", "learned", "eigen", "identity"][self as usize]
    }
}

/// A set of faces.
pub(super) trait FeatureSource {
    /// One row for each face.
    fn matrix(&self, feature: Feature) -> Result<ArcArray2<f32>>;

    /// For each face, a number that those of one photo or frame share.
    fn pictures(&self) -> Result<Vec<usize>>;

    /// For each face, a number from 0 that those of one person probably share.
    fn people(&self) -> Result<Vec<usize>>;

    /// The least similarity at which two faces, taken alone, are one person.
    fn pair_threshold(&self) -> Result<f32>;
}

/// One face's features, in the order of [`Feature`].
pub(super) struct FeatureVectors(pub [Vec<f32>; 5]);

impl FeatureVectors {
    pub fn of(&self, feature: Feature) -> &[f32] {
        &self.0[feature as usize]
    }
}

/// Faces in memory, each from a picture of its own.
pub(super) struct FeatureTable(pub Vec<FeatureVectors>, pub IdentityModel);

impl FeatureSource for FeatureTable {
    fn pictures(&self) -> Result<Vec<usize>> {
        Ok((0..self.0.len()).collect())
    }

    fn people(&self) -> Result<Vec<usize>> {
        let (roster, mut people) =
            (Roster::of(self.matrix(Feature::Identity)?.into_owned()), self.pictures()?);
        for (number, group) in people::group(&roster, &self.1).into_iter().enumerate() {
            group.new_faces.into_iter().for_each(|face| people[face as usize] = number);
        }
        Ok(people)
    }

    fn pair_threshold(&self) -> Result<f32> {
        Ok(self.1.threshold())
    }

    fn matrix(&self, feature: Feature) -> Result<ArcArray2<f32>> {
        let values = self.0.iter().flat_map(|features| features.of(feature)).copied().collect();
        Ok(Array2::from_shape_vec((self.0.len(), feature.width()), values)?.into_shared())
    }
}

#[cfg(test)]
impl FeatureTable {
    /// Face `n` lies near the other faces that equal it modulo `clusters`, but each is another person.
    pub fn clustered(count: usize, clusters: usize) -> Self {
        use rand::{Rng, SeedableRng};

        let noise = |seed: usize, spread: f32| {
            let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed as u64);
            std::iter::repeat_with(move || random.random_range(-spread..spread))
        };
        let describe = |face: usize| {
            let values = || noise(face % clusters, 0.2).zip(noise(clusters + face, 0.05)).map(|(a, b)| a + b);
            let [scores, resemblance, learned, eigen] =
                [Feature::ShippedScores, Feature::Resemblance, Feature::Learned, Feature::Eigen]
                    .map(|feature| values().take(feature.width()).collect::<Vec<_>>());
            let (seen, identity) = (&resemblance[..resemblance.len() / 2], noise(2 * count + face, 0.15));
            let resemblance = seen.repeat(2).iter().map(|value| 3.0 * value).collect();
            FeatureVectors([scores, resemblance, learned, eigen, identity.take(Embedding::LEN).collect()])
        };
        Self((0..count).map(describe).collect(), IdentityModel::default())
    }
}
