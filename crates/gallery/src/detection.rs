//! The detector, as the gallery uses it on photos.

use anyhow::Result;
use faceswarm_core::identity::Measurement;
use faceswarm_core::{Detector, Face, Model, Settings};
use faceswarm_pictures::pixels::Picture;
use faceswarm_pictures::portrait::prominence;

use super::sighting::{Sighting, identify};

/// What the search flags chose.
pub struct DetectorConfig {
    pub model: Model,
    pub settings: Settings,
}

impl DetectorConfig {
    /// Uses one thread, since photos are searched side by side.
    pub(super) fn identify_all(&self, photo: &Picture) -> Result<Vec<(Face, Measurement)>> {
        let mut settings = self.settings.clone();
        settings.threads = 1;
        let mut detector = Detector::new(&self.model, &settings)?;
        Ok(detector
            .detect_image(photo.view())
            .iter()
            .map(|face| (*face, identify(photo.view(), face)))
            .collect())
    }

    /// The face that is large and near the middle comes first.
    pub(super) fn sightings(&self, photo: Picture) -> Result<Vec<Sighting>> {
        let mut faces = self.identify_all(&photo)?;
        faces.sort_by(|(a, _), (b, _)| prominence(b, &photo).total_cmp(&prominence(a, &photo)));
        let colours = photo.into_rgb();
        Ok(faces.into_iter().map(|(face, identity)| Sighting::new(&colours, &face, identity)).collect())
    }
}
