//! The public face of a model, of either kind.

use std::borrow::Cow;
use std::sync::Arc;

use super::cascade::{self, Cascade};
use super::svm::{self, Svm};
use crate::error::Error;
use crate::kernels::Backend;
use crate::network::ModelFile;

/// Trained weights. Cloning is cheap, and clones share the weights across threads.
#[derive(Clone)]
pub struct Model(Arc<Loaded>);

struct Loaded {
    kind: Kind,
    /// What the weights are packed for.
    backend: Backend,
    /// The file, from which they can be packed for another.
    bytes: Cow<'static, [u8]>,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Cascade(Box<Cascade>),
    Paper(Svm),
}

impl Default for Model {
    /// The built-in networks: many faces, any roll, with landmarks.
    fn default() -> Self {
        Self::embedded(faceswarm_models::DEFAULT)
    }
}

impl Model {
    /// The largest model file that [`Model::from_bytes`] accepts.
    pub const MAX_BYTES: usize = ModelFile::MAX_BYTES;

    /// The published detector: a linear SVM, one face a picture.
    pub fn paper() -> Self {
        Self::embedded(faceswarm_models::PAPER)
    }

    /// Reads a model file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let backend = Backend::best();
        Ok(Self(Arc::new(Loaded {
            kind: Kind::load(backend, bytes)?,
            backend,
            bytes: bytes.to_vec().into(),
        })))
    }

    /// The least score reported when [`Settings::threshold`](crate::Settings::threshold) is not set.
    pub fn threshold(&self) -> f32 {
        match self.kind() {
            Kind::Cascade(cascade) => cascade.threshold,
            Kind::Paper(svm) => svm.threshold,
        }
    }

    /// The tilt searched when [`Settings::max_roll`](crate::Settings::max_roll) is not set.
    pub(crate) fn max_roll(&self) -> f32 {
        match self.kind() {
            Kind::Cascade(_) => 180.0,
            Kind::Paper(_) => Svm::MAX_ROLL,
        }
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub(crate) fn backend(&self) -> Backend {
        self.0.backend
    }

    pub(crate) fn packed_for(&self, backend: Backend) -> Self {
        Self::known_sound(backend, self.0.bytes.clone())
    }

    fn embedded(bytes: &'static [u8]) -> Self {
        Self::known_sound(Backend::best(), bytes.into())
    }

    fn known_sound(backend: Backend, bytes: Cow<'static, [u8]>) -> Self {
        let kind = Kind::load(backend, &bytes).expect("the file has loaded before");
        Self(Arc::new(Loaded { kind, backend, bytes }))
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("bytes", &self.0.bytes.len())
            .field("threshold", &self.threshold())
            .finish_non_exhaustive()
    }
}

impl Kind {
    fn load(backend: Backend, bytes: &[u8]) -> Result<Self, Error> {
        let file = ModelFile::parse(bytes)?;
        match file.text("kind")? {
            cascade::KIND => Ok(Self::Cascade(Box::new(Cascade::load(backend, &file)?))),
            svm::KIND => Ok(Self::Paper(Svm::load(&file)?)),
            other => Err(Error::Model(format!("it is of kind {other:?}, which is not a detector"))),
        }
    }
}
