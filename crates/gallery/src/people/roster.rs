//! Every face, with all that bears on who it is.

use std::collections::HashSet;

use ndarray::Array2;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub face: i64,
    /// Equal for the faces of one photo or frame, which are never one person.
    pub picture: usize,
    pub is_reliable: bool,
    /// `None` until it is grouped.
    pub person: Option<i64>,
    pub is_confirmed: bool,
}

#[derive(Default)]
pub(crate) struct Roster {
    /// By the faces' numbers.
    pub entries: Vec<Entry>,
    /// A row of length 1 for each entry.
    pub identities: Array2<f32>,
    /// An entry's row, and a person that it is not.
    pub rejections: Vec<(usize, i64)>,
    /// The people that the user has named or hidden.
    pub known: HashSet<i64>,
}

impl Roster {
    pub fn rows_of(&self, person: i64) -> Vec<usize> {
        (0..self.entries.len()).filter(|&row| self.entries[row].person == Some(person)).collect()
    }

    /// Which of a person's `rows` they are matched by: the confirmed ones if there are any, and of those the clear ones.
    pub fn witnesses(&self, rows: &[usize]) -> Vec<usize> {
        let rank = |row: usize| (self.entries[row].is_confirmed, self.entries[row].is_reliable);
        let best = rows.iter().map(|&row| rank(row)).max();
        rows.iter().copied().filter(|&row| Some(rank(row)) == best).collect()
    }

    /// Clear faces that nobody has grouped, each in a picture of its own.
    pub fn of(identities: Array2<f32>) -> Self {
        let entry = |row| Entry {
            face: row as i64,
            picture: row,
            is_reliable: true,
            person: None,
            is_confirmed: false,
        };
        Self { entries: (0..identities.nrows()).map(entry).collect(), identities, ..Self::default() }
    }

    /// Face `n` shows person `n` modulo `people`. Two faces of one person have a similarity of about 0.7.
    #[cfg(test)]
    pub fn generated(faces: usize, people: usize) -> Self {
        use rand::{Rng, SeedableRng};

        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        let centres = Array2::from_shape_simple_fn((people, 128), || random.random_range(-0.128..0.128));
        Self::of(Array2::from_shape_fn((faces, 128), |(face, at)| {
            centres[(face % people, at)] + random.random_range(-0.084..0.084)
        }))
    }
}
