//! The vector that stands for a face.

use crate::vector::dot;

/// A face as a [`Recogniser`](crate::Recogniser) sees it. Compare only those made by the same weights.
///
/// It identifies a person, so the law in many places treats it as biometric data. `Debug` does not show it.
#[derive(Clone, PartialEq)]
pub struct Embedding([f32; Self::LEN]);

impl Embedding {
    /// How many values it has.
    pub const LEN: usize = 128;

    /// `values` scaled to unit length, unless they are all zero or not all finite.
    pub fn from_values(values: [f32; Self::LEN]) -> Option<Self> {
        let length = dot(&values, &values).sqrt();
        length.is_normal().then(|| Self(values.map(|value| value / length)))
    }

    /// Its values, whose squares add up to 1.
    pub fn values(&self) -> &[f32; Self::LEN] {
        &self.0
    }

    /// From −1 to 1: about 0 for strangers, and 1 for the same picture.
    /// From [`Recogniser::threshold`](crate::Recogniser::threshold) up, the two are taken for one person.
    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0).clamp(-1.0, 1.0)
    }

    /// One vector for several pictures of a person, which is a better guide than any of them. `None` for no pictures.
    pub fn mean<'a>(embeddings: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let add = |sum: [f32; Self::LEN], next: &Self| std::array::from_fn(|i| sum[i] + next.0[i]);
        Self::from_values(embeddings.into_iter().fold([0.0; Self::LEN], add))
    }

    /// For a face of which the network can say nothing at all.
    pub(super) fn arbitrary() -> Self {
        Self(std::array::from_fn(|i| f32::from(i == 0)))
    }
}

impl std::fmt::Debug for Embedding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Embedding").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f32, y: f32) -> Option<Embedding> {
        let mut values = [0.0; Embedding::LEN];
        (values[3], values[127]) = (x, y);
        Embedding::from_values(values)
    }

    #[test]
    fn similarity_is_the_cosine_and_a_mean_lies_between() {
        let [right, up, slanted] = [at(9.0, 0.0), at(0.0, 0.1), at(3.0, 4.0)].map(Option::unwrap);
        assert_eq!([&right, &up].map(|other| slanted.similarity(other)), [0.6, 0.8]);
        assert_eq!(Embedding::mean([&right, &up]), at(1.0, 1.0));
    }

    #[test]
    fn values_without_a_direction_are_refused() {
        assert_eq!([at(0.0, 0.0), at(f32::NAN, 1.0), at(f32::INFINITY, 1.0)], [None, None, None]);
        assert_eq!(Embedding::mean([]), None);
    }
}
