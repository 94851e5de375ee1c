//! Other makers' face recognisers, in ONNX, as identity models.
//!
//! Nothing is known of a network beforehand. It is shown a sheet of faces of nobody, and all that it needs is derived
//! from its answers: see `models/onnx.md`. It is a part of the `faceswarm` program, with no stable interface.

mod cache;
mod calibration;
mod network;
mod probes;
mod projection;

use std::path::Path;
use std::sync::{Arc, Once};

use anyhow::{Result, ensure};
use faceswarm_core::identity::OutsideNetwork;
use faceswarm_core::{Embedding, IdentityModel};

use self::calibration::Calibration;
use self::network::{Network, Scaling};
use self::projection::Projection;

pub const MAX_BYTES: usize = 1 << 30;
/// Change it whenever one file would give other embeddings, so that caches and galleries take it for another model.
const RECIPE: &[u8] = b"1";

#[derive(Debug)]
pub enum Note {
    /// The network is new here, and is about to be run on so many faces.
    Calibrating { faces: usize },
    /// That work could not be kept for the next time.
    NotKept(anyhow::Error),
    /// The network failed on a face, which is then nobody's. It is said once.
    Failed(anyhow::Error),
}

/// `cache` is a folder in which each network's calibration is kept. It uses as many threads as rayon's pool has.
pub fn load(bytes: Vec<u8>, cache: Option<&Path>, tell: fn(Note)) -> Result<IdentityModel> {
    ensure!(bytes.len() <= MAX_BYTES, "it is past the limit of 1 GiB");
    let key = IdentityModel::fingerprint_of(&[RECIPE, faceswarm_models::PROBES, &bytes]);
    let (network, file) = (Network::load(bytes)?, cache.map(|folder| folder.join(&key)));
    let calibration = match file.as_deref().and_then(|file| cache::read(file, network.width())) {
        Some(calibration) => calibration,
        None => {
            tell(Note::Calibrating { faces: probes::COUNT });
            let calibration = Calibration::of(&network)?;
            if let Some(Err(error)) = file.map(|file| cache::write(&file, &calibration)) {
                tell(Note::NotKept(error));
            }
            calibration
        }
    };
    let Calibration { scaling, projection, probes, threshold } = calibration;
    // Two machines might settle a tie between scalings differently.
    let fingerprint = IdentityModel::fingerprint_of(&[key.as_bytes(), &[scaling as u8]]);
    let recogniser = Arc::new(Calibrated { network, scaling, projection, tell, first_failure: Once::new() });
    Ok(IdentityModel::with_outside(recogniser, calibration::cohort(probes), threshold, &fingerprint))
}

struct Calibrated {
    network: Network,
    scaling: Scaling,
    projection: Projection,
    tell: fn(Note),
    first_failure: Once,
}

impl OutsideNetwork for Calibrated {
    fn embed(&self, crop: &[u8]) -> Option<Embedding> {
        let tell = |error| self.first_failure.call_once(|| (self.tell)(Note::Failed(error)));
        self.projection.apply(self.network.run(&[crop], self.scaling).map_err(tell).ok()?.row(0))
    }
}

impl std::fmt::Debug for Calibrated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Calibrated").field("scaling", &self.scaling).finish_non_exhaustive()
    }
}
