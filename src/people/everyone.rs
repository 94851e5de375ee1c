//! `run --people`: each track is someone seen before, or else someone new.

use faceswarm_core::Embedding;

use super::identifier::{FEW_SAMPLES, Naming, STRANGER_SHARE};
use super::roster::Roster;
use super::sampler::Samples;
use crate::messages::say;

/// A track that is still in doubt after so many samples is a new person.
const ENOUGH_SAMPLES: usize = 6;
/// The best match must lead a different person by this share of the recogniser's threshold.
const LEAD_SHARE: f32 = 0.15;

#[derive(Default)]
pub(crate) struct Everyone {
    pub(super) roster: Roster,
}

enum Match {
    Known(u64),
    Doubtful,
    Stranger,
}

impl Naming for Everyone {
    fn name(&mut self, in_view: &mut [&mut Samples], threshold: f32) {
        // The known come first, so that nobody in this frame can be matched a second time.
        in_view.iter_mut().for_each(|samples| self.keep_up(samples, threshold));
        for samples in in_view.iter_mut().filter(|samples| samples.person.is_none() && samples.is_fresh) {
            samples.person = self.decide(samples, threshold);
        }
    }

    fn note_end(&self) {
        let count = self.roster.last_number;
        say!("{count} {} told apart", if count == 1 { "person was" } else { "people were" });
    }
}

impl Everyone {
    fn keep_up(&mut self, samples: &mut Samples, threshold: f32) {
        let Some(number) = samples.person else { return };
        // Another track may have taken its person while it was hidden.
        let Some(person) = self.roster.people.get_mut(&number).filter(|person| person.track == samples.track)
        else {
            samples.person = None;
            return;
        };
        person.last_frame = samples.last_frame;
        // A track that has slipped to another face must not teach that face to this person.
        if let Some(sample) = samples.fresh()
            && sample.similarity(&person.mean) >= threshold
        {
            person.learn(sample, 1.0);
        }
    }

    /// Unreliable samples are no likelier to match a stranger, so they may find a person. They never make or teach one.
    fn decide(&mut self, samples: &Samples, threshold: f32) -> Option<u64> {
        let is_reliable = samples.count >= FEW_SAMPLES;
        let mean = if is_reliable { samples.mean() } else { samples.rough_mean(FEW_SAMPLES) }?;
        let (track, last_frame, weight) = (samples.track, samples.last_frame, FEW_SAMPLES as f32);
        match self.find(&mean, samples.first_frame, threshold) {
            Match::Known(number) => {
                let person = self.roster.people.get_mut(&number)?;
                if is_reliable {
                    person.learn(&mean, weight);
                }
                (person.track, person.last_frame) = (track, last_frame);
                Some(number)
            }
            Match::Doubtful if samples.count < ENOUGH_SAMPLES => None,
            Match::Doubtful | Match::Stranger => {
                is_reliable.then(|| self.roster.add(mean, weight, track, last_frame))
            }
        }
    }

    /// Nobody who has been seen since the track's first frame can be it.
    fn find(&self, mean: &Embedding, first_frame: u64, threshold: f32) -> Match {
        let [Some((best, similarity)), second] = self.roster.nearest_two(mean, first_frame) else {
            return Match::Stranger;
        };
        let (people, raised) = (&self.roster.people, self.roster.threshold(threshold));
        // One person who was split in two would otherwise be their own rival, and be split again.
        let has_rival = second.is_some_and(|(second, runner_up)| {
            similarity - runner_up < LEAD_SHARE * threshold
                && people[&best].mean.similarity(&people[&second].mean) < threshold
        });
        match similarity {
            _ if similarity >= raised && !has_rival => Match::Known(best),
            _ if similarity < STRANGER_SHARE * threshold => Match::Stranger,
            _ => Match::Doubtful,
        }
    }
}
