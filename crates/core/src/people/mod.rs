//! "The same person": who each track is, and whether it is still the one that it was.

mod known;
mod mean;
mod naming;
mod roster;
mod sampler;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::known::Known;
use self::naming::Naming;
use self::roster::Roster;
use self::sampler::Sampler;
pub use self::sampler::Split;
use crate::face::Face;
use crate::identity::{Embedding, Measurement, Recogniser, measure};
use crate::image_view::ImageView;

/// Gives the tracks of one person one number, and splits a track that passes from one person to another.
///
/// It makes mistakes, and more for some groups than for others: never use it to control access or to accuse anyone.
///
/// ```
/// use faceswarm_core::{GrayView, Model, People, Settings, Tracker};
///
/// let mut tracker = Tracker::new(&Model::default(), &Settings::default())?;
/// let mut people = People::default();
/// # let (frame, time) = (GrayView::new(&[90; 64 * 48], 64, 48, 64)?.into(), 0.0);
/// let mut faces = tracker.track_image(frame, time).to_vec();
/// people.identify(frame, time, &mut faces);
/// for face in faces {
///     println!("track {:?} is person {:?}", face.id, face.person);
/// }
/// # Ok::<(), faceswarm_core::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct People {
    recogniser: Recogniser,
    sampler: Sampler,
    roster: Roster,
    naming: Naming,
}

impl People {
    /// So many are remembered. After that, whoever was seen longest ago is forgotten.
    pub const MAX: usize = roster::MAX_PEOPLE;

    /// With these weights, in place of the built-in ones.
    pub fn new(recogniser: Recogniser) -> Self {
        Self { recogniser, sampler: Sampler::default(), roster: Roster::default(), naming: Naming::default() }
    }

    /// It then splits a track on any poor likeness, for a job to which a needless split costs nothing.
    #[doc(hidden)]
    pub fn be_wary(&mut self) {
        self.sampler.is_wary = true;
    }

    /// Call it before the first frame. The pictures must have been embedded by the same weights.
    #[doc(hidden)]
    pub fn know(&mut self, known: Known) {
        // A name must be quick to come as its face draws near, and quick to go if the track passes to another.
        (self.naming.known, self.sampler.is_watchful) = (known, true);
    }

    /// The id and the name of each track of the last frame that is clearly a known person's. No name is there twice.
    #[doc(hidden)]
    pub fn names(&self) -> &[(u64, Arc<str>)] {
        &self.naming.names
    }

    /// Sets the `person` of a tracker's `faces`, once it is known. Call it for every frame.
    ///
    /// A track that has passed to someone else gets a new `id`, and later tracks' ids make room for it.
    pub fn identify(&mut self, frame: ImageView<'_>, time: f64, faces: &mut [Face]) {
        self.identify_by(time, faces, |recogniser, face| measure(recogniser, frame, face));
    }

    fn identify_by(
        &mut self,
        time: f64,
        faces: &mut [Face],
        mut measure: impl FnMut(&mut Recogniser, &Face) -> Measurement,
    ) {
        let (threshold, Self { recogniser, sampler, roster, naming }) = (self.recogniser.threshold(), self);
        sampler.update(time, faces, threshold, |face| measure(recogniser, face));
        roster.identify(&mut sampler.in_view_mut(), recogniser);
        naming.update(sampler, recogniser);
        sampler.label(faces);
    }

    /// The track in the last frame that is most like the person in a photo, if any is like enough.
    ///
    /// Pass the `last` answer. It stands while that track is out of view, and until it is clearly a stranger's.
    pub fn find(&self, photo: &Embedding, last: Option<u64>) -> Option<u64> {
        let (threshold, in_view) = (self.recogniser.threshold(), || self.sampler.in_view());
        let candidates = in_view().filter_map(|samples| {
            let similarity = samples.mean.as_ref()?.vector.similarity(photo);
            let least =
                if last == Some(samples.id) { sampler::STRANGER_SHARE * threshold } else { threshold };
            (similarity >= least).then_some((similarity, samples.id))
        });
        let best = candidates.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, id)| id);
        best.or(last.filter(|&last| in_view().all(|samples| samples.id != last)))
    }

    /// How many have been told apart.
    pub fn count(&self) -> u64 {
        self.roster.last_number
    }

    /// The tracks that were split in the last frame.
    #[doc(hidden)]
    pub fn splits(&self) -> &[Split] {
        &self.sampler.splits
    }

    /// Gives more of the last frame's faces their ids, without looking at them.
    #[doc(hidden)]
    pub fn renumber(&mut self, faces: &mut [Face]) {
        self.sampler.label(faces);
    }
}
