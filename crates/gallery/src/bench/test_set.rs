//! The faces that the benchmark searches.

use crate::labels::{LabelRow, Labels};

/// The labelled faces, and what is true of each person.
pub(super) struct TestSet<'a> {
    /// One for each face.
    pub rows: Vec<&'a LabelRow>,
    /// For each person and class, the share of yes answers, counting pictures with no face too.
    pub usual: Vec<Vec<Option<f32>>>,
    /// How many faces each person has.
    pub pictures: Vec<usize>,
    /// How many pictures have no face.
    pub missed: usize,
}

impl<'a> TestSet<'a> {
    pub fn new(labels: &Labels, rows: Vec<&'a LabelRow>) -> Self {
        let mut by_person = vec![Vec::new(); labels.rows.iter().map(|row| row.person + 1).max().unwrap_or(0)];
        labels.rows.iter().for_each(|row| by_person[row.person].push(row));
        let share = |rows: &[&LabelRow], column: usize| {
            let answers: Vec<f32> =
                rows.iter().filter_map(|row| row.answers[column]).map(f32::from).collect();
            (!answers.is_empty()).then(|| answers.iter().sum::<f32>() / answers.len() as f32)
        };
        let usual =
            |rows: &Vec<&LabelRow>| (0..labels.classes.len()).map(|column| share(rows, column)).collect();
        let mut pictures = vec![0; by_person.len()];
        rows.iter().for_each(|row| pictures[row.person] += 1);
        let missed = labels.rows.len() - rows.len();
        Self { rows, usual: by_person.iter().map(usual).collect(), pictures, missed }
    }

    /// Those who have a face, and are in the class in more than `share` of their pictures.
    pub fn people_in(&self, column: usize, share: f32) -> Vec<usize> {
        (0..self.usual.len())
            .filter(|&person| self.pictures[person] > 0 && self.usual[person][column] > Some(share))
            .collect()
    }
}
