//! `follow --who PHOTO`: which track, if any, is the person in a photo.

use faceswarm_core::Embedding;

use super::identifier::{FEW_SAMPLES, Naming, STRANGER_SHARE};
use super::sampler::Samples;
use crate::messages::say;

/// A track that is clearly someone else is a person of its own. One in doubt stays as it was.
pub(crate) struct OnePerson {
    photo: Embedding,
    was_seen: bool,
}

impl OnePerson {
    pub const NUMBER: u64 = 1;

    pub fn new(photo: Embedding) -> Self {
        Self { photo, was_seen: false }
    }
}

impl Naming for OnePerson {
    fn name(&mut self, in_view: &mut [&mut Samples], threshold: f32) {
        let is_them = |samples: &Samples| samples.person == Some(Self::NUMBER);
        if !in_view.iter().any(|samples| samples.is_fresh)
            && in_view.iter().filter(|samples| is_them(samples)).count() < 2
        {
            return;
        }
        let similarity =
            |samples: &Samples| samples.mean().map_or(f32::MIN, |mean| mean.similarity(&self.photo));
        let may_be_them = |samples: &Samples| {
            similarity(samples) >= if is_them(samples) { STRANGER_SHARE * threshold } else { threshold }
        };
        let candidates = in_view.iter().filter(|samples| may_be_them(samples));
        let best = candidates
            .max_by(|one, other| similarity(one).total_cmp(&similarity(other)))
            .map(|best| best.track);
        for samples in in_view {
            let is_stranger =
                samples.count >= FEW_SAMPLES && similarity(samples) < STRANGER_SHARE * threshold;
            if best == Some(samples.track) {
                samples.person = Some(Self::NUMBER);
            } else if is_stranger || is_them(samples) {
                samples.person = Some(Self::NUMBER + samples.track);
            }
        }
        self.was_seen |= best.is_some();
    }

    fn note_end(&self) {
        if !self.was_seen {
            say!("the person in the photo was never recognised, so nobody was followed");
        }
    }
}
