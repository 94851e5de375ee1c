//! The weights by which faces are told apart, and their threshold.

use std::sync::Arc;

use super::cohort::Cohort;
use super::network::IdentityNetwork;
use super::outside::OutsideNetwork;
use crate::error::Error;
use crate::network::ModelFile;

/// The `kind` in a model file's metadata.
const KIND: &str = "identity";
const UNNAMED: &str = "an identity model";
/// The threshold, which one stranger in a thousand reaches, in standard deviations of strangers' similarity.
const DEVIATIONS: f32 = 3.09;
/// A picture of the same person may be less alike than this, however many faces there are.
const MAX_THRESHOLD: f32 = 0.85;

/// What a [`Recogniser`](super::Recogniser) knows faces by. Clones share the weights.
#[derive(Debug, Clone)]
pub struct IdentityModel {
    pub(super) network: Arc<IdentityNetwork>,
    /// If there is one, it makes the embeddings, and `network` only judges whether a face can be known.
    pub(super) outside: Option<Arc<dyn OutsideNetwork>>,
    pub(super) cohort: Arc<Cohort>,
    /// A shorter vector means that the face is too blurred, dark or hidden.
    pub(super) least_length: f32,
    threshold: f32,
    fingerprint: Arc<str>,
    name: Arc<str>,
}

impl Default for IdentityModel {
    /// The built-in weights. No static keeps them, since a C program must be able to free everything.
    fn default() -> Self {
        let model = Self::from_bytes(faceswarm_models::IDENTITY);
        model.expect("the built-in file is sound").named("the built-in identity model")
    }
}

impl IdentityModel {
    /// Reads the bytes of an identity network's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let file = ModelFile::parse(bytes)?;
        let kind = file.text("kind")?;
        if kind != KIND {
            return Err(Error::Model(format!("it is of kind {kind:?}, which is not an identity network")));
        }
        Ok(Self {
            network: IdentityNetwork::load(&file)?.into(),
            outside: None,
            cohort: Cohort::load(&file)?.into(),
            least_length: file.number("least_length", 0.0..=1e3)?,
            threshold: file.number("threshold", 0.0..=1.0)?,
            fingerprint: Self::fingerprint_of(&[bytes]).into(),
            name: UNNAMED.into(),
        })
    }

    /// Another maker's network, whose embeddings `cohort` corrects.
    pub fn with_outside(
        network: Arc<dyn OutsideNetwork>,
        cohort: Cohort,
        threshold: f32,
        fingerprint: &str,
    ) -> Self {
        let (outside, cohort, fingerprint) = (Some(network), cohort.into(), fingerprint.into());
        Self { outside, cohort, threshold, fingerprint, ..Self::default() }.named(UNNAMED)
    }

    /// The same under another name, such as its file's.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// For messages. The default's is "the built-in identity model".
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sixteen hexadecimal digits, the same on every machine. Only embeddings of one fingerprint may be compared.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Whether it has this release's own weights, even if they were read from a copy.
    pub fn is_built_in(&self) -> bool {
        *self.fingerprint == Self::fingerprint_of(&[faceswarm_models::IDENTITY])
    }

    /// See [`Recogniser::threshold`](super::Recogniser::threshold).
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// The threshold at which a stranger is as unlikely to match any of so many faces as one at [`Self::threshold`].
    pub fn threshold_among(&self, faces: f32) -> f32 {
        let raised =
            self.threshold * (1.0 + 2.0 * libm::logf(faces.max(1.0)) / (DEVIATIONS * DEVIATIONS)).sqrt();
        raised.min(MAX_THRESHOLD.max(self.threshold))
    }

    /// FNV-1a of all that decides a model's embeddings. Galleries store it, so it must never change. It guards
    /// against mix-ups, and not against forgery.
    pub fn fingerprint_of(parts: &[&[u8]]) -> String {
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        format!("{:016x}", parts.iter().copied().flatten().fold(0xcbf2_9ce4_8422_2325, mix))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_rises_with_the_faces_searched_and_can_still_be_met() {
        let model = IdentityModel::default();
        let [none, one, ten, billion] = [0.0, 1.0, 10.0, 1e9].map(|faces| model.threshold_among(faces));
        assert_eq!([none, one], [model.threshold(); 2]);
        assert!((1.2..1.25).contains(&(ten / one)) && billion <= MAX_THRESHOLD);
    }

    #[test]
    fn a_copy_is_the_built_in_model_and_one_changed_weight_is_not() {
        let mut bytes = faceswarm_models::IDENTITY.to_vec();
        assert!(IdentityModel::from_bytes(&bytes).unwrap().named("copy").is_built_in());
        *bytes.last_mut().unwrap() ^= 1;
        assert!(!IdentityModel::from_bytes(&bytes).unwrap().is_built_in());
    }

    #[test]
    fn the_fingerprint_is_fnv_1a() {
        assert_eq!(IdentityModel::fingerprint_of(&[b"foo", b"bar"]), "85944171f73967e8");
    }

    #[test]
    fn a_detector_is_refused_by_its_kind() {
        let error = IdentityModel::from_bytes(faceswarm_models::DEFAULT).unwrap_err();
        assert!(error.to_string().ends_with("\"guided\", which is not an identity network"), "{error}");
    }
}
