//! One search's timings, and how far it agrees with the exhaustive scan.

use std::collections::BTreeMap;
use std::time::Instant;

use faceswarm_core::Face;
use serde::Serialize;

use crate::evaluate::tally::{matches, rounded};

/// What one search did on the frames that it was given.
#[derive(Debug, Default)]
pub(super) struct Trace {
    /// These two go by frame.
    milliseconds: BTreeMap<usize, f64>,
    faces: BTreeMap<usize, Vec<Face>>,
    evaluations: u64,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub search: &'static str,
    pub fps: f64,
    pub p50_ms: f64,
    pub p90_ms: f64,
    pub p99_ms: f64,
    /// Per frame.
    pub evaluations: f64,
    pub frames: usize,
    /// `None` if the exhaustive scan found no face.
    pub agreement: Option<f64>,
    /// A scan's steps, as multiples of the exhaustive scan's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coarseness: Option<f32>,
}

/// How many times as fast a swarm was as a scan.
#[derive(Debug, Serialize)]
pub struct Ratio {
    pub search: &'static str,
    pub against: &'static str,
    pub times: f64,
    /// The least and the most for one scanned frame, against the swarm's mean over the frames nearest to it.
    pub spread: [f64; 2],
}

impl Trace {
    /// Times `search` on frame number `frame`. It returns its faces and its evaluations.
    pub fn time(&mut self, frame: usize, search: impl FnOnce() -> (Vec<Face>, u64)) {
        let start = Instant::now();
        let (faces, evaluations) = search();
        self.milliseconds.insert(frame, start.elapsed().as_secs_f64() * 1e3);
        self.evaluations += evaluations;
        self.faces.insert(frame, faces);
    }

    pub fn fps(&self) -> f64 {
        1e3 * self.milliseconds.len() as f64 / self.milliseconds.values().sum::<f64>()
    }

    /// Its faces on those frames alone.
    pub fn on_frames(&self, frames: &[usize]) -> Self {
        let faces = self.faces.iter().filter(|(frame, _)| frames.contains(frame));
        Self { faces: faces.map(|(&frame, faces)| (frame, faces.clone())).collect(), ..Self::default() }
    }

    pub fn frames(&self) -> Vec<usize> {
        self.faces.keys().copied().collect()
    }

    pub fn frames_with_faces(&self) -> usize {
        self.faces.values().filter(|faces| !faces.is_empty()).count()
    }

    pub fn sizes(&self) -> impl Iterator<Item = f32> {
        self.faces.values().flatten().map(|face| face.pose.size)
    }

    pub fn ratio(&self, search: &'static str, against: &'static str, scan: &Trace) -> Ratio {
        let nearest = |frame: usize| scan.milliseconds.keys().min_by_key(|scanned| scanned.abs_diff(frame));
        let on_stretch = |(scanned, theirs): (&usize, &f64)| {
            let ours = self.milliseconds.iter().filter(|(frame, _)| nearest(**frame) == Some(scanned));
            let (count, total) = ours.fold((0.0, 0.0), |(count, total), (_, ms)| (count + 1.0, total + ms));
            theirs * count / total
        };
        let each: Vec<_> = scan.milliseconds.iter().map(on_stretch).collect();
        let spread = [f64::min, f64::max].map(|pick| rounded(each.iter().copied().fold(f64::NAN, pick), 3));
        Ratio { search, against, times: rounded(self.fps() / scan.fps(), 3), spread }
    }

    pub fn face_count(&self) -> usize {
        self.faces.values().map(Vec::len).sum()
    }

    /// How many of `reference`'s faces this search found too. One face of ours stands for one of theirs.
    pub fn shared_with(&self, reference: &Trace) -> usize {
        let shared = |(frame, theirs): (&usize, &Vec<Face>)| {
            let mut ours = self.faces.get(frame).cloned().unwrap_or_default();
            let claim = |face: &Face| {
                Some(ours.swap_remove(ours.iter().position(|own| matches(&face.pose, &own.pose))?))
            };
            theirs.iter().filter_map(claim).count()
        };
        reference.faces.iter().map(shared).sum()
    }

    pub fn row(&self, search: &'static str, coarseness: Option<f32>, reference: &Trace) -> Row {
        let mut sorted: Vec<_> = self.milliseconds.values().copied().collect();
        sorted.sort_by(f64::total_cmp);
        let frames = sorted.len();
        let percentile = |rank: usize| rounded(sorted[(frames * rank).div_ceil(100) - 1], 4);
        let wanted = reference.face_count();
        Row {
            search,
            fps: rounded(self.fps(), 5),
            p50_ms: percentile(50),
            p90_ms: percentile(90),
            p99_ms: percentile(99),
            evaluations: rounded(self.evaluations as f64 / frames as f64, 1),
            frames,
            agreement: (wanted > 0).then(|| rounded(self.shared_with(reference) as f64 / wanted as f64, 4)),
            coarseness,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use faceswarm_core::Pose;

    fn trace(frames: &[(usize, &[f32])]) -> Trace {
        let face = |&cx: &f32| Face::new(Pose { cx, cy: 0.0, size: 50.0, roll: 0.0 }, 1.0);
        let mut trace = Trace::default();
        for &(frame, places) in frames {
            trace.time(frame, || (places.iter().map(face).collect(), 10));
        }
        trace
    }

    #[test]
    fn agreement_counts_the_scans_faces_on_the_scans_frames() {
        let scan = trace(&[(1, &[0.0, 10.0]), (3, &[100.0, 300.0])]);
        let swarm = trace(&[(0, &[300.0]), (1, &[5.0]), (2, &[]), (3, &[101.0, 200.0])]);
        let row = swarm.row("swarm", None, &scan);
        assert_eq!((row.agreement, row.frames, row.evaluations), (Some(0.5), 4, 10.0));
        assert_eq!(swarm.row("swarm", None, &trace(&[(1, &[])])).agreement, None);
    }

    #[test]
    fn a_ratio_spreads_over_the_stretches_around_the_scanned_frames() {
        let timed = |times: &[(usize, f64)]| Trace {
            milliseconds: times.iter().copied().collect(),
            ..Trace::default()
        };
        let swarm = timed(&[(0, 3.0), (1, 1.0), (2, 4.0), (3, 4.0)]);
        let ratio = swarm.ratio("swarm", "scan", &timed(&[(0, 100.0), (3, 80.0)]));
        assert_eq!((ratio.times, ratio.spread), (30.0, [20.0, 50.0]));
    }

    #[test]
    fn percentiles_are_times_that_frames_really_took() {
        let trace =
            Trace { milliseconds: (0..).zip((1..=20).rev().map(f64::from)).collect(), ..Trace::default() };
        let row = trace.row("swarm", None, &trace);
        assert_eq!((row.p50_ms, row.p90_ms, row.p99_ms, row.fps), (10.0, 18.0, 20.0, 95.2381));
    }
}
