//! The detector, as the gallery uses it on photos.

use anyhow::Result;
use faceswarm_core::identity::{Measurement, measure};
use faceswarm_core::{Detector, Face, IdentityModel, Model, Recogniser, Settings};
use faceswarm_pictures::pixels::Picture;
use faceswarm_pictures::portrait::prominence;

use super::sighting::Sighting;

/// What the search flags chose, and the gallery's identity model.
pub struct DetectorConfig {
    pub model: Model,
    pub settings: Settings,
    pub identity: IdentityModel,
}

impl DetectorConfig {
    /// Uses one thread, since photos are searched side by side.
    pub(super) fn identify_all(&self, photo: &Picture) -> Result<Vec<(Face, Measurement)>> {
        let mut settings = self.settings.clone();
        settings.threads = 1;
        let mut detector = Detector::new(&self.model, &settings)?;
        let mut recogniser = Recogniser::new(&self.identity);
        Ok(detector
            .detect_image(photo.view())
            .iter()
            .map(|face| (*face, measure(&mut recogniser, photo.view(), face)))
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
