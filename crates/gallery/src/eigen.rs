//! The five published features: the face, each eye, the nose and the mouth, each reduced by SVD.

use std::ops::Range;

use anyhow::Result;
use faceswarm_core::network::ModelFile;
use linfa_linalg::eigh::{EigSort, Eigh};
use linfa_linalg::qr::QRInto;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::weights::{self, WeightsWriter};

/// How many values the five features have together.
pub(super) const WIDTH: usize = 290;

/// A box in the aligned patch, and the columns that its feature takes among the five.
#[derive(Debug)]
pub(super) struct Part {
    pub name: &'static str,
    xs: Range<usize>,
    ys: Range<usize>,
    pub columns: Range<usize>,
}

/// The sizes are the paper's. It gives no positions, so each box is centred on its organ.
pub(super) static PARTS: [Part; 5] = [
    Part { name: "face", xs: 0..46, ys: 0..56, columns: 0..150 },
    Part { name: "left_eye", xs: 4..28, ys: 16..32, columns: 150..180 },
    Part { name: "right_eye", xs: 20..44, ys: 16..32, columns: 180..210 },
    Part { name: "nose", xs: 13..34, ys: 21..42, columns: 210..240 },
    Part { name: "mouth", xs: 6..42, ys: 32..50, columns: 240..290 },
];

impl Part {
    /// With mean 0 and length 1, so that exposure and contrast do not count.
    fn pixels(&self, patch: &Array2<f32>) -> Array1<f32> {
        let mut pixels: Array1<f32> =
            patch.slice(s![self.ys.clone(), self.xs.clone()]).iter().copied().collect();
        pixels -= pixels.sum() / pixels.len() as f32;
        pixels /= (pixels.dot(&pixels) + 1.0).sqrt();
        pixels
    }

    pub fn of<'a>(&self, features: ArrayView2<'a, f32>) -> ArrayView2<'a, f32> {
        features.slice_move(s![.., self.columns.clone()])
    }
}

/// For each part, its mean and its leading singular vectors as rows.
pub(super) struct Bases(Vec<(Array1<f32>, Array2<f32>)>);

impl Bases {
    /// Needs more patches than a feature has values.
    pub fn fit(patches: &[Array2<f32>]) -> Result<Self> {
        let fit_part = |part: &Part| {
            let mut rows = Array2::zeros((0, part.xs.len() * part.ys.len()));
            for patch in patches {
                rows.push_row(part.pixels(patch).view())?;
            }
            let mean = rows.sum_axis(Axis(0)) / patches.len() as f32;
            rows -= &mean;
            Ok((mean, leading_singular_vectors(&rows, part.columns.len())?))
        };
        Ok(Self(PARTS.iter().map(fit_part).collect::<Result<_>>()?))
    }

    pub fn features(&self, patch: &Array2<f32>) -> Vec<f32> {
        let parts = PARTS.iter().zip(&self.0);
        parts.flat_map(|(part, (mean, basis))| basis.dot(&(part.pixels(patch) - mean))).collect()
    }

    pub fn write(&self, writer: &mut WeightsWriter) {
        for (part, (mean, basis)) in PARTS.iter().zip(&self.0) {
            writer.vector(&format!("{}.mean", part.name), &mean.to_vec());
            writer.matrix(&format!("{}.basis", part.name), basis.t());
        }
    }

    pub fn built_in() -> Result<Self> {
        Self::read(&weights::parse(faceswarm_models::GALLERY_BASELINE)?)
    }

    fn read(file: &ModelFile<'_>) -> Result<Self> {
        let read_part = |part: &Part| {
            let basis = weights::matrix(file, &format!("{}.basis", part.name), part.columns.len())?;
            Ok((
                weights::vector(file, &format!("{}.mean", part.name))?,
                basis.t().as_standard_layout().into_owned(),
            ))
        };
        Ok(Self(PARTS.iter().map(read_part).collect::<Result<_>>()?))
    }
}

/// A truncated SVD by subspace iteration: the whole one of thousands of faces would take minutes.
fn leading_singular_vectors(rows: &Array2<f32>, count: usize) -> Result<Array2<f32>> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let width = (count + 30).min(rows.ncols());
    let mut span = Array2::from_shape_simple_fn((rows.ncols(), width), || random.random_range(-1.0..1.0));
    for _ in 0..6 {
        span = rows.t().dot(&rows.dot(&span)).qr_into()?.generate_q();
    }
    let projected = rows.dot(&span);
    let (_, directions) = projected.t().dot(&projected).eigh()?.sort_eig_desc();
    Ok(directions.slice(s![.., ..count]).t().dot(&span.t()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_have_the_published_sizes() {
        let sizes = PARTS.each_ref().map(|part| (part.xs.len(), part.ys.len(), part.columns.len()));
        assert_eq!(sizes, [(46, 56, 150), (24, 16, 30), (24, 16, 30), (21, 21, 30), (36, 18, 50)]);
    }

    #[test]
    fn the_directions_of_most_spread_come_first() {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        let rows = Array2::from_shape_fn((400, 60), |(_, column)| {
            let spread = [(41, 30.0), (7, 10.0)].iter().find(|(at, _)| *at == column).map_or(1.0, |at| at.1);
            random.random_range(-spread..spread)
        });
        let vectors = leading_singular_vectors(&rows, 2).unwrap();
        assert!(vectors[(0, 41)].abs() > 0.99 && vectors[(1, 7)].abs() > 0.99);
    }
}
