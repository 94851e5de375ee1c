//! Measuring the engines and the classifiers on labelled pictures.

mod first_hit;
mod nearest;
mod results;
mod test_set;
mod user;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use self::results::{BenchResults, ClassResult};
use self::test_set::TestSet;
use super::classify::{Method, Rates};
use super::describe::describe;
use super::detection::DetectorConfig;
use super::engine::{Engine, EngineKind};
use super::feature::{Feature, FeatureSource, FeatureTable};
use super::index::{Class, scored, shipped_classes};
use super::labels::Labels;
use super::store::Store;

/// The paper's three classes.
const STUDIED: [&str; 3] = ["eyeglasses", "moustache", "male"];

pub struct BenchOptions {
    /// Searches for each person.
    pub trials: usize,
    pub study: bool,
    /// A gallery whose trained classes are measured too.
    pub trained: Option<Store>,
}

fn class_result(test_set: &TestSet<'_>, column: usize, scores: &[f32], engine: &dyn Engine) -> ClassResult {
    let answers =
        test_set.rows.iter().zip(scores).filter_map(|(row, score)| Some((row.answers[column]?, *score)));
    let [mostly, ever] = [0.5, 0.0].map(|share| test_set.people_in(column, share));
    let [[fsha_10, fsha_20], [ever_fsha_10, ever_fsha_20]] =
        [&mostly, &ever].map(|people| first_hit::advantages(engine, test_set, people, |_| scores.to_vec()));
    let (people, ever_people) = (mostly.len(), ever.len());
    ClassResult {
        rates: Rates::of(answers),
        people,
        fsha_10,
        fsha_20,
        ever_people,
        ever_fsha_10,
        ever_fsha_20,
    }
}

pub fn bench(labels: &Labels, detection: &DetectorConfig, options: &BenchOptions) -> Result<BenchResults> {
    ensure!(
        labels.names_people,
        "the labels need a `person` column, since each person is searched for in turn"
    );
    let trained = options.trained.as_ref().map_or(Ok(Vec::new()), Store::classes)?;
    let (rows, vectors) = labels.faces(detection, describe)?;
    let (test_set, faces) = (TestSet::new(labels, rows), FeatureTable(vectors, detection.identity.clone()));
    let bar = (labels.listener.progress)(None, "measurements");
    let random = EngineKind::Random.prepare(&faces)?;
    let picsom = EngineKind::Picsom.prepare(&faces)?;
    let default = EngineKind::Default.prepare(&faces)?;
    let rounds = [("random", &random), ("picsom", &picsom), ("default", &default)].map(|(name, engine)| {
        bar.inc(1);
        (name, user::rounds(&**engine, &test_set, options.trials, detection.settings.seed))
    });

    let column = |name: &str| labels.classes.iter().position(|class| class == name);
    let measure = |method: Method, trained, engine: &dyn Engine| -> Result<BTreeMap<_, _>> {
        let classes = shipped_classes(&faces, method)?.into_iter().chain(scored(&faces, trained)?);
        let measured = classes.filter_map(|Class { name, scores }| {
            bar.inc(1);
            let attribute = class_result(&test_set, column(&name)?, &scores, engine);
            Some((name, attribute))
        });
        Ok(measured.collect())
    };
    let (svms, others) = trained.into_iter().partition(|(_, classifier)| classifier.method() == Method::Svm);
    let studied = STUDIED.into_iter().filter(|_| options.study);
    Ok(BenchResults {
        pictures: labels.rows.len(),
        faces: test_set.rows.len(),
        people: test_set.usual.len(),
        people_without_a_face: test_set.pictures.iter().filter(|&&count| count == 0).count(),
        nearest_same_person: nearest::same_person_share(faces.matrix(Feature::Identity)?.view(), &test_set),
        rounds: rounds.into(),
        attributes: measure(Method::Default, others, &*default)?,
        svm_attributes: measure(Method::Svm, svms, &*picsom)?,
        study: studied
            .filter_map(|name| Some((name, first_hit::study(&*picsom, &test_set, column(name)?))))
            .collect(),
    })
}
