//! Makes one threshold mean the same for every face.
//!
//! Faces of a kind that the network saw little of, such as babies', crowd together. What a face shares with the
//! nearest of a cohort of averages says nothing of who it is, and is taken away.

use super::embedding::Embedding;
use crate::error::Error;
use crate::network::file::{ModelFile, unusable};
use crate::vector::dot;

const NAME: &str = "cohort";
/// A stored value is this many times too large.
const SCALE: f32 = 256.0;

/// The averages, and how they are used.
#[derive(Debug, Default)]
pub struct Cohort {
    /// Each is the mean of several people's unit vectors.
    averages: Vec<[f32; Embedding::LEN]>,
    /// An average counts e times as much as one whose mean cosine is lower by this.
    temperature: f32,
    /// How many times their weighted mean is taken away.
    strength: f32,
}

impl Cohort {
    /// `temperature` is 0.02 or more.
    pub fn new(averages: Vec<[f32; Embedding::LEN]>, temperature: f32, strength: f32) -> Self {
        Self { averages, temperature, strength }
    }

    /// An empty one, which corrects nothing, if the file has none.
    pub(super) fn load(file: &ModelFile<'_>) -> Result<Self, Error> {
        if !file.holds::<i8>(NAME) {
            return Ok(Self::default());
        }
        let (shape, values) = file.tensor::<i8>(NAME)?;
        if !matches!(shape[..], [_, Embedding::LEN]) {
            return Err(unusable(NAME));
        }
        Ok(Self {
            averages: values
                .as_chunks()
                .0
                .iter()
                .map(|row| row.map(|value| f32::from(value) / SCALE))
                .collect(),
            // From here up, no weight overflows.
            temperature: file.number("cohort.temperature", 0.02..=1.0)?,
            strength: file.number("cohort.strength", 0.0..=2.0)?,
        })
    }

    /// `None` if nothing is left of it.
    pub fn correct(&self, embedding: &Embedding) -> Option<Embedding> {
        let (own, mut shared, mut total) = (embedding.values(), [0.0; Embedding::LEN], f32::MIN_POSITIVE);
        for average in &self.averages {
            let weight = libm::expf(dot(own, average) / self.temperature);
            shared.iter_mut().zip(average).for_each(|(sum, value)| *sum += weight * value);
            total += weight;
        }
        Embedding::from_values(std::array::from_fn(|i| own[i] - self.strength * shared[i] / total))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn along(parts: &[(usize, f32)]) -> [f32; Embedding::LEN] {
        let mut values = [0.0; Embedding::LEN];
        parts.iter().for_each(|&(axis, value)| values[axis] = value);
        values
    }

    #[test]
    fn strangers_of_one_kind_cease_to_match_and_one_person_still_does() {
        let cohort = Cohort {
            averages: vec![along(&[(0, 0.8)]), along(&[(1, 0.8)])],
            temperature: 0.05,
            strength: 1.0,
        };
        let [ann, ann_again, ben] = [[0.6, 0.0], [0.576, 0.168], [0.0, 0.6]]
            .map(|[one, other]| Embedding::from_values(along(&[(0, 0.8), (2, one), (3, other)])).unwrap());
        let corrected = |a, b| cohort.correct(a).unwrap().similarity(&cohort.correct(b).unwrap());
        assert!(ann.similarity(&ben) > 0.6 && corrected(&ann, &ben).abs() < 1e-3);
        assert!((corrected(&ann, &ann_again) - 0.96).abs() < 1e-3);
        assert!(Cohort::default().correct(&ann).unwrap().similarity(&ann) > 0.9999);
    }
}
