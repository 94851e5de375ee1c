//! All that is learnt of a network from the probes.

use anyhow::{Context, Result};
use faceswarm_core::Embedding;
use faceswarm_core::identity::Cohort;

use crate::network::{Network, Scaling};
use crate::probes;
use crate::projection::Projection;

/// So many probes are tried with each scaling.
const TRIED: usize = 32;
/// See [`Cohort`].
const TEMPERATURE: f32 = 0.06;
const STRENGTH: f32 = 1.0;
/// The threshold is this much above the similarity that one pair of probes in a thousand reaches. The probes correct
/// one another better than they correct real faces, and babies' least of all.
const MARGIN: f32 = 0.09;
/// A network that needs more than this would hardly know anyone again.
const MOST_THRESHOLD: f32 = 0.75;
const NO_RECOGNISER: &str = "it is not a face recogniser: it gives much the same vector for different faces";

pub(crate) struct Calibration {
    pub scaling: Scaling,
    pub projection: Projection,
    /// Their embeddings, as plain values so that a cache gives them back to the bit.
    pub probes: Vec<[f32; Embedding::LEN]>,
    pub threshold: f32,
}

impl Calibration {
    pub fn of(network: &Network) -> Result<Self> {
        let crops = probes::crops();
        let scaling = best_scaling(network, &crops[..TRIED])?.context(NO_RECOGNISER)?;
        let vectors = network.run(&crops, scaling)?;
        let projection = Projection::fit(&vectors)?;
        let probes: Option<Vec<_>> = vectors.outer_iter().map(|vector| projection.apply(vector)).collect();
        let probes = probes.context("it is not a face recogniser: it gives no vector for some faces")?;
        let threshold =
            threshold(&probes).filter(|&threshold| threshold <= MOST_THRESHOLD).context(NO_RECOGNISER)?;
        Ok(Self { scaling, projection, probes: values(&probes), threshold })
    }
}

pub(crate) fn cohort(probes: Vec<[f32; Embedding::LEN]>) -> Cohort {
    Cohort::new(probes, TEMPERATURE, STRENGTH)
}

fn values(probes: &[Embedding]) -> Vec<[f32; Embedding::LEN]> {
    probes.iter().map(|probe| *probe.values()).collect()
}

/// The one under which a face is nearest to its retake, for how far it is from the others'.
fn best_scaling(network: &Network, crops: &[Vec<u8>]) -> Result<Option<Scaling>> {
    let retakes: Vec<_> = crops.iter().map(|crop| probes::retaken(crop)).collect();
    let mut ratios = Vec::new();
    for scaling in Scaling::ALL {
        let distances = 1.0 - network.run(crops, scaling)?.dot(&network.run(&retakes, scaling)?.t());
        let own = distances.diag().sum() / crops.len() as f32;
        let others = (distances.sum() - distances.diag().sum()) / (distances.len() - crops.len()) as f32;
        // Less than this is rounding.
        if others > 1e-4 && own < others {
            ratios.push((own / others, scaling));
        }
    }
    Ok(ratios.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, scaling)| scaling))
}

/// Each half of the probes plays strangers, with the other half as its cohort.
fn threshold(probes: &[Embedding]) -> Option<f32> {
    let ((first, second), mut similarities) = (probes.split_at(probes.len() / 2), Vec::new());
    for (strangers, cohort) in [(first, cohort(values(second))), (second, cohort(values(first)))] {
        let corrected: Vec<_> = strangers.iter().map(|probe| cohort.correct(probe)).collect::<Option<_>>()?;
        for (index, one) in corrected.iter().enumerate() {
            similarities.extend(corrected[..index].iter().map(|other| one.similarity(other)));
        }
    }
    let rank = similarities.len() / 1000;
    let reached = *similarities.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1;
    Some((100.0 * (reached + MARGIN)).round() / 100.0)
}
