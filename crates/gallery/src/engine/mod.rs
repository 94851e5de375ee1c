//! Ways to choose which faces to show next.

mod bayes;
mod feedback;
mod picsom;
mod som;

use anyhow::Result;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

pub(super) use self::feedback::{Engine, Round};
use super::feature::{Feature, FeatureSource};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum EngineKind {
    /// A Bayesian choice on the networks' features
    Default,
    /// The published self-organising maps on SVD features
    Picsom,
    /// Random order, which ignores marks
    Random,
}

impl EngineKind {
    pub(super) fn prepare(self, faces: &dyn FeatureSource) -> Result<Box<dyn Engine>> {
        Ok(match self {
            Self::Default => {
                let (resemblance, identities) =
                    (faces.matrix(Feature::Resemblance)?, faces.matrix(Feature::Identity)?);
                Box::new(bayes::Bayes::new(
                    resemblance.view(),
                    identities.view(),
                    faces.pictures()?,
                    faces.people()?,
                    faces.pair_threshold()?,
                ))
            }
            Self::Picsom => Box::new(picsom::PicSom::new(faces.matrix(Feature::Eigen)?.view())),
            Self::Random => Box::new(RandomOrder),
        })
    }
}

struct RandomOrder;

impl Engine for RandomOrder {
    fn for_new_search(&self) -> Box<dyn Engine> {
        Box::new(Self)
    }

    fn update(&mut self, _: &Round, _: f32) {}

    fn choose(&self, candidates: Vec<usize>, count: usize, random: &mut Pcg64Mcg) -> Vec<usize> {
        candidates.choose_multiple(random, count).copied().collect()
    }
}
