//! How often the nearest other face shows the same person.

use ndarray::{ArrayView2, Axis};

use super::test_set::TestSet;
use crate::matrix::{CHUNK, highest};

/// A picture in which no face was found counts as wrong.
pub(super) fn same_person_share(identities: ArrayView2<'_, f32>, test_set: &TestSet<'_>) -> f32 {
    let (mut faces, mut right) = (0.., 0);
    for chunk in identities.axis_chunks_iter(Axis(0), CHUNK) {
        for (similarities, face) in chunk.dot(&identities.t()).rows().into_iter().zip(&mut faces) {
            let nearest =
                highest(similarities.iter().copied().zip(0..).filter(|(_, other)| *other != face), 1);
            right += nearest
                .iter()
                .filter(|&&other| test_set.rows[other].person == test_set.rows[face].person)
                .count();
        }
    }
    right as f32 / (test_set.rows.len() + test_set.missed) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labels::Labels;

    #[test]
    fn a_face_is_not_its_own_neighbour_and_a_missed_one_counts_as_wrong() {
        let labels = Labels::of([0, 0, 1, 1].into_iter().map(|person| (person, false)));
        let test_set = TestSet::new(&labels, labels.rows[..3].iter().collect());
        let identities = ndarray::array![[1.0, 0.0], [0.8, 0.6], [0.0, 1.0]];
        assert_eq!(same_person_share(identities.view(), &test_set), 0.5);
    }
}
