//! Searching a still picture in each way that it may be shown: on any background, and turned round if it is
//! a panorama.

use anyhow::Result;
use faceswarm_core::{Face, Model, Settings};
use image::{DynamicImage, RgbImage};

use crate::find::{self, Searched};
use crate::sighting::{cover_of, is_sure};
use crate::transparency;

/// A face adds nothing to an earlier one whose cover takes in this share of the radius of its own.
const COVERED: f32 = 0.8;

/// The faces, numbered after `last_id`, and the evaluations that it took. If the picture `wraps` round, a
/// face on the seam is given once on each side, under one number.
pub(crate) fn search(
    page: &DynamicImage,
    wraps: bool,
    model: &Model,
    settings: &Settings,
    last_id: &mut u64,
) -> Result<(Vec<Face>, u64)> {
    let (mut faces, mut evaluations) = (Vec::<Face>::new(), 0);
    let mut find = |picture: RgbImage| {
        let mut searched = Searched::default();
        searched.frame.picture = picture.into();
        find::in_picture(&mut searched, model, settings, &mut 0)?;
        evaluations += searched.evaluations;
        anyhow::Ok(searched.faces)
    };
    let (width, half) = (page.width() as f32, page.width() / 2);
    let other_side = |face: &Face| {
        let [left, _, right, _] = cover_of(face).bounds();
        let shift = if face.pose.cx < width / 2.0 { width } else { -width };
        (wraps && (left < 0.0 || right > width - 1.0)).then(|| moved(face, shift))
    };
    let mut add = |found: Vec<Face>| {
        let earlier = faces.len();
        for mut face in found {
            if !faces[..earlier].iter().any(|known| covers(known, &face)) {
                *last_id += 1;
                face.id = Some(*last_id);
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
            add(find(turned)?.iter().map(back).filter(|face| other_side(face).is_some()).collect());
        }
        add(find(picture)?);
    }
    Ok((faces, evaluations))
}

fn moved(face: &Face, right: f32) -> Face {
    let mut face = *face;
    face.pose.cx += right;
    face.landmarks.iter_mut().flatten().for_each(|[x, _]| *x += right);
    face
}

/// A larger or fainter place does not stand for a face within it, since the user may spare it as no face.
fn covers(known: &Face, face: &Face) -> bool {
    let [outer, inner] = [known, face].map(|face| cover_of(face).radius());
    known.pose.distance(&face.pose) + COVERED * inner.max(COVERED * outer) <= outer
        && (is_sure(known) || !is_sure(face))
}
