//! The search of a whole picture for faint faces, and which of them are worth hiding.

use super::cover::hides;
use crate::detector::Detector;
use crate::face::Face;
use crate::image_view::ImageView;
use crate::model::Model;
use crate::search::space::Space;
use crate::settings::Settings;
use crate::tracks::Tracks;

/// Whatever has one chance in twenty of being a face is hidden.
const THRESHOLD: f32 = 0.05;
/// In a log, the score of a near miss that had all that it needed.
const NEAR_MISS_SCALE: f32 = 0.04;
/// One such search finds more faces, and fewer look-alikes, than two at half the effort.
const EFFORT: f32 = 4.0;
/// What a place needs that earlier searches of the shot have passed over, and that lies apart from any crowd.
/// Most such places are hands or clutter, which get a new chance in each search.
const MID_SHOT_SCORE: f32 = 0.4;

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
    /// The faces that score less than they need become near misses.
    fn sift(&mut self, needed: impl Fn(&Face) -> f32) {
        let missed = self.faces.extract_if(.., |face| face.score < needed(face));
        self.near_misses.extend(missed.filter_map(|face| near_miss(&face, needed(&face))));
    }
}

fn near_miss(face: &Face, needed: f32) -> Option<Face> {
    let share = face.score / needed;
    (share >= 0.25).then(|| Face::new(face.pose, (share * NEAR_MISS_SCALE).min(1.0)))
}

/// For a still picture. The settings have been checked.
pub fn in_picture(model: &Model, asked: &Settings, picture: ImageView<'_>) -> Faint {
    let (threshold, effort) = (asked.threshold.or(Some(THRESHOLD)), (EFFORT * asked.effort).min(100.0));
    let mut detector =
        Detector::unchecked(model, &Settings { threshold, effort, thorough: true, ..asked.clone() });
    // A faint face needs more the more of the picture it would cost.
    let needed = |face: &Face| {
        let side = (10.0 * face.pose.size / picture.width().min(picture.height()) as f32).max(1.0);
        asked.threshold.unwrap_or((THRESHOLD * side * side).min(0.5))
    };
    let faces = detector.detect_image(picture).to_vec();
    let near_misses = detector.near_misses().filter_map(|face| near_miss(&face, needed(&face))).collect();
    let mut faint = Faint { faces, near_misses, evaluations: detector.evaluations() };
    faint.sift(|face| if asked.threshold.is_some() { 0.0 } else { needed(face) });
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

/// As [`in_picture`], for frame `number` of a video, at a share of the usual `effort`.
pub fn in_frame(model: &Model, asked: &Settings, frame: ImageView<'_>, number: u64, effort: f32) -> Faint {
    let min_face = Space::of_covers([frame.width(), frame.height()], asked, model).map(|space| space.size[0]);
    // With a seed of its own, each search of a still scene looks in other places.
    let (seed, effort) = (asked.seed.wrapping_add(number), effort * asked.effort);
    in_picture(
        model,
        &Settings { min_face: min_face.or(asked.min_face), seed, effort, ..asked.clone() },
        frame,
    )
}

/// Of the faces that a search in the middle of a shot has found.
pub(super) fn keep_credible(faint: &mut Faint, tracks: &Tracks) {
    let tracked: Vec<_> = tracks.all.iter().map(|track| track.face(&tracks.settings)).collect();
    let mut sure: Vec<_> = tracked.iter().copied().filter(Face::is_sure).collect();
    for face in faint.faces.iter().filter(|face| face.is_sure()) {
        if !sure.iter().any(|known| known.pose.is_same_place(&face.pose)) {
            sure.push(*face);
        }
    }
    faint.sift(|face| if is_credible(face, &tracked, &sure) { 0.0 } else { MID_SHOT_SCORE });
}

fn is_credible(Face { pose, score, .. }: &Face, tracked: &[Face], sure: &[Face]) -> bool {
    // In a crowd, the people at one distance have heads of about one size, at about one height.
    let is_abreast = |Face { pose: other, .. }: &&Face| {
        pose.size.max(other.size) < 1.5 * pose.size.min(other.size) && (pose.cy - other.cy).abs() < other.size
    };
    *score >= MID_SHOT_SCORE
        || sure.is_empty()
        || sure.iter().filter(is_abreast).count() >= 2
        || tracked.iter().any(|face| face.pose.is_same_place(pose))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pose::Pose;

    #[test]
    fn a_faint_new_face_counts_in_a_row_of_faces_or_on_a_track_or_alone_but_not_as_a_hand() {
        let face = |cx, cy, score| Face::new(Pose { cx, cy, size: 50.0, roll: 0.0 }, score);
        let (sure, hand) = ([face(100.0, 100.0, 0.99), face(200.0, 90.0, 0.9)], face(130.0, 220.0, 0.1));
        assert!(!is_credible(&hand, &sure, &sure));
        assert!(is_credible(&hand, &[hand], &sure));
        assert!(is_credible(&hand, &[], &[]));
        assert!(is_credible(&face(300.0, 120.0, 0.1), &[], &sure));
        assert!(!is_credible(&face(300.0, 120.0, 0.1), &[], &sure[..1]));
        assert!(is_credible(&face(130.0, 220.0, 0.5), &[], &sure));
    }
}
