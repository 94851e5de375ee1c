//! Ways to choose which faces to show next.

mod bayes;
mod picsom;
mod som;

use anyhow::Result;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

pub(super) use self::bayes::most_alike;
use super::describe::{Feature, Features};

/// The faces shown together, and those of them that the user said resemble the person.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Round {
    pub shown: Vec<usize>,
    pub marked: Vec<usize>,
}

/// Faces are rows of the gallery's features.
pub(super) trait Engine: Send + Sync {
    /// A copy for one search, which shares what was prepared from the gallery.
    fn fresh(&self) -> Box<dyn Engine>;

    /// Takes a hint: a classifier's score for each face, positive where it fits what the user remembers.
    fn expect(&mut self, _scores: &[f32]) {}

    /// Adds a round's evidence with a weight of 1, or takes it back with −1.
    fn weigh(&mut self, round: &Round, weight: f32);

    fn choose(&self, candidates: Vec<usize>, count: usize, random: &mut Pcg64Mcg) -> Vec<usize>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum EngineKind {
    /// A Bayesian choice on the learned embedding
    Default,
    /// The published self-organising maps on SVD features
    Picsom,
    /// Random order, which ignores marks
    Random,
}

impl EngineKind {
    pub(super) fn prepare(self, faces: &dyn Features) -> Result<Box<dyn Engine>> {
        Ok(match self {
            Self::Default => Box::new(bayes::Bayes::new(faces.matrix(Feature::Embedding)?)),
            Self::Picsom => Box::new(picsom::PicSom::new(faces.matrix(Feature::Eigen)?.view())),
            Self::Random => Box::new(RandomOrder),
        })
    }
}

struct RandomOrder;

impl Engine for RandomOrder {
    fn fresh(&self) -> Box<dyn Engine> {
        Box::new(Self)
    }

    fn weigh(&mut self, _: &Round, _: f32) {}

    fn choose(&self, candidates: Vec<usize>, count: usize, random: &mut Pcg64Mcg) -> Vec<usize> {
        candidates.choose_multiple(random, count).copied().collect()
    }
}
