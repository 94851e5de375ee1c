//! The stage of the pipeline that gives faces their persons.

use faceswarm_core::{Face, Recogniser, identity};
use faceswarm_sources::Frame;

use super::sampler::{Sampler, Samples};

/// A similarity under this share of the recogniser's threshold is clearly a stranger's.
pub(super) const STRANGER_SHARE: f32 = 0.5;
/// So many samples can settle a clear case.
pub(super) const FEW_SAMPLES: usize = 3;

/// A rule for telling who the tracks are.
pub(crate) trait Naming: Send {
    /// Sets the persons of one frame's tracks. `threshold` is the recogniser's.
    fn name(&mut self, in_view: &mut [&mut Samples], threshold: f32);

    /// Tells the user what came of the run.
    fn note_end(&self);
}

pub(crate) struct Identifier {
    recogniser: Recogniser,
    sampler: Sampler,
    naming: Box<dyn Naming>,
}

impl Identifier {
    pub fn new(naming: impl Naming + 'static) -> Self {
        Self { recogniser: Recogniser::default(), sampler: Sampler::default(), naming: Box::new(naming) }
    }

    /// Call it for every frame. It replaces `persons` with one for each face.
    pub fn identify(&mut self, frame: &Frame, faces: &[Face], persons: &mut Vec<Option<u64>>) {
        let Self { recogniser, sampler, naming } = self;
        let threshold = recogniser.threshold();
        let measure = |face: &Face| identity::measure(recogniser, frame.view(), face);
        naming.name(&mut sampler.update(frame.time, faces, measure), threshold);
        persons.clear();
        persons.extend(faces.iter().map(|face| sampler.person_of(face)));
    }

    pub fn note_end(&self) {
        self.naming.note_end();
    }
}
