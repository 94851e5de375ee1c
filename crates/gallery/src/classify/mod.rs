//! Yes-or-no classes of faces, and learning them from examples.

mod logistic;
mod path_search;
mod svm;
mod validation;

use std::collections::HashSet;

use anyhow::{Result, ensure};
use faceswarm_core::network::ModelFile;
use ndarray::ArrayView2;

use self::logistic::Logistic;
use self::svm::Vote;
pub use self::validation::{Examples, Rates};
use super::feature::{Feature, SHIPPED_CLASSES};
use super::weights::{self, WeightsWriter};

const FOLDS: usize = 5;
const FEWEST_FACES: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Method {
    /// On the learned network's features
    Default,
    /// The published SVMs on SVD features
    Svm,
}

impl Method {
    pub(super) fn feature(self) -> Feature {
        match self {
            Self::Default => Feature::Learned,
            Self::Svm => Feature::Eigen,
        }
    }
}

pub enum AttributeClassifier {
    Logistic(Logistic),
    Vote(Vote),
}

/// The published SVMs for the classes in [`SHIPPED_CLASSES`].
pub(super) fn shipped_svms() -> Result<Vec<(String, AttributeClassifier)>> {
    let file = weights::parse(faceswarm_models::GALLERY_BASELINE)?;
    SHIPPED_CLASSES
        .iter()
        .map(|class| Ok((class.to_string(), AttributeClassifier::read(&file, &format!("{class}."))?)))
        .collect()
}

/// Refuses a class that has too few yes or no examples to learn and to cross-validate.
pub(super) fn check_enough(class: &str, examples: impl Iterator<Item = (usize, bool)> + Clone) -> Result<()> {
    for (side, word) in [(true, "yes"), (false, "no")] {
        let people = examples.clone().filter(|(_, answer)| *answer == side).map(|(person, _)| person);
        let (faces, people) = (people.clone().count(), people.collect::<HashSet<_>>().len());
        ensure!(
            faces >= FEWEST_FACES && people >= FOLDS,
            "{class} has too few examples: {faces} faces of {people} people are labelled {word}; \
             label at least {FEWEST_FACES} faces of {FOLDS} people each way"
        );
    }
    Ok(())
}

impl AttributeClassifier {
    /// Also gives its rates in cross-validation by person. `working` is called now and then.
    pub(super) fn train(
        method: Method,
        class: &str,
        examples: &Examples,
        working: &dyn Fn(),
    ) -> Result<(Self, Rates)> {
        check_enough(class, examples.people.iter().copied().zip(examples.answers.iter().copied()))?;
        let tunings = (method == Method::Svm).then(|| svm::tune(class, examples, working));
        let fit = |examples: &Examples| match &tunings {
            Some(tunings) => Vote::fit(examples, tunings).map(Self::Vote),
            None => Logistic::fit(examples).map(Self::Logistic),
        };
        let rates = examples.cross_validate(FOLDS, |known, held| Ok(fit(known)?.scores(held)))?;
        Ok((fit(examples)?, rates))
    }

    pub(super) fn method(&self) -> Method {
        match self {
            Self::Logistic(_) => Method::Default,
            Self::Vote(_) => Method::Svm,
        }
    }

    /// Positive for a face in the class, and higher when surer.
    pub(super) fn scores(&self, features: ArrayView2<'_, f32>) -> Vec<f32> {
        match self {
            Self::Logistic(logistic) => logistic.scores(features),
            Self::Vote(vote) => vote.scores(features),
        }
    }

    pub(super) fn write(&self, writer: &mut WeightsWriter, prefix: &str) {
        match self {
            Self::Logistic(logistic) => logistic.write(writer, prefix),
            Self::Vote(vote) => vote.write(writer, prefix),
        }
    }

    pub(super) fn read(file: &ModelFile<'_>, prefix: &str) -> Result<Self> {
        if file.holds::<f32>(&format!("{prefix}logistic")) {
            Logistic::read(file, prefix, Feature::Learned.width()).map(Self::Logistic)
        } else {
            Vote::read(file, prefix).map(Self::Vote)
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    /// One face in four is a yes, and has every tenth feature raised by `signal`.
    fn examples(method: Method, signal: f32, seed: u64) -> Examples {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let spread = if method == Method::Svm { 0.1 } else { 1.0 };
        let features = Array2::from_shape_fn((80, method.feature().width()), |(row, column)| {
            spread * (random.random_range(-1.0..1.0) + signal * f32::from(row % 4 == 0 && column % 10 == 0))
        });
        Examples { features, answers: (0..80).map(|row| row % 4 == 0).collect(), people: (0..80).collect() }
    }

    #[test]
    fn both_methods_learn_a_class_and_keep_it_through_saving() {
        for method in [Method::Default, Method::Svm] {
            let (classifier, rates) =
                AttributeClassifier::train(method, "scarf", &examples(method, 2.0, 1), &|| ()).unwrap();
            assert!(rates.accuracy() >= 0.95, "{method:?}: {rates:?}");
            let mut writer = WeightsWriter::default();
            classifier.write(&mut writer, "");
            let saved =
                AttributeClassifier::read(&weights::parse(&writer.finish().unwrap()).unwrap(), "").unwrap();
            let unseen = examples(method, 2.0, 2);
            let rates = Rates::of(unseen.answers.into_iter().zip(saved.scores(unseen.features.view())));
            assert!(saved.method() == method && rates.accuracy() >= 0.95, "{method:?}: {rates:?}");
        }
    }

    #[test]
    fn cross_validation_does_not_credit_memorised_noise() {
        let noise = examples(Method::Default, 0.0, 3);
        let (_, rates) = AttributeClassifier::train(Method::Default, "noise", &noise, &|| ()).unwrap();
        assert!(rates.accuracy() < 0.6, "{rates:?}");
    }

    #[test]
    fn many_pictures_of_two_people_are_too_few() {
        let examples = (0..100).map(|row| if row < 30 { (row % 2, true) } else { (row, false) });
        let message = check_enough("scarf", examples).unwrap_err().to_string();
        assert!(message.contains("30 faces of 2 people are labelled yes"), "{message}");
    }
}
