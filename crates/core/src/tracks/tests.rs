//! The tracks on made-up sightings, with no networks.

use super::look::Look;
use super::settings::TrackSettings;
use super::track::{LookMatch, Sighting};
use super::{Continuity, Tracks};
use crate::face::Face;
use crate::pose::Pose;

const SURE: f32 = 6.0;
const FAINT: f32 = -0.1;

fn at(cx: f32) -> Pose {
    Pose { cx, cy: 200.0, size: 50.0, roll: 0.0 }
}

/// Two patterns that have nothing in common.
fn look(who: usize) -> Look {
    Look::new(&Vec::from_iter((0..256).map(|at| 60 * [at % 16, at / 16][who])), &[[0; 2]; 64], 1.0)
}

struct Scene {
    tracks: Tracks,
    continuity: Continuity,
    /// Where the swarm finds every track's look, and whether the picture stands still.
    look_at: Option<f32>,
    is_still: bool,
}

impl Scene {
    fn new(settings: TrackSettings) -> Self {
        Self {
            tracks: Tracks::new(settings, 0.0),
            continuity: Continuity::Start,
            look_at: None,
            is_still: false,
        }
    }

    /// The next frame at 25 a second, with each sighting's place, margin and person. Gives the reported faces.
    fn step(&mut self, seen: &[(f32, f32, usize)]) -> Vec<Face> {
        self.tracks.advance(0.04, [1000, 400]);
        for track in &mut self.tracks.all {
            let found = |cx| LookMatch { pose: at(cx), look: track.look, correlation: 0.9, contrast: 0.9 };
            track.look_match = self.look_at.map(found);
        }
        let sighting = |&(cx, margin, who)| Sighting {
            face: Face::new(at(cx), 1.0),
            margin,
            head: at(cx),
            look: look(who),
        };
        let continuity = std::mem::replace(&mut self.continuity, Continuity::Continuous);
        self.tracks.associate(&Vec::from_iter(seen.iter().map(sighting)), continuity, |_| self.is_still);
        self.tracks.faces(true).collect()
    }

    fn ids(&mut self, seen: &[(f32, f32, usize)]) -> Vec<(u64, f32)> {
        self.step(seen).iter().map(|face| (face.id.unwrap(), face.pose.cx)).collect()
    }
}

fn begun() -> Scene {
    let mut scene = Scene::new(TrackSettings::default());
    (0..25).for_each(|_| assert_eq!(scene.ids(&[(100.0, SURE, 0)]), [(1, 100.0)]));
    scene
}

#[test]
fn a_newcomer_needs_a_second_frame_and_a_weak_one_is_never_confirmed() {
    let mut scene = begun();
    let seen = [(100.0, SURE, 0), (400.0, SURE, 1), (700.0, 0.6 * scene.tracks.settings.clear_margin, 1)];
    assert_eq!(scene.ids(&seen).len(), 1);
    (0..50).for_each(|_| assert_eq!(scene.ids(&seen), [(1, 100.0), (2, 400.0)]));
}

#[test]
fn a_faint_detection_holds_a_track_but_starts_none_and_comes_after_a_sure_one() {
    let mut scene = begun();
    assert_eq!(scene.ids(&[(102.0, FAINT, 0), (400.0, FAINT, 1)]), [(1, 102.0)]);
    assert_eq!(scene.ids(&[(102.0, FAINT, 0), (115.0, SURE, 0)]), [(1, 115.0)]);
    assert_eq!(scene.tracks.all.len(), 1);
    assert_eq!(scene.ids(&[(115.0, FAINT, 1)]), [], "it has another look");
}

#[test]
fn two_faces_that_cross_behind_one_another_keep_their_ids() {
    let (mut scene, mut last) = (Scene::new(TrackSettings::default()), Vec::new());
    for n in 0..=50 {
        let (left, right) = (100.0 + 6.0 * n as f32, 400.0 - 6.0 * n as f32);
        last = scene
            .ids(&[(left, SURE, 0), (right, SURE, 1)][..if (left - right).abs() < 40.0 { 1 } else { 2 }]);
    }
    assert_eq!(last, [(1, 400.0), (2, 100.0)]);
}

#[test]
fn a_hidden_face_keeps_its_id_for_a_while() {
    for (frames, id) in [(35, 1), (45, 2)] {
        let mut scene = begun();
        (0..frames).for_each(|_| assert_eq!(scene.ids(&[]), []));
        scene.step(&[(110.0, SURE, 0)]);
        assert_eq!(scene.ids(&[(110.0, SURE, 0)]), [(id, 110.0)]);
    }
}

#[test]
fn a_face_keeps_its_id_in_a_time_lapse() {
    let mut scene = begun();
    for _ in 0..3 {
        scene.tracks.advance(60.0, [1000, 400]);
        let seen = Sighting { face: Face::new(at(100.0), 1.0), margin: SURE, head: at(100.0), look: look(0) };
        scene.tracks.associate(&[seen], Continuity::Continuous, |_| false);
        assert_eq!(Vec::from_iter(scene.tracks.faces(true).map(|face| face.id)), [Some(1)]);
    }
}

#[test]
fn a_head_that_has_gone_behind_another_is_not_followed_on_it() {
    let mut scene = begun();
    (0..2).for_each(|_| drop(scene.step(&[(100.0, SURE, 0), (160.0, SURE, 1)])));
    scene.look_at = Some(140.0);
    (0..20).for_each(|_| assert_eq!(scene.ids(&[(160.0, SURE, 1)]), [(2, 160.0)]));
}

#[test]
fn a_head_is_followed_by_its_look_but_not_for_ever_nor_on_a_still_wall() {
    let mut scene = begun();
    scene.look_at = Some(120.0);
    let face = scene.step(&[])[0];
    assert_eq!((face.id, face.followed, face.score, face.pose.cx), (Some(1), true, 0.0, 120.0));
    assert!((60..80).contains(&(0..500).take_while(|_| !scene.step(&[]).is_empty()).count()));

    let mut scene = Scene { look_at: Some(100.0), is_still: true, ..begun() };
    assert_eq!(scene.ids(&[]), []);
}

#[test]
fn for_hiding_a_single_glimpse_is_followed_even_where_nothing_moves() {
    let mut scene = Scene::new(TrackSettings::for_hiding());
    scene.step(&[]);
    assert_eq!(scene.ids(&[(100.0, 0.0, 0)]), []);
    (scene.look_at, scene.is_still) = (Some(110.0), true);
    (0..25).for_each(|_| assert_eq!(scene.ids(&[]), []));
    let cover = scene.tracks.all[0].cover(&scene.tracks.settings).unwrap();
    assert_eq!((cover.id, cover.pose), (Some(1), at(110.0)));
}
