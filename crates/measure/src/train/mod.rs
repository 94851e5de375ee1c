//! Training the published classifier from folders of patches.

mod solver;
mod validation;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use faceswarm_files::walk;
use faceswarm_pictures::picture;
use image::imageops::{self, FilterType};
use rayon::prelude::*;

use self::solver::Example;
pub use self::validation::{Trial, choose};
use faceswarm_core::svm::{self, AREA, SIDE};

/// About 3 GB of features.
const MAX_PATCHES: usize = 2_000_000;
/// The mean of every equalised patch. Taking it away leaves the plane's margins the same, and the solver far faster.
const MEAN: f32 = 0.5;

/// Equalised patches with their labels and folds.
#[derive(Debug)]
pub struct Patches {
    features: Vec<[f32; AREA]>,
    is_face: Vec<bool>,
    folds: Vec<usize>,
    /// Why each file that was left out could not be read.
    pub unreadable: Vec<anyhow::Error>,
}

/// A trained plane over features from 0 to 1.
#[derive(Debug)]
pub struct Trained {
    pub weights: Vec<f32>,
    pub bias: f32,
    /// The share of its own training patches that it misjudges.
    pub error: f64,
}

impl Patches {
    /// Each folder is cut into `folds` runs of neighbouring names. Copies of one face tend to be
    /// named alike, and would flatter a large C if they were dealt to different folds.
    pub fn load(faces: &[PathBuf], others: &[PathBuf], folds: usize) -> Result<Self> {
        let mut patches =
            Self { features: Vec::new(), is_face: Vec::new(), folds: Vec::new(), unreadable: Vec::new() };
        for (folders, is_face) in [(faces, true), (others, false)] {
            for folder in folders {
                patches.add_folder(folder, is_face, folds)?;
            }
        }
        Ok(patches)
    }

    fn add_folder(&mut self, folder: &Path, is_face: bool, folds: usize) -> Result<()> {
        ensure!(folder.is_dir(), "{} is not a folder; name a folder of patches", folder.display());
        let room = MAX_PATCHES - self.features.len();
        let paths = walk::pictures_under(folder).take(room + 1).collect::<Result<Vec<_>>>()?;
        ensure!(paths.len() <= room, "there are more than {MAX_PATCHES} patches; train on a sample");
        let (before, failed_before) = (self.features.len(), self.unreadable.len());
        for loaded in paths.par_iter().map(|path| features(path)).collect::<Vec<_>>() {
            match loaded {
                Ok(features) => self.features.push(features),
                Err(error) => self.unreadable.push(error),
            }
        }
        let count = self.features.len() - before;
        let cause = self.unreadable.get(failed_before).map_or(String::new(), |error| format!(" ({error:#})"));
        ensure!(
            count >= folds,
            "{} holds {count} usable patches, and at least {folds} are needed{cause}",
            folder.display()
        );
        self.is_face.resize(before + count, is_face);
        self.folds.extend((0..count).map(|index| index * folds / count));
        Ok(())
    }

    /// How many are faces, and how many are not.
    pub fn counts(&self) -> [usize; 2] {
        [true, false].map(|kind| self.is_face.iter().filter(|&&is_face| is_face == kind).count())
    }

    /// Calls `trained` once for each cost and fold.
    pub fn cross_validate(&self, costs: &[f32], trained: impl Fn() + Sync) -> Vec<Trial> {
        validation::cross_validate(&self.examples(), &self.folds, costs, trained)
    }

    pub fn train(&self, cost: f32) -> Trained {
        let examples = self.examples();
        let plane = solver::fit(&examples, cost);
        let (bias, error) = (plane.bias - MEAN * plane.weights.iter().sum::<f32>(), plane.error(&examples));
        Trained { weights: plane.weights, bias, error }
    }

    fn examples(&self) -> Vec<Example<'_>> {
        self.features
            .iter()
            .zip(&self.is_face)
            .map(|(features, &is_face)| Example { features, is_face })
            .collect()
    }
}

/// The patch as the search would show it to the classifier.
fn features(path: &Path) -> Result<[f32; AREA]> {
    let mut patch = picture::load_gray(path)?;
    let (width, height) = patch.dimensions();
    let is_square = width.abs_diff(height) <= width / 10;
    ensure!(is_square, "{} is {width}x{height}, but a patch must be square; crop it", path.display());
    if (width, height) != (SIDE as u32, SIDE as u32) {
        patch = imageops::resize(&patch, SIDE as u32, SIDE as u32, FilterType::Triangle);
    }
    let features = svm::features(&patch);
    Ok(std::array::from_fn(|index| features[index] - MEAN))
}
