//! The running mean of one person's vectors.

use crate::identity::Embedding;

/// It counts as at most this many samples, so that it keeps up with the light through a day.
const MAX_WEIGHT: f32 = 20.0;

#[derive(Debug, Clone)]
pub(super) struct Mean {
    pub vector: Embedding,
    pub weight: f32,
}

impl Mean {
    pub fn of(vector: Embedding) -> Self {
        Self { vector, weight: 1.0 }
    }

    pub fn add(&mut self, other: &Self) {
        let (old, new) = (self.vector.values(), other.vector.values());
        if let Some(vector) =
            Embedding::from_values(std::array::from_fn(|i| self.weight * old[i] + other.weight * new[i]))
        {
            *self = Self { vector, weight: (self.weight + other.weight).min(MAX_WEIGHT) };
        }
    }

    /// The same for a mean that may have no sample yet.
    pub fn add_to(&self, mean: &mut Option<Self>) {
        match mean {
            Some(mean) => mean.add(self),
            None => *mean = Some(self.clone()),
        }
    }
}
