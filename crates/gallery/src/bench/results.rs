//! What the benchmark found, as JSON or as tables.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::first_hit::StudyPoint;
use super::user::Rounds;
use crate::classify::Rates;

#[derive(Serialize)]
pub struct BenchResults {
    pub(super) pictures: usize,
    pub(super) faces: usize,
    pub(super) people: usize,
    pub(super) people_without_a_face: usize,
    /// The share of the pictures whose face's nearest other face shows the same person.
    pub(super) nearest_same_person: f32,
    pub(super) rounds: BTreeMap<&'static str, Rounds>,
    /// The default classifiers, with the default engine.
    pub(super) attributes: BTreeMap<String, ClassResult>,
    /// The published SVMs, with PicSOM.
    pub(super) svm_attributes: BTreeMap<String, ClassResult>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) study: BTreeMap<&'static str, Vec<StudyPoint>>,
}

/// FSHA is over the people who are in the class in most of their pictures, and then in any.
#[derive(Serialize)]
pub(super) struct ClassResult {
    #[serde(flatten)]
    pub rates: Rates,
    pub people: usize,
    pub fsha_10: f32,
    pub fsha_20: f32,
    pub ever_people: usize,
    pub ever_fsha_10: f32,
    pub ever_fsha_20: f32,
}

/// A dash where there was nothing to measure.
fn figure(value: f32) -> String {
    if value.is_finite() { format!("{value:.1}") } else { "-".into() }
}

impl fmt::Display for BenchResults {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pictures, faces, people, people_without_a_face: lost, .. } = self;
        writeln!(out, "{faces} faces in {pictures} pictures of {people} people ({lost} without a face)")?;
        let nearest = figure(100.0 * self.nearest_same_person);
        writeln!(out, "The nearest other face is the same person for {nearest}% of the pictures\n")?;
        writeln!(out, "{:<16}{:>8}{:>8}{:>8}", "Rounds to find", "median", "90%", "mean")?;
        for (engine, Rounds { median, p90, mean }) in &self.rounds {
            writeln!(out, "{engine:<16}{median:>8}{p90:>8}{mean:>8.1}")?;
        }
        writeln!(
            out,
            "The simulated user is a stand-in for a person, and favours features trained on labels like its own."
        )?;
        for (title, attributes) in [("Default", &self.attributes), ("SVMs and PicSOM", &self.svm_attributes)]
        {
            writeln!(
                out,
                "\n{title:<16}{:>8}{:>8}{:>28}{:>28}",
                "TPR %", "TNR %", "FSHA 10 / 20, mostly (n)", "ever (n)"
            )?;
            for (name, it) in attributes {
                let group =
                    |at_10, at_20, people| format!("{} / {} ({people})", figure(at_10), figure(at_20));
                let [tpr, tnr] = [it.rates.tpr, it.rates.tnr].map(|rate| figure(100.0 * rate));
                let mostly = group(it.fsha_10, it.fsha_20, it.people);
                let ever = group(it.ever_fsha_10, it.ever_fsha_20, it.ever_people);
                writeln!(out, "{name:<16}{tpr:>8}{tnr:>8}{mostly:>28}{ever:>28}")?;
            }
        }
        for (name, points) in &self.study {
            writeln!(out, "\n{:<32}{:>8}{:>8}", format!("FSHA by accuracy, {name}"), "T = 10", "T = 20")?;
            for StudyPoint { accuracy, fsha_10, fsha_20 } in points {
                writeln!(out, "{accuracy:<32.2}{:>8}{:>8}", figure(*fsha_10), figure(*fsha_20))?;
            }
        }
        Ok(())
    }
}
