//! From a network's vector, of any width, to an embedding.

use anyhow::Result;
use faceswarm_core::Embedding;
use linfa_linalg::eigh::{EigSort, EighInto};
use linfa_linalg::svd::SVDInto;
use ndarray::{Array2, ArrayView1, s};

/// Directions that whole groups share are shrunk by their variance to this power; 0.5 would even them all out.
const WHITENING: f64 = 0.25;
/// A share of the mean variance that is added to each, so that directions of mere noise are not enlarged.
const FLOOR: f64 = 0.1;

/// A row for each of the embedding's values, and a column for each of the network's.
pub(crate) struct Projection(pub Array2<f32>);

impl Projection {
    /// Keeps the directions in which the rows of `vectors` vary most.
    ///
    /// The signs and order of those directions hang on rounding, which differs between machines, and a gallery may
    /// move from one to another. So they are turned to lie as near as they can to the network's own first axes.
    pub fn fit(vectors: &Array2<f32>) -> Result<Self> {
        let (kept, vectors) = (vectors.ncols().min(Embedding::LEN), vectors.mapv(f64::from));
        let (variances, directions) = vectors.t().dot(&vectors).eigh_into()?.sort_eig_desc();
        let (variances, directions) = (variances.slice(s![..kept]), directions.slice(s![.., ..kept]));
        let mean = variances.sum() / kept as f64;
        let scaled = &directions * &variances.mapv(|variance| (variance / mean + FLOOR).powf(-WHITENING));
        let (Some(left), _, Some(right)) =
            directions.slice(s![..kept, ..]).to_owned().svd_into(true, true)?
        else {
            unreachable!("both sides were asked for")
        };
        let mut matrix = Array2::zeros((Embedding::LEN, vectors.ncols()));
        matrix
            .slice_mut(s![..kept, ..])
            .assign(&left.dot(&right).dot(&scaled.t()).mapv(|value| value as f32));
        Ok(Self(matrix))
    }

    pub fn apply(&self, vector: ArrayView1<'_, f32>) -> Option<Embedding> {
        Embedding::from_values(std::array::from_fn(|row| self.0.row(row).dot(&vector)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From -1 to 1, without a pattern.
    fn noise(row: usize, column: usize) -> f32 {
        (((row * 7919 + column * 104_729) as f64).sin() * 43_758.5).rem_euclid(2.0) as f32 - 1.0
    }

    #[test]
    fn what_varies_is_kept_wherever_it_lies_and_rounding_does_not_turn_it() {
        let size = |column| if column % 3 == 0 { 0.05 } else { 1.0 };
        let vectors = Array2::from_shape_fn((800, 192), |(row, column)| size(column) * noise(row, column));
        let rounded =
            &vectors + &Array2::from_shape_fn((800, 192), |(row, column)| 1e-3 * noise(column, row));
        let [here, there] = [&vectors, &rounded].map(|vectors| Projection::fit(vectors).unwrap());
        for row in 0..50 {
            let (one, other) = (vectors.row(row), &vectors.row(row) + &vectors.row(row + 1));
            let cosine = one.dot(&other) / (one.dot(&one) * other.dot(&other)).sqrt();
            let embedding = here.apply(one).unwrap();
            assert!((embedding.similarity(&here.apply(other.view()).unwrap()) - cosine).abs() < 0.05);
            assert!(embedding.similarity(&there.apply(one).unwrap()) > 0.99);
        }
    }
}
