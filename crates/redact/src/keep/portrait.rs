//! Someone who is to be spared.

use std::path::Path;

use faceswarm_core::Embedding;
use faceswarm_core::people::Known;

pub struct Portrait {
    /// For messages: "Ann", or "the person in a.jpg".
    pub(super) who: String,
    pub(super) face: Embedding,
    /// The people who are known to be someone else.
    others: Vec<Embedding>,
}

impl Portrait {
    pub fn of_photo(photo: &Path, face: Embedding) -> Self {
        Self { who: format!("the person in {}", photo.display()), face, others: Vec::new() }
    }

    /// One of the `known`.
    pub fn of_name(name: &str, face: Embedding, known: &Known) -> Self {
        let others =
            known.people().iter().filter(|(other, _)| **other != *name).map(|(_, face)| face.clone());
        Self { who: name.into(), face, others: others.collect() }
    }

    /// A face that is more like her sister is a stranger's, however like her it is.
    pub(super) fn similarity(&self, face: &Embedding) -> f32 {
        let similarity = self.face.similarity(face);
        let is_anothers = self.others.iter().any(|other| other.similarity(face) >= similarity);
        if is_anothers { similarity.min(0.0) } else { similarity }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_face_that_is_more_like_another_name_is_not_this_one() {
        let look = |x, y| Embedding::from_values(std::array::from_fn(|i| [x, y, 0.0][i.min(2)])).unwrap();
        let known = Known::new([("Ann".into(), vec![look(1.0, 0.0)]), ("Bea".into(), vec![look(0.0, 1.0)])]);
        let ann = Portrait::of_name("Ann", look(1.0, 0.0), &known);
        assert_eq!([look(4.0, 3.0), look(3.0, 4.0)].map(|face| ann.similarity(&face)), [0.8, 0.0]);
    }
}
