//! The classifiers that score a pose.

pub(crate) mod classifier;
pub(crate) mod file;
pub(crate) mod guided;
pub(crate) mod network;
pub(crate) mod scorer;
pub(crate) mod svm;

use std::sync::Arc;

use self::file::ModelFile;
use self::guided::Guided;
use self::svm::Svm;
use crate::Error;

/// Trained weights. Cloning is cheap, and clones share the weights across threads.
#[derive(Debug, Clone)]
pub struct Model(Arc<Kind>);

#[derive(Debug)]
pub(crate) enum Kind {
    Guided(Box<Guided>),
    Paper(Svm),
}

impl Default for Model {
    /// The guided swarm's networks: many faces, any roll, with landmarks.
    fn default() -> Self {
        Self::from_bytes(faceswarm_models::DEFAULT).expect("the embedded model is sound")
    }
}

impl Model {
    /// The largest model file that [`Model::from_bytes`] accepts.
    pub const MAX_BYTES: usize = 64 << 20;

    /// The published detector: a linear SVM, one face a picture.
    pub fn paper() -> Self {
        Self::from_bytes(faceswarm_models::PAPER).expect("the embedded model is sound")
    }

    /// Reads a model file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let file = ModelFile::parse(bytes)?;
        let kind = match file.text("kind")? {
            guided::KIND => Kind::Guided(Box::new(Guided::load(&file)?)),
            svm::KIND => Kind::Paper(Svm::load(&file)?),
            other => return Err(Error::Model(format!("it is of kind {other:?}, which is not a detector"))),
        };
        Ok(Self(Arc::new(kind)))
    }

    /// The least score reported when [`Settings::threshold`](crate::Settings::threshold) is not set.
    pub fn threshold(&self) -> f32 {
        match self.kind() {
            Kind::Guided(guided) => guided.threshold,
            Kind::Paper(svm) => svm.threshold,
        }
    }

    /// The tilt searched when [`Settings::max_roll`](crate::Settings::max_roll) is not set.
    #[doc(hidden)]
    pub fn max_roll(&self) -> f32 {
        match self.kind() {
            Kind::Guided(_) => 180.0,
            Kind::Paper(_) => Svm::MAX_ROLL,
        }
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.0
    }
}
