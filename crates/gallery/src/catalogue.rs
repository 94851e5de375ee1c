//! A gallery in memory, ready to search.

use std::sync::Arc;

use anyhow::Result;
use ndarray::ArcArray2;

use super::classify::{Classifier, Method, WORN};
use super::describe::{Feature, Features, shipped_svms};
use super::engine::{Engine, EngineKind, most_alike};
use super::store::Store;

#[derive(Debug, Clone, Copy)]
pub struct Choices {
    pub engine: EngineKind,
    /// Which classifiers answer for the classes that come with the program.
    pub shipped: Method,
}

/// A class, and each face's score for it.
pub(super) struct Class {
    pub name: String,
    pub scores: Vec<f32>,
}

pub(super) struct Catalogue {
    /// The store's number for each row.
    pub ids: Vec<i64>,
    pub engine: Box<dyn Engine>,
    pub classes: Vec<Class>,
    pub revision: i64,
    embedding: ArcArray2<f32>,
}

impl Catalogue {
    pub fn load(store: &Store, choices: Choices) -> Result<Arc<Self>> {
        store.read(|| {
            let (ids, revision) = (store.face_ids()?, store.revision()?);
            let mut classes = shipped_classes(store, choices.shipped)?;
            for trained in scored(store, store.classes()?)? {
                classes.retain(|class| class.name != trained.name);
                classes.push(trained);
            }
            let (engine, embedding) = (choices.engine.prepare(store)?, store.matrix(Feature::Embedding)?);
            Ok(Arc::new(Self { ids, engine, classes, revision, embedding }))
        })
    }

    pub fn row(&self, id: i64) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// The numbers of the faces most like the one in `row`, most alike first.
    pub fn similar(&self, row: usize, count: usize) -> Vec<i64> {
        most_alike(self.embedding.view(), row, count).into_iter().map(|other| self.ids[other]).collect()
    }
}

pub(super) fn shipped_classes(faces: &dyn Features, method: Method) -> Result<Vec<Class>> {
    if method == Method::Svm {
        return scored(faces, shipped_svms()?);
    }
    let worn = faces.matrix(Feature::Worn)?;
    Ok(WORN
        .iter()
        .zip(worn.columns())
        .map(|(name, scores)| Class { name: name.to_string(), scores: scores.to_vec() })
        .collect())
}

/// Holds one kind of feature in memory at a time, and only if a classifier needs it.
pub(super) fn scored(faces: &dyn Features, classifiers: Vec<(String, Classifier)>) -> Result<Vec<Class>> {
    let mut classes = Vec::new();
    for method in [Method::Default, Method::Svm] {
        let mut users = classifiers.iter().filter(|(_, classifier)| classifier.method() == method).peekable();
        if users.peek().is_some() {
            let features = faces.matrix(method.feature())?;
            classes.extend(users.map(|(name, classifier)| Class {
                name: name.clone(),
                scores: classifier.scores(features.view()),
            }));
        }
    }
    Ok(classes)
}
