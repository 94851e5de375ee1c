//! Searching a still picture in each way that it may be shown: on any background, and turned round if it is
//! a panorama.

use faceswarm_core::covers::{self, Cover};
use faceswarm_core::{Face, Model, Settings};
use faceswarm_pictures::pixels::Picture;
use faceswarm_sinks::Findings;
use image::{DynamicImage, RgbImage};

use crate::transparency;

/// A face adds nothing to an earlier one whose cover takes in this share of the radius of its own.
const COVERED: f32 = 0.8;

/// Numbers the faces from 1. If the picture `wraps` round, a face on the seam is given once on each side, under one
/// number. `plain` is the page as `detect` reads it.
pub(crate) fn search(
    page: &DynamicImage,
    wraps: bool,
    plain: Option<&Picture>,
    model: &Model,
    settings: &Settings,
    Findings { places: faces, near_misses, evaluations, .. }: &mut Findings,
) {
    let mut last_id = 0;
    let mut find = |picture: RgbImage| {
        let found = covers::in_picture(model, settings, Picture::from(picture).view());
        *evaluations += found.evaluations;
        found
    };
    let (width, half) = (page.width() as f32, page.width() / 2);
    let other_side = |face: &Face| {
        let [left, _, right, _] = Cover::of(face).bounds();
        let shift = if face.pose.cx < width / 2.0 { width } else { -width };
        (wraps && (left < 0.0 || right > width - 1.0)).then(|| moved(face, shift))
    };
    let mut add = |found: Vec<Face>| {
        let earlier = faces.len();
        for mut face in found {
            if !faces[..earlier].iter().any(|known| stands_for(known, &face)) {
                last_id += 1;
                face.id = Some(last_id);
                faces.extend([face].into_iter().chain(other_side(&face)));
            }
        }
    };
    for picture in transparency::renderings(page) {
        // The seam comes first, so that a whole face there stands for its halves.
        if wraps {
            let mut turned = picture.clone();
            turned.chunks_mut(3 * page.width() as usize).for_each(|row| row.rotate_right(3 * half as usize));
            let back =
                |face: &Face| moved(face, (face.pose.cx - half as f32).rem_euclid(width) - face.pose.cx);
            let on_seam = |faces: &[Face]| {
                Vec::from_iter(faces.iter().map(back).filter(|face| other_side(face).is_some()))
            };
            let found = find(turned);
            near_misses.extend(on_seam(&found.near_misses));
            add(on_seam(&found.faces));
        }
        let mut found = find(picture);
        near_misses.append(&mut found.near_misses);
        add(found.faces);
    }
    *evaluations += plain.map_or(0, |plain| covers::add_detected(model, settings, plain.view(), faces));
    faces
        .iter_mut()
        .filter(|face| face.id.is_none())
        .zip(last_id + 1..)
        .for_each(|(face, id)| face.id = Some(id));
}

fn moved(face: &Face, right: f32) -> Face {
    let mut face = *face;
    face.pose.cx += right;
    face.landmarks.iter_mut().flatten().for_each(|[x, _]| *x += right);
    face
}

/// A larger or fainter place does not stand for a face within it, since the user may spare it as no face.
fn stands_for(known: &Face, face: &Face) -> bool {
    let [outer, inner] = [known, face].map(|face| Cover::of(face).radius());
    known.pose.distance(&face.pose) + COVERED * inner.max(COVERED * outer) <= outer
        && (known.is_sure() || !face.is_sure())
}
