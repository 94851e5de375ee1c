//! A gallery in memory, ready to search.

use std::sync::Arc;

use anyhow::Result;

use super::classify::{AttributeClassifier, Method, shipped_svms};
use super::engine::{Engine, EngineKind};
use super::feature::{Feature, FeatureSource, SHIPPED_CLASSES};
use super::store::Store;

#[derive(Debug, Clone, Copy)]
pub struct IndexOptions {
    pub engine: EngineKind,
    /// Which classifiers answer for the classes that come with the program.
    pub shipped: Method,
}

/// A class, and each face's score for it.
pub(super) struct Class {
    pub name: String,
    pub scores: Vec<f32>,
}

pub(super) struct Index {
    /// The store's number for each row.
    pub ids: Vec<i64>,
    pub engine: Box<dyn Engine>,
    pub classes: Vec<Class>,
    pub revision: i64,
}

impl Index {
    pub fn load(store: &Store, options: IndexOptions) -> Result<Arc<Self>> {
        store.group_new_faces()?;
        store.read(|| {
            let (ids, revision) = (store.face_ids()?, store.revision()?);
            let mut classes = shipped_classes(store, options.shipped)?;
            for trained in scored(store, store.classes()?)? {
                classes.retain(|class| class.name != trained.name);
                classes.push(trained);
            }
            Ok(Arc::new(Self { ids, engine: options.engine.prepare(store)?, classes, revision }))
        })
    }

    pub fn row(&self, id: i64) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }
}

pub(super) fn shipped_classes(faces: &dyn FeatureSource, method: Method) -> Result<Vec<Class>> {
    if method == Method::Svm {
        return scored(faces, shipped_svms()?);
    }
    let scores = faces.matrix(Feature::ShippedScores)?;
    Ok(SHIPPED_CLASSES
        .iter()
        .zip(scores.columns())
        .map(|(name, scores)| Class { name: name.to_string(), scores: scores.to_vec() })
        .collect())
}

/// Holds one kind of feature in memory at a time, and only if a classifier needs it.
pub(super) fn scored(
    faces: &dyn FeatureSource,
    classifiers: Vec<(String, AttributeClassifier)>,
) -> Result<Vec<Class>> {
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
