//! The search of a whole picture for faint faces, and which of them are worth hiding.

use super::cover::hides;
use crate::detector::Detector;
use crate::face::Face;
use crate::image_view::ImageView;
use crate::model::Model;
use crate::pose::Pose;
use crate::search::space::Space;
use crate::settings::Settings;

/// The score that a small face needs on its own. `python -m detector covers` chooses it.
const ALONE: f32 = 0.1;
/// The same in a video, whose every search gives faces and clutter another chance.
const ALONE_IN_VIDEO: f32 = 0.2;
/// No crowd makes up for less.
const FAINTEST: f32 = 0.035;
/// In a log, the score of a near miss that had all that it needed.
const NEAR_MISS_SCALE: f32 = 0.04;
/// One such search finds more faces, and fewer look-alikes, than two at half the effort.
const EFFORT: f32 = 4.0;

/// What a search of a whole picture gives.
#[derive(Debug, Default)]
pub struct Faint {
    /// Those to hide.
    pub faces: Vec<Face>,
    /// Places that nearly were. Each one's score is in proportion to the share that it had of what it needed.
    pub near_misses: Vec<Face>,
    /// How many places were scored.
    pub evaluations: u64,
}

impl Faint {
    /// What scores less than it needs becomes a near miss. `tracked` are the faces that a video is known to show.
    fn sift(&mut self, alone: f32, shorter_side: f32, tracked: &[Face]) {
        let mut sure: Vec<Pose> = Vec::new();
        for face in tracked.iter().chain(&self.faces).filter(|face| face.is_sure()) {
            if !sure.iter().any(|known| known.is_same_place(&face.pose)) {
                sure.push(face.pose);
            }
        }
        let needed = |Face { pose, .. }: &Face| {
            let is_tracked = tracked.iter().any(|face| face.pose.is_same_place(pose));
            if is_tracked { FAINTEST } else { least_score(pose, alone, shorter_side, &sure) }
        };
        self.near_misses.extend(self.faces.extract_if(.., |face| face.score < needed(face)));
        self.grade_near_misses(needed);
    }

    fn grade_near_misses(&mut self, needed: impl Fn(&Face) -> f32) {
        self.near_misses.retain_mut(|face| {
            let share = face.score / needed(face);
            *face = Face::new(face.pose, share.min(1.0) * NEAR_MISS_SCALE);
            share >= 0.25
        });
    }
}

/// A faint face needs more the more of the picture it would cost, and less the more `sure` faces are abreast of it.
fn least_score(pose: &Pose, alone: f32, shorter_side: f32, sure: &[Pose]) -> f32 {
    // In a crowd, the people at one distance have heads of about one size, at about one height.
    let is_abreast = |other: &&Pose| {
        pose.size.max(other.size) < 1.5 * pose.size.min(other.size) && (pose.cy - other.cy).abs() < other.size
    };
    let side = (5.0 * pose.size / shorter_side).max(1.0);
    let alone = (alone * side * side).min(0.5);
    (alone / (1 + sure.iter().filter(is_abreast).count()) as f32).max(FAINTEST)
}

/// For a still picture. The settings have been checked.
pub fn in_picture(model: &Model, asked: &Settings, picture: ImageView<'_>) -> Faint {
    search(model, asked, picture, ALONE, &[])
}

fn search(model: &Model, asked: &Settings, picture: ImageView<'_>, alone: f32, tracked: &[Face]) -> Faint {
    let (threshold, effort) = (asked.threshold.or(Some(FAINTEST)), (EFFORT * asked.effort).min(100.0));
    let mut detector =
        Detector::unchecked(model, &Settings { threshold, effort, thorough: true, ..asked.clone() });
    let faces = detector.detect_image(picture).to_vec();
    let near_misses = detector.near_misses().collect();
    let mut faint = Faint { faces, near_misses, evaluations: detector.evaluations() };
    match asked.threshold {
        Some(threshold) => faint.grade_near_misses(|_| threshold),
        None => faint.sift(alone, picture.width().min(picture.height()) as f32, tracked),
    }
    faint
}

/// Adds whatever a plain detector reports and `places` leave out, since another search of the same place may not
/// agree with it. Gives the evaluations.
pub fn add_detected(model: &Model, asked: &Settings, picture: ImageView<'_>, places: &mut Vec<Face>) -> u64 {
    let mut plain = Detector::unchecked(model, asked);
    for face in plain.detect_image(picture) {
        if !places.iter().any(|place| hides(&place.pose, &face.pose)) {
            places.push(*face);
        }
    }
    plain.evaluations()
}

/// As [`in_picture`], for frame `number` of a video that is known to show the faces `tracked`.
pub fn in_frame(
    model: &Model,
    asked: &Settings,
    frame: ImageView<'_>,
    number: u64,
    tracked: &[Face],
) -> Faint {
    let min_face = Space::of_covers([frame.width(), frame.height()], asked, model).map(|space| space.size[0]);
    // With a seed of its own, each search of a still scene looks in other places.
    let seed = asked.seed.wrapping_add(number);
    search(
        model,
        &Settings { min_face: min_face.or(asked.min_face), seed, ..asked.clone() },
        frame,
        ALONE_IN_VIDEO,
        tracked,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn face(cx: f32, cy: f32, score: f32) -> Face {
        Face::new(Pose { cx, cy, size: 50.0, roll: 0.0 }, score)
    }

    fn is_hidden(faint: Face, found: &[Face], tracked: &[Face]) -> bool {
        let mut all = Faint { faces: [found, &[faint]].concat(), ..Faint::default() };
        all.sift(ALONE_IN_VIDEO, 480.0, tracked);
        assert_eq!(all.faces.len() + all.near_misses.len(), found.len() + 1);
        all.faces.contains(&faint)
    }

    #[test]
    fn a_faint_face_counts_in_a_row_of_faces_or_on_a_track_but_not_as_a_hand() {
        let sure = [face(100.0, 100.0, 0.99), face(200.0, 90.0, 0.9)];
        let (hand, neighbour) = (face(130.0, 220.0, 0.08), face(300.0, 120.0, 0.08));
        assert!(!is_hidden(hand, &sure, &[]));
        assert!(is_hidden(hand, &sure, &[hand]));
        assert!(is_hidden(face(130.0, 220.0, 0.25), &[], &[]));
        assert!(is_hidden(neighbour, &sure, &[]) && is_hidden(neighbour, &[], &sure));
        // One face, both found and tracked, is no row.
        assert!(!is_hidden(neighbour, &sure[..1], &sure[..1]));
    }
}
