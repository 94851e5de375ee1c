//! Features as the file holds them.

use anyhow::{Result, ensure};
use faceswarm_core::Embedding;
use half::f16;

use crate::error::Error;

pub(super) fn to_halves(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| f16::from_f32(*value).to_le_bytes()).collect()
}

pub(super) fn from_halves(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|pair| f16::from_le_bytes(*pair).to_f32())
}

pub(super) fn check_length(face: i64, bytes: &[u8], length: usize) -> Result<()> {
    ensure!(bytes.len() == length, Error::DamagedFace(face));
    Ok(())
}

/// An identity vector at one byte a value, which moves a similarity by about a thousandth.
pub(super) struct Identity {
    values: [i16; Embedding::LEN],
    length: f32,
}

impl Identity {
    pub fn to_bytes(embedding: &Embedding) -> [u8; Embedding::LEN] {
        let largest = embedding.values().iter().fold(0.0f32, |largest, value| largest.max(value.abs()));
        embedding.values().map(|value| ((127.0 * value / largest).round() as i8).cast_unsigned())
    }

    pub fn from_bytes(face: i64, bytes: &[u8]) -> Result<Self> {
        check_length(face, bytes, Embedding::LEN)?;
        let mut values = [0; Embedding::LEN];
        values.iter_mut().zip(bytes).for_each(|(value, byte)| *value = byte.cast_signed().into());
        // A face whose crop was damaged has only zeros.
        Ok(Self { length: (dot(&values, &values).max(1) as f32).sqrt(), values })
    }

    pub fn values(&self) -> [f32; Embedding::LEN] {
        self.values.map(|value| f32::from(value) / self.length)
    }

    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 / (self.length * other.length)
    }
}

/// It cannot overflow. Saying so lets it vectorise in a build that checks.
fn dot(a: &[i16; Embedding::LEN], b: &[i16; Embedding::LEN]) -> i32 {
    a.iter().zip(b).fold(0, |sum, (a, b)| sum.wrapping_add(i32::from(*a).wrapping_mul(i32::from(*b))))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn stored_identities_keep_their_similarity() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        let mut any = || Embedding::from_values(std::array::from_fn(|_| random.random_range(-1.0..2.0)));
        let stored = |embedding| Identity::from_bytes(1, &Identity::to_bytes(embedding)).unwrap();
        let embeddings: Vec<_> = (0..100).map(|_| any().unwrap()).collect();
        for [a, b] in embeddings.as_chunks().0 {
            assert!((stored(a).similarity(&stored(b)) - a.similarity(b)).abs() < 0.002);
        }
        assert_eq!(Identity::from_bytes(1, &[0; 128]).unwrap().similarity(&stored(&embeddings[0])), 0.0);
        let error = Identity::from_bytes(7, &[1; 5]).err().unwrap();
        assert!(matches!(error.downcast_ref(), Some(Error::DamagedFace(7))));
    }
}
