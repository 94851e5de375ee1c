//! Learning classes from labelled pictures.

use anyhow::{Result, ensure};
use ndarray::{Array2, ArrayView2, Axis};

use super::classify::{AttributeClassifier, Examples, Method, Rates, check_enough};
use super::describe::describe;
use super::detection::DetectorConfig;
use super::eigen::{self, Bases};
use super::error::Error;
use super::feature::{FeatureSource, FeatureTable, SHIPPED_CLASSES};
use super::labels::{LabelRow, Labels};
use super::listener::Listener;
use super::note::Note;
use super::store::Store;
use super::weights::WeightsWriter;

/// Below this, the paper found that a filter hardly helps.
const USEFUL_ACCURACY: f32 = 0.8;

/// Learns the classes of `labels` and saves all of them, or none. The pictures are not stored.
/// The classes that come with the program are replaced only if `replace_shipped` is set.
pub fn train(
    store: impl FnOnce() -> Result<Store>,
    labels: &Labels,
    replace_shipped: bool,
    method: Method,
    detection: &DetectorConfig,
) -> Result<Vec<(String, Rates)>> {
    let is_new =
        |column: &usize| replace_shipped || !SHIPPED_CLASSES.contains(&labels.classes[*column].as_str());
    let columns: Vec<_> = (0..labels.classes.len()).filter(is_new).collect();
    ensure!(!columns.is_empty(), Error::NoNewClass);
    for &column in &columns {
        let answers = labels.rows.iter().filter_map(|row| Some((row.person, row.answers[column]?)));
        check_enough(&labels.classes[column], answers)?;
    }
    let store = store()?;
    if !labels.names_people {
        (labels.listener.tell)(Note::NoPersonColumn);
    }
    let (rows, vectors) = labels.faces(detection, describe)?;
    let features = FeatureTable(vectors, detection.identity.clone()).matrix(method.feature())?;
    let learn = |column: usize| {
        learn(method, &labels.classes[column], column, &rows, features.view(), labels.listener)
    };
    let learned = columns.iter().copied().map(learn).collect::<Result<Vec<_>>>()?;
    let classes = || columns.iter().map(|&column| &labels.classes[column]).zip(&learned);
    store.write(|| {
        classes().try_for_each(|(class, (classifier, rates))| store.save_class(class, classifier, *rates))
    })?;
    Ok(classes().map(|(class, (_, rates))| (class.clone(), *rates)).collect())
}

fn learn(
    method: Method,
    class: &str,
    column: usize,
    rows: &[&LabelRow],
    features: ArrayView2<'_, f32>,
    listener: Listener,
) -> Result<(AttributeClassifier, Rates)> {
    let answered: Vec<_> = (0..rows.len()).filter(|&face| rows[face].answers[column].is_some()).collect();
    let examples = Examples {
        features: features.select(Axis(0), &answered),
        answers: rows.iter().filter_map(|row| row.answers[column]).collect(),
        people: answered.iter().map(|&face| rows[face].person).collect(),
    };
    let bar = (listener.progress)(None, &format!("validations of {class}"));
    let (classifier, rates) = AttributeClassifier::train(method, class, &examples, &|| bar.inc(1))?;
    if rates.accuracy() < USEFUL_ACCURACY {
        let percent = (100.0 * rates.accuracy()).floor();
        (listener.tell)(Note::WeakClass { class: class.into(), percent });
    }
    Ok((classifier, rates))
}

/// The recipe of `models/gallery-baseline.safetensors`: the SVD bases, and an SVM vote for each class.
/// Users' classes rest on the bases, so the built-in ones are kept unless `new_bases` is set.
pub fn fit_baseline(labels: &Labels, new_bases: bool, detection: &DetectorConfig) -> Result<Vec<u8>> {
    ensure!(labels.rows.len() > eigen::WIDTH, "the SVD needs more than {} pictures", eigen::WIDTH);
    let (rows, patches) = labels.faces(detection, |face| face.aligned.patch())?;
    let bases = if new_bases { Bases::fit(&patches)? } else { Bases::built_in()? };
    let mut writer = WeightsWriter::default();
    bases.write(&mut writer);
    let values = patches.iter().flat_map(|patch| bases.features(patch)).collect();
    let features = Array2::from_shape_vec((patches.len(), eigen::WIDTH), values)?;
    for (column, class) in
        labels.classes.iter().enumerate().filter(|(_, class)| SHIPPED_CLASSES.contains(&class.as_str()))
    {
        let (classifier, rates) = learn(Method::Svm, class, column, &rows, features.view(), labels.listener)?;
        (labels.listener.tell)(Note::Fitted { class: class.clone(), rates });
        classifier.write(&mut writer, &format!("{class}."));
    }
    writer.finish()
}
