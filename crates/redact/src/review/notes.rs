//! What the review page needs to know of one file, gathered during the first pass.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use faceswarm_core::{Face, Pose};
use faceswarm_sinks::best_frames::BestFrames;
use faceswarm_sinks::crop::upright_crop;
use image::codecs::jpeg::JpegEncoder;
use image::{RgbImage, imageops};

use crate::find::Searched;
use crate::sighting::{is_detected, is_sure};

const PORTRAIT_SIDE: u32 = 96;
const SCENE_SIDE: u32 = 640;
/// Once there are this many scenes, every other one goes.
const MOST_SCENES: usize = 48;
const MOST_DOUBTS: usize = 200;
/// Seconds without a detection that are worth a look.
const DOUBTFUL_GAP: f64 = 0.4;

/// Where a track is, in frames and in seconds.
pub(super) struct Track {
    pub frames: [u64; 2],
    pub times: [f64; 2],
    pub detected: u64,
    pub sure: u64,
    pub best_score: f32,
    pub portrait: Option<String>,
    last_detected: f64,
    last_pose: Pose,
    /// The index of its doubt, while that lasts.
    doubt: Option<usize>,
}

/// A frame, small, with the places that are covered in it.
#[derive(Clone)]
pub(super) struct Scene {
    pub frame: u64,
    pub time: f64,
    pub size: [u32; 2],
    pub picture: String,
    pub faces: Vec<Face>,
}

/// A span in which a sure face was not detected.
pub(super) struct Doubt {
    pub id: u64,
    pub times: [f64; 2],
    pub pose: Pose,
    /// Whether its cover ended there, in the midst of the picture and of the shot.
    pub is_lost: bool,
    pub scene: Scene,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub(super) tracks: BTreeMap<u64, Track>,
    pub(super) doubts: Vec<Doubt>,
    /// Those past the limit.
    pub(super) unlisted_doubts: usize,
    pub(super) scenes: Vec<Scene>,
    /// Scenes are taken at cuts and each second, and one in 2 to this power is kept.
    halvings: u32,
    scenes_offered: u64,
    next_scene: f64,
    in_view: Vec<u64>,
    portraits: BestFrames<(u64, String)>,
}

impl Notes {
    pub fn observe(&mut self, searched: &Searched) {
        let Searched { frame, faces, is_new_shot, .. } = searched;
        let rgb = LazyCell::new(|| frame.to_rgb());
        let scene = LazyCell::new(|| Scene::of(searched, &rgb));
        for (id, face) in faces.iter().filter_map(|face| Some((face.id?, face))) {
            let track = self.tracks.entry(id).or_insert_with(|| Track::new(frame.number, frame.time));
            track.observe(face, frame.number, frame.time);
            if track.sure > 0 && frame.time - track.last_detected > DOUBTFUL_GAP {
                self.doubt(id, false, &scene);
            }
        }
        let in_view: Vec<_> = faces.iter().filter_map(|face| face.id).collect();
        for id in std::mem::replace(&mut self.in_view, in_view) {
            let Track { sure, last_pose: Pose { cx, cy, size, .. }, .. } = self.tracks[&id];
            let is_inside = |place: f32, side: usize| (0.5 * size..side as f32 - 0.5 * size).contains(&place);
            let is_amid = !is_new_shot && is_inside(cx, frame.width()) && is_inside(cy, frame.height());
            if sure > 0 && is_amid && !self.in_view.contains(&id) {
                self.doubt(id, true, &scene);
            }
        }
        if *is_new_shot || frame.time >= self.next_scene {
            self.next_scene = frame.time + 1.0;
            self.offer(&scene);
        }
        let portrait = |face: &Face| {
            let wider = Pose { size: 1.4 * face.pose.size, ..face.pose };
            (face.id.unwrap_or(0), address(&upright_crop(&rgb, wider, PORTRAIT_SIDE)))
        };
        let detected: Vec<_> = faces.iter().copied().filter(is_detected).collect();
        let over = self.portraits.update(frame, &detected, portrait);
        self.add_portraits(over);
    }

    pub(super) fn finish(&mut self) {
        let rest = self.portraits.finish();
        self.add_portraits(rest);
    }

    fn add_portraits(&mut self, portraits: Vec<(u64, String)>) {
        for (id, portrait) in portraits {
            self.tracks.entry(id).and_modify(|track| track.portrait = Some(portrait));
        }
    }

    /// Starts a doubt or lengthens it. A loss shows the first frame without a cover.
    fn doubt(&mut self, id: u64, is_lost: bool, scene: &LazyCell<Scene, impl FnOnce() -> Scene>) {
        let Some(track) = self.tracks.get_mut(&id) else { return };
        let (times, pose) = ([track.last_detected, track.times[1]], track.last_pose);
        let index = *track.doubt.get_or_insert_with(|| {
            let index = self.doubts.len();
            match index < MOST_DOUBTS {
                true => self.doubts.push(Doubt { id, times, pose, is_lost, scene: Scene::clone(scene) }),
                false => self.unlisted_doubts += 1,
            }
            index
        });
        if let Some(doubt) = self.doubts.get_mut(index) {
            (doubt.times, doubt.pose, doubt.is_lost) = (times, pose, is_lost);
            if is_lost {
                doubt.scene = Scene::clone(scene);
            }
        }
    }

    fn offer(&mut self, scene: &LazyCell<Scene, impl FnOnce() -> Scene>) {
        if self.scenes_offered.is_multiple_of(1 << self.halvings) {
            self.scenes.push(Scene::clone(scene));
        }
        self.scenes_offered += 1;
        if self.scenes.len() > MOST_SCENES {
            self.scenes = std::mem::take(&mut self.scenes).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
    }
}

impl Track {
    fn new(frame: u64, time: f64) -> Self {
        Self {
            frames: [frame; 2],
            times: [time; 2],
            detected: 0,
            sure: 0,
            best_score: 0.0,
            portrait: None,
            last_detected: time,
            last_pose: Pose::default(),
            doubt: None,
        }
    }

    fn observe(&mut self, face: &Face, frame: u64, time: f64) {
        (self.frames[1], self.times[1], self.last_pose) = (frame, time, face.pose);
        if is_detected(face) {
            self.detected += 1;
            self.sure += u64::from(is_sure(face));
            (self.best_score, self.last_detected, self.doubt) = (self.best_score.max(face.score), time, None);
        }
    }
}

impl Scene {
    fn of(Searched { frame, faces, .. }: &Searched, rgb: &RgbImage) -> Self {
        let size = [rgb.width(), rgb.height()];
        let longer = size[0].max(size[1]).max(SCENE_SIDE);
        let [width, height] = size.map(|side| (side * SCENE_SIDE / longer).max(1));
        let picture = address(&imageops::thumbnail(rgb, width, height));
        Self { frame: frame.number, time: frame.time, size, picture, faces: faces.clone() }
    }
}

/// A `data:` address.
fn address(picture: &RgbImage) -> String {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, 75)
        .encode_image(picture)
        .expect("a small picture can be encoded");
    format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg))
}
