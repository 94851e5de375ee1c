//! The people seen so far, up to a limit.

use std::collections::BTreeMap;

use faceswarm_core::Embedding;

use crate::messages::say;

pub(super) const MAX_PEOPLE: usize = 10_000;
/// A mean counts as at most this many samples, so that it keeps up with the light through a day.
const MAX_WEIGHT: f32 = 20.0;
/// The recogniser's threshold, which one stranger in a thousand reaches, in standard deviations.
const THRESHOLD_DEVIATIONS: f32 = 3.09;
/// A picture of the same person may be less alike than this, however many people there are.
const MAX_THRESHOLD: f32 = 0.85;

pub(super) struct Person {
    pub mean: Embedding,
    weight: f32,
    /// The one track that may show them now, and the last frame in which they were seen.
    pub track: u64,
    pub last_frame: u64,
}

impl Person {
    pub fn learn(&mut self, mean: &Embedding, weight: f32) {
        let (old, new) = (self.mean.values(), mean.values());
        if let Some(mean) =
            Embedding::from_values(std::array::from_fn(|i| self.weight * old[i] + weight * new[i]))
        {
            (self.mean, self.weight) = (mean, (self.weight + weight).min(MAX_WEIGHT));
        }
    }
}

#[derive(Default)]
pub(super) struct Roster {
    pub people: BTreeMap<u64, Person>,
    /// Numbers are never reused, so this counts the forgotten too.
    pub last_number: u64,
}

impl Roster {
    /// Raised from that for one pair, so that a stranger is as unlikely to match any of these people.
    pub fn threshold(&self, for_one_pair: f32) -> f32 {
        let people = self.people.len().max(1) as f32;
        let raised = for_one_pair * (1.0 + 2.0 * people.ln() / THRESHOLD_DEVIATIONS.powi(2)).sqrt();
        raised.min(MAX_THRESHOLD.max(for_one_pair))
    }

    /// The two most like `mean` of those last seen before `frame`, with their similarities.
    pub fn nearest_two(&self, mean: &Embedding, frame: u64) -> [Option<(u64, f32)>; 2] {
        let absent = self.people.iter().filter(|(_, person)| person.last_frame < frame);
        absent.fold([None; 2], |[best, second], (&number, person)| {
            let similarity = person.mean.similarity(mean);
            let beats = |other: Option<(u64, f32)>| other.is_none_or(|(_, other)| similarity > other);
            let this = Some((number, similarity));
            if beats(best) { [this, best] } else { [best, if beats(second) { this } else { second }] }
        })
    }

    /// When it is full, whoever was seen longest ago makes room.
    pub fn add(&mut self, mean: Embedding, weight: f32, track: u64, last_frame: u64) -> u64 {
        if self.last_number == MAX_PEOPLE as u64 {
            say!("{MAX_PEOPLE} people have been seen; from now on those seen longest ago are forgotten");
        }
        if self.people.len() == MAX_PEOPLE
            && let Some((&oldest, _)) = self.people.iter().min_by_key(|(_, person)| person.last_frame)
        {
            self.people.remove(&oldest);
        }
        self.last_number += 1;
        self.people.insert(self.last_number, Person { mean, weight, track, last_frame });
        self.last_number
    }
}
