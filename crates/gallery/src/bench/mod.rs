//! Measuring the engines and the classifiers on labelled pictures.

mod first_hit;
mod report;
mod user;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use self::report::{Attribute, Report};
use super::catalogue::{Class, scored, shipped_classes};
use super::classify::{Method, Rates};
use super::describe::{Description, Descriptions};
use super::engine::{Engine, EngineKind};
use super::finder::{Finder, progress};
use super::labels::{Labels, Row};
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

/// The labelled faces, and what is true of each person.
struct Subjects<'a> {
    /// One for each face.
    rows: Vec<&'a Row>,
    /// For each person and class, the share of yes answers, counting pictures with no face too.
    usual: Vec<Vec<Option<f32>>>,
    /// How many faces each person has.
    pictures: Vec<usize>,
}

impl<'a> Subjects<'a> {
    fn new(labels: &Labels, rows: Vec<&'a Row>) -> Self {
        let mut by_person = vec![Vec::new(); labels.rows.iter().map(|row| row.person + 1).max().unwrap_or(0)];
        labels.rows.iter().for_each(|row| by_person[row.person].push(row));
        let share = |rows: &[&Row], column: usize| {
            let answers: Vec<f32> =
                rows.iter().filter_map(|row| row.answers[column]).map(f32::from).collect();
            (!answers.is_empty()).then(|| answers.iter().sum::<f32>() / answers.len() as f32)
        };
        let usual = |rows: &Vec<&Row>| (0..labels.classes.len()).map(|column| share(rows, column)).collect();
        let mut pictures = vec![0; by_person.len()];
        rows.iter().for_each(|row| pictures[row.person] += 1);
        Self { rows, usual: by_person.iter().map(usual).collect(), pictures }
    }

    /// Those who have a face, and are in the class in more than `share` of their pictures.
    fn people_in(&self, column: usize, share: f32) -> Vec<usize> {
        (0..self.usual.len())
            .filter(|&person| self.pictures[person] > 0 && self.usual[person][column] > Some(share))
            .collect()
    }

    fn attribute(&self, column: usize, scores: &[f32], engine: &dyn Engine) -> Attribute {
        let answers =
            self.rows.iter().zip(scores).filter_map(|(row, score)| Some((row.answers[column]?, *score)));
        let [mostly, ever] = [0.5, 0.0].map(|share| self.people_in(column, share));
        let [[fsha_10, fsha_20], [ever_fsha_10, ever_fsha_20]] =
            [&mostly, &ever].map(|people| first_hit::advantages(engine, self, people, |_| scores.to_vec()));
        let (people, ever_people) = (mostly.len(), ever.len());
        Attribute {
            rates: Rates::of(answers),
            people,
            fsha_10,
            fsha_20,
            ever_people,
            ever_fsha_10,
            ever_fsha_20,
        }
    }
}

pub fn bench(labels: &Labels, finder: &Finder, options: &BenchOptions) -> Result<Report> {
    ensure!(
        labels.names_people,
        "the labels need a `person` column, since each person is searched for in turn"
    );
    let trained = options.trained.as_ref().map_or(Ok(Vec::new()), Store::classes)?;
    let (rows, descriptions) = labels.faces(finder, Description::new)?;
    let (subjects, faces) = (Subjects::new(labels, rows), Descriptions(descriptions));
    let bar = progress(None, "measurements");
    let random = EngineKind::Random.prepare(&faces)?;
    let picsom = EngineKind::Picsom.prepare(&faces)?;
    let default = EngineKind::Default.prepare(&faces)?;
    let rounds = [("random", &random), ("picsom", &picsom), ("default", &default)].map(|(name, engine)| {
        bar.inc(1);
        (name, user::rounds(&**engine, &subjects, options.trials, finder.settings.seed))
    });

    let column = |name: &str| labels.classes.iter().position(|class| class == name);
    let measure = |method: Method, trained, engine: &dyn Engine| -> Result<BTreeMap<_, _>> {
        let classes = shipped_classes(&faces, method)?.into_iter().chain(scored(&faces, trained)?);
        let measured = classes.filter_map(|Class { name, scores }| {
            bar.inc(1);
            let attribute = subjects.attribute(column(&name)?, &scores, engine);
            Some((name, attribute))
        });
        Ok(measured.collect())
    };
    let (svms, others) = trained.into_iter().partition(|(_, classifier)| classifier.method() == Method::Svm);
    let studied = STUDIED.into_iter().filter(|_| options.study);
    Ok(Report {
        pictures: labels.rows.len(),
        faces: subjects.rows.len(),
        people: subjects.usual.len(),
        people_without_a_face: subjects.pictures.iter().filter(|&&count| count == 0).count(),
        rounds: rounds.into(),
        attributes: measure(Method::Default, others, &*default)?,
        svm_attributes: measure(Method::Svm, svms, &*picsom)?,
        study: studied
            .filter_map(|name| Some((name, first_hit::study(&*picsom, &subjects, column(name)?))))
            .collect(),
    })
}
