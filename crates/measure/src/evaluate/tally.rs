//! Detections matched against the truth, and the figures that follow.

use std::collections::HashSet;

use faceswarm_core::svm::SPAN;
use faceswarm_core::wrap_degrees;
use faceswarm_core::{Face, Pose};
use serde::Serialize;

use super::neighbours::Neighbours;
use super::overlap::iou;
use super::truth::{Record, TrueFace};

/// Shares are `None` where there is nothing to take them of. docs/benchmark.md defines each.
#[derive(Debug, PartialEq, Serialize)]
pub struct Figures {
    pub frames: usize,
    pub faces: usize,
    pub recall: Option<f64>,
    pub tight_recall: Option<f64>,
    pub false_alarms: usize,
    pub unlabelled: usize,
    pub median_offset: Option<f64>,
    pub median_roll_error: Option<f64>,
    pub median_yaw_error: Option<f64>,
    pub median_pitch_error: Option<f64>,
    pub median_eye_error: Option<f64>,
    pub track_ids: usize,
    pub detected_iou_25: Option<f64>,
    pub detected_iou_50: Option<f64>,
    pub fda: Option<f64>,
}

#[derive(Debug, Default)]
pub struct Tally {
    frames: usize,
    faces: usize,
    pairs: Vec<(TrueFace, Face)>,
    false_alarms: usize,
    unlabelled: usize,
    overlaps: Vec<f32>,
    /// The FDA of each frame that has a true or a detected face.
    accuracies: Vec<f64>,
}

/// The distance between centres, in sizes of the true face.
fn offset(truth: &Pose, found: &Pose) -> f32 {
    truth.distance(found) / truth.size
}

/// Whether two squares are on the same face, whichever detector's style of box they have.
pub fn matches(truth: &Pose, found: &Pose) -> bool {
    offset(truth, found) <= 0.4 && (0.5..=2.0).contains(&(found.size / truth.size))
}

fn is_tight(truth: &Pose, found: &Pose) -> bool {
    offset(truth, found) <= 0.15 && (0.75..=1.0 / 0.75).contains(&(found.size / truth.size))
}

/// The paper compares boxes framed like its training patches.
fn framed_iou(truth: &TrueFace, found: Pose) -> f32 {
    let framed = |pose: Pose| Pose { size: pose.size * SPAN, ..pose };
    iou(framed(Pose { roll: truth.roll.unwrap_or(found.roll), ..truth.pose() }), framed(found))
}

impl Tally {
    pub fn add(&mut self, record: &Record, found: &[Face]) {
        self.frames += 1;
        self.faces += record.wanted().count();
        let mut found = found.to_vec();
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        let neighbours = Neighbours::new(record.faces.iter().map(TrueFace::pose));
        let mut free: Vec<_> = record.faces.iter().copied().map(Some).collect();
        let mut uncounted = 0;
        for face in &found {
            let near = neighbours.of(face.pose).into_iter().filter_map(|index| Some((index, free[index]?)));
            let best =
                near.filter(|(_, truth)| matches(&truth.pose(), &face.pose)).min_by_key(|&(index, truth)| {
                    (truth.ignore, offset(&truth.pose(), &face.pose).to_bits(), index)
                });
            match best.and_then(|(index, _)| free[index].take()) {
                Some(truth) if truth.ignore => uncounted += 1,
                Some(truth) => self.pairs.push((truth, *face)),
                None if record.partial => {
                    self.unlabelled += 1;
                    uncounted += 1;
                }
                None => self.false_alarms += 1,
            }
        }
        self.add_overlaps(record, &found, found.len() - uncounted);
    }

    /// Pairs faces one to one, best overlap first, as the paper's measures need.
    fn add_overlaps(&mut self, record: &Record, found: &[Face], counted: usize) {
        let neighbours = Neighbours::new(found.iter().map(|face| face.pose));
        let mut candidates = Vec::new();
        for (wanted, truth) in record.wanted().enumerate() {
            let overlaps = neighbours
                .of(truth.pose())
                .into_iter()
                .map(|face| (face, framed_iou(truth, found[face].pose)));
            candidates.extend(overlaps.filter(|pair| pair.1 > 0.0).map(|(face, iou)| (iou, wanted, face)));
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        let (mut truths, mut faces, mut sum) = (HashSet::new(), HashSet::new(), 0.0);
        for (overlap, truth, face) in candidates {
            if !truths.contains(&truth) && faces.insert(face) {
                truths.insert(truth);
                self.overlaps.push(overlap);
                sum += f64::from(overlap);
            }
        }
        let boxes = record.wanted().count() + counted.max(faces.len());
        if boxes > 0 {
            self.accuracies.push(2.0 * sum / boxes as f64);
        }
    }

    pub fn figures(&self) -> Figures {
        let share = |count: usize| (self.faces > 0).then(|| rounded(count as f64 / self.faces as f64, 4));
        let overlapping =
            |least: f32| share(self.overlaps.iter().filter(|&&overlap| overlap >= least).count());
        let median_of = |error: fn(&TrueFace, &Face) -> Option<f32>| {
            median(self.pairs.iter().filter_map(|(truth, face)| error(truth, face)))
                .map(|m| rounded(m.into(), 3))
        };
        let accuracy = self.accuracies.iter().sum::<f64>() / self.accuracies.len() as f64;
        Figures {
            frames: self.frames,
            faces: self.faces,
            recall: share(self.pairs.len()),
            tight_recall: share(
                self.pairs.iter().filter(|(truth, face)| is_tight(&truth.pose(), &face.pose)).count(),
            ),
            false_alarms: self.false_alarms,
            unlabelled: self.unlabelled,
            median_offset: median_of(|truth, face| Some(offset(&truth.pose(), &face.pose))),
            median_roll_error: median_of(|truth, face| {
                Some(wrap_degrees(face.pose.roll - truth.roll?).abs())
            }),
            median_yaw_error: median_of(|truth, face| Some((face.yaw? - truth.yaw?).abs())),
            median_pitch_error: median_of(|truth, face| Some((face.pitch? - truth.pitch?).abs())),
            median_eye_error: median_of(eye_error),
            track_ids: self.pairs.iter().filter_map(|(_, face)| face.id).collect::<HashSet<_>>().len(),
            detected_iou_25: overlapping(0.25),
            detected_iou_50: overlapping(0.5),
            fda: (!self.accuracies.is_empty()).then(|| rounded(accuracy, 4)),
        }
    }
}

/// The mean miss of the two eyes, as a share of the distance between them.
fn eye_error(truth: &TrueFace, face: &Face) -> Option<f32> {
    let distance = |a: [f32; 2], b: [f32; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
    let ([left, right], landmarks) = (truth.eyes?, face.landmarks?);
    Some((distance(left, landmarks[0]) + distance(right, landmarks[1])) / 2.0 / distance(left, right))
}

pub(super) fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

pub fn rounded(value: f64, places: i32) -> f64 {
    (value * 10f64.powi(places)).round() / 10f64.powi(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figures(truth: &str, found: &[[f32; 4]]) -> Figures {
        let face = |&[cx, cy, size, roll]: &[f32; 4]| Face::new(Pose { cx, cy, size, roll }, 0.9);
        let mut tally = Tally::default();
        tally.add(&serde_json::from_str(truth).unwrap(), &found.iter().map(face).collect::<Vec<_>>());
        tally.figures()
    }

    #[test]
    fn a_second_box_on_one_face_is_a_false_alarm_and_lowers_fda() {
        let truth = r#"{"frame":0,"faces":[{"cx":50,"cy":50,"size":40,"roll":179}]}"#;
        let figures = figures(truth, &[[50.0, 50.0, 40.0, -179.0], [52.0, 50.0, 40.0, 0.0]]);
        assert_eq!((figures.recall, figures.false_alarms), (Some(1.0), 1));
        assert_eq!(figures.median_roll_error, Some(2.0));
        assert!((figures.fda.unwrap() - 0.966 / 1.5).abs() < 0.005, "{figures:?}");
    }

    #[test]
    fn yaw_and_pitch_are_scored_where_both_sides_give_them() {
        let mut face = Face::new(Pose { cx: 0.0, cy: 0.0, size: 9.0, roll: 0.0 }, 0.9);
        (face.yaw, face.pitch) = (Some(-10.0), Some(5.0));
        let truth = r#"{"frame":0,"faces":[{"cx":0,"cy":0,"size":9,"yaw":15}]}"#;
        let mut tally = Tally::default();
        tally.add(&serde_json::from_str(truth).unwrap(), &[face]);
        assert_eq!(
            (tally.figures().median_yaw_error, tally.figures().median_pitch_error),
            (Some(25.0), None)
        );
    }

    #[test]
    fn ignored_and_unlabelled_faces_count_neither_way() {
        let truth = r#"{"frame":0,"partial":true,"faces":[{"cx":50,"cy":50,"size":40},
            {"cx":150,"cy":50,"size":40,"ignore":true}]}"#;
        let figures = figures(truth, &[50.0, 150.0, 250.0].map(|cx| [cx, 50.0, 40.0, 30.0]));
        assert_eq!((figures.faces, figures.false_alarms, figures.unlabelled), (1, 0, 1));
        assert_eq!((figures.fda, figures.median_roll_error), (Some(1.0), None));
    }

    #[test]
    fn overlap_is_taken_between_the_papers_narrower_boxes() {
        // A third of the full square apart would still be IoU 0.5 between full squares.
        let figures =
            figures(r#"{"frame":0,"faces":[{"cx":0,"cy":0,"size":100}]}"#, &[[30.0, 0.0, 100.0, 0.0]]);
        assert_eq!((figures.detected_iou_25, figures.detected_iou_50), (Some(1.0), Some(0.0)));
        assert_eq!((figures.recall, figures.tight_recall), (Some(1.0), Some(0.0)));
    }
}
