//! The people seen so far. Each track is one of them, or else someone new.

use std::collections::BTreeMap;

use super::mean::Mean;
use super::sampler::{FEW_SAMPLES, LEAD_SHARE, STRANGER_SHARE, Samples};
use crate::identity::Recogniser;

pub(super) const MAX_PEOPLE: usize = 10_000;
/// A track that is still in doubt after so long in view is a new person.
const PATIENCE: f64 = 0.45;

#[derive(Debug)]
pub(super) struct Person {
    mean: Mean,
    /// The one track that may show them now, and the last frame in which they were seen.
    track: u64,
    last_frame: u64,
}

#[derive(Debug, Default)]
pub(super) struct Roster {
    pub people: BTreeMap<u64, Person>,
    /// Numbers are never reused, so this counts the forgotten too.
    pub last_number: u64,
}

enum Match {
    Known(u64),
    Doubtful,
    Stranger,
}

impl Roster {
    /// Sets the persons of one frame's tracks.
    pub fn identify(&mut self, in_view: &mut [&mut Samples], recogniser: &Recogniser) {
        // The known come first, so that nobody in this frame can be matched a second time.
        in_view.iter_mut().for_each(|samples| self.keep_up(samples));
        for samples in in_view.iter_mut().filter(|samples| samples.person.is_none() && samples.is_fresh) {
            samples.person = self.decide(samples, recogniser);
        }
    }

    fn keep_up(&mut self, samples: &mut Samples) {
        // Another track may have taken its person while it was hidden or in doubt.
        match samples.person.and_then(|number| self.people.get_mut(&number)) {
            Some(person) if person.track != samples.id => samples.person = None,
            Some(person) if samples.contrary.is_none() => {
                person.last_frame = samples.last_frame;
                samples.learned.iter().for_each(|sample| person.mean.add(sample));
            }
            Some(_) => {}
            None => samples.person = None,
        }
    }

    /// Unreliable samples are no likelier to match a stranger, so they may find a person. They never make or teach one.
    fn decide(&mut self, samples: &Samples, recogniser: &Recogniser) -> Option<u64> {
        let is_enough = |mean: &&Mean| mean.weight >= FEW_SAMPLES && samples.contrary.is_none();
        let reliable = samples.mean.as_ref().filter(is_enough);
        let mean = reliable.or(samples.rough_mean.as_ref().filter(is_enough))?;
        let (track, last_frame) = (samples.id, samples.last_frame);
        match self.find(mean, samples.first_frame, recogniser) {
            Match::Known(number) => {
                let person = self.people.get_mut(&number)?;
                reliable.inspect(|mean| person.mean.add(mean));
                (person.track, person.last_frame) = (track, last_frame);
                Some(number)
            }
            Match::Doubtful if samples.age < PATIENCE => None,
            Match::Doubtful | Match::Stranger => Some(self.add(reliable?.clone(), track, last_frame)),
        }
    }

    /// Nobody who has been seen since the track's first frame can be it.
    fn find(&self, mean: &Mean, first_frame: u64, recogniser: &Recogniser) -> Match {
        let absent = self.people.iter().filter(|(_, person)| person.last_frame < first_frame);
        let mut ranked: Vec<_> =
            absent.map(|(&number, person)| (person.mean.vector.similarity(&mean.vector), number)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (Some(&(similarity, best)), threshold) = (ranked.first(), recogniser.threshold()) else {
            return Match::Stranger;
        };
        // One person who was counted twice would otherwise be their own rival, and be counted again.
        let has_rival = ranked.get(1).is_some_and(|(runner_up, second)| {
            similarity - runner_up < LEAD_SHARE * threshold
                && self.people[&best].mean.vector.similarity(&self.people[second].mean.vector) < threshold
        });
        match similarity {
            _ if similarity >= recogniser.threshold_among(self.people.len() as f32) && !has_rival => {
                Match::Known(best)
            }
            _ if similarity < STRANGER_SHARE * threshold => Match::Stranger,
            _ => Match::Doubtful,
        }
    }

    /// When it is full, whoever was seen longest ago makes room.
    pub fn add(&mut self, mean: Mean, track: u64, last_frame: u64) -> u64 {
        if self.people.len() == MAX_PEOPLE
            && let Some((&oldest, _)) = self.people.iter().min_by_key(|(_, person)| person.last_frame)
        {
            self.people.remove(&oldest);
        }
        self.last_number += 1;
        self.people.insert(self.last_number, Person { mean, track, last_frame });
        self.last_number
    }
}
