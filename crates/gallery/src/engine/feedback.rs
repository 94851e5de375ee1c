//! What every engine takes and gives.

use rand_pcg::Pcg64Mcg;

/// The faces shown together, and those of them that the user said resemble the person.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Round {
    pub shown: Vec<usize>,
    pub marked: Vec<usize>,
}

/// Faces are rows of the gallery's features.
pub(crate) trait Engine: Send + Sync {
    /// A copy for one search, which shares what was prepared from the gallery.
    fn for_new_search(&self) -> Box<dyn Engine>;

    /// Takes a classifier's score for each face, positive where it fits what the user remembers.
    fn apply_prior(&mut self, _scores: &[f32]) {}

    /// Adds a round's evidence with a weight of 1, or takes it back with −1.
    fn update(&mut self, round: &Round, weight: f32);

    fn choose(&self, candidates: Vec<usize>, count: usize, random: &mut Pcg64Mcg) -> Vec<usize>;
}
