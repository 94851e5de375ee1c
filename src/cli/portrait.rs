//! The person that a photo is of, for the commands that are given one.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use faceswarm_core::{Detector, Embedding, IdentityModel, Model, Recogniser, Settings};
use faceswarm_pictures::picture;
use faceswarm_pictures::portrait::prominence;

use crate::messages::say;

/// Another face with this share of the chosen one's prominence might have been the one that was meant.
const RIVAL: f32 = 0.7;

pub(crate) struct Portraits {
    detector: Detector,
    recogniser: Recogniser,
}

impl Portraits {
    pub fn new(model: &IdentityModel) -> Self {
        let detector = Detector::new(&Model::default(), &Settings::default());
        Self {
            detector: detector.expect("the default settings are sound"),
            recogniser: Recogniser::new(model),
        }
    }

    pub fn threshold(&self) -> f32 {
        self.recogniser.threshold()
    }

    /// The embedding of the large face near the middle of `photo`.
    pub fn embed(&mut self, photo: &Path) -> Result<Embedding> {
        self.embed_main_face(photo, true)
    }

    /// The same, but it fails if another face might be the one that is meant.
    pub fn embed_without_doubt(&mut self, photo: &Path) -> Result<Embedding> {
        self.embed_main_face(photo, false)
    }

    fn embed_main_face(&mut self, photo: &Path, may_guess: bool) -> Result<Embedding> {
        let (picture, name) = (picture::load(photo)?, photo.display());
        let mut faces = self.detector.detect_image(picture.view()).to_vec();
        faces.sort_by(|a, b| prominence(b, &picture).total_cmp(&prominence(a, &picture)));
        let face = faces.first().with_context(|| format!("no face was found in {name}"))?;
        if faces.get(1).is_some_and(|next| prominence(next, &picture) > RIVAL * prominence(face, &picture)) {
            let (count, x, y) = (faces.len(), face.pose.cx, face.pose.cy);
            ensure!(may_guess, "{name} shows {count} faces, and it is unclear which is meant; crop it");
            say!(
                "{name} shows {count} faces; the one at {x:.0},{y:.0} is taken, so crop it to choose another"
            );
        }
        self.recogniser.embed(picture.view(), face).with_context(|| {
            format!(
                "the face in {name} is too small, blurred or turned away to be known; try a clearer photo"
            )
        })
    }
}
