//! Which track has which name. When unsure, none has.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::known::{Known, Likeness};
use super::sampler::{FEW_SAMPLES, LEAD_SHARE, Sampler, Samples};
use crate::identity::Recogniser;

#[derive(Debug, Default)]
pub(super) struct Naming {
    pub known: Known,
    /// The named tracks of the last frame.
    pub names: Vec<(u64, Arc<str>)>,
    /// By the tracks' ids.
    tracks: BTreeMap<u64, Resemblance>,
}

#[derive(Debug, Default)]
struct Resemblance {
    likeness: Option<Likeness>,
    /// The name that it has been given, which it keeps on a weaker match.
    earned: Option<usize>,
    /// Names that it was seen to have no better right to than another face.
    lost: Vec<usize>,
}

struct Claim<'a> {
    samples: &'a Samples,
    likeness: Likeness,
}

impl Naming {
    /// Call it once the frame's tracks have their persons.
    pub fn update(&mut self, sampler: &Sampler, recogniser: &Recogniser) {
        self.names.clear();
        if self.known.people().is_empty() {
            return;
        }
        let claims: Vec<_> =
            sampler.in_view().filter_map(|samples| self.claim(samples, recogniser)).collect();
        for Claim { samples, likeness } in &claims {
            // Nobody is in two places. But a head that is only followed may be what a face has left behind.
            let is_rival = |other: &Claim<'_>| {
                let is_close =
                    likeness.similarity - other.likeness.similarity < LEAD_SHARE * recogniser.threshold();
                other.samples.id != samples.id
                    && other.likeness.name == likeness.name
                    && (samples.is_followed || !other.samples.is_followed && is_close)
            };
            if !claims.iter().any(is_rival) {
                self.tracks.entry(samples.id).or_default().earned = Some(likeness.name);
                self.names.push((samples.id, self.known.people()[likeness.name].0.clone()));
            } else if !samples.is_followed {
                self.tracks.entry(samples.id).or_default().lost.push(likeness.name);
            }
        }
        self.tracks.retain(|&id, _| sampler.remembers(id));
    }

    /// A track stands on its own samples, so that a stranger who is taken for a named person gains no name by it.
    fn claim<'a>(&mut self, samples: &'a Samples, recogniser: &Recogniser) -> Option<Claim<'a>> {
        let track = self.tracks.entry(samples.id).or_default();
        if samples.is_fresh {
            let mean = samples.mean.as_ref().filter(|mean| mean.weight >= FEW_SAMPLES);
            track.likeness = mean.and_then(|mean| self.known.likeness(&mean.vector, recogniser));
        }
        let likeness = samples.person.and(track.likeness)?;
        let is_earned = likeness.is_clear || track.earned == Some(likeness.name);
        (is_earned && samples.contrary.is_none() && !track.lost.contains(&likeness.name))
            .then_some(Claim { samples, likeness })
    }
}
