//! Painting one frame: the faces that are hidden, around those that are spared, and then the regions.

use faceswarm_core::covers::{Cover, Plane, Sample};
use faceswarm_core::{CoverStyle, Face, Pose};
use faceswarm_ffmpeg::rewrite::{PlaneShape, RawFrame, Samples};
use image::DynamicImage;

use crate::transparency;

/// Half the width and height of the oval that other covers keep off a spared face, in its sizes.
const SPARED_OVAL: [f32; 2] = [0.46, 0.58];
/// The share of the oval's radius over which they fade in.
const SPARED_FADE: f32 = 0.15;
/// A sure face is hidden within this many sizes of its centre even where a spared one overlaps it.
const ALWAYS_HIDDEN: f32 = 0.46;

pub(crate) struct Painting {
    pub style: CoverStyle,
    /// Of the picture that was searched, whose pixels everything here is in.
    pub size: [u32; 2],
    pub hidden: Vec<Face>,
    /// The faces that other covers keep off.
    pub spared: Vec<Face>,
    pub regions: Vec<[f32; 4]>,
}

impl Painting {
    pub fn onto_frame(&self, frame: &mut RawFrame) {
        match &mut frame.samples {
            Samples::Narrow(samples) => self.onto_planes(samples, &frame.planes),
            Samples::Wide(samples) => self.onto_planes(samples, &frame.planes),
        }
    }

    /// Its samples are of 8 or 16 bits. Alpha is painted too, since it can hold a picture.
    pub fn onto_picture(&self, picture: &mut DynamicImage) {
        let (width, height, colours) = (picture.width() as usize, picture.height() as usize, picture.color());
        let step = usize::from(colours.channel_count());
        let opaque = if usize::from(colours.bytes_per_pixel()) > step { u16::MAX } else { u8::MAX.into() };
        for channel in 0..step {
            let is_alpha = colours.has_alpha() && channel + 1 == step;
            let shape = PlaneShape { width, height, black: if is_alpha { opaque.into() } else { 0.0 } };
            match picture {
                DynamicImage::ImageLuma8(buffer) => self.onto(&mut (**buffer)[channel..], shape, step),
                DynamicImage::ImageLumaA8(buffer) => self.onto(&mut (**buffer)[channel..], shape, step),
                DynamicImage::ImageRgb8(buffer) => self.onto(&mut (**buffer)[channel..], shape, step),
                DynamicImage::ImageRgba8(buffer) => self.onto(&mut (**buffer)[channel..], shape, step),
                DynamicImage::ImageLuma16(buffer) => self.onto(&mut (**buffer)[channel..], shape, step),
                DynamicImage::ImageLumaA16(buffer) => self.onto(&mut (**buffer)[channel..], shape, step),
                DynamicImage::ImageRgb16(buffer) => self.onto(&mut (**buffer)[channel..], shape, step),
                DynamicImage::ImageRgba16(buffer) => self.onto(&mut (**buffer)[channel..], shape, step),
                _ => unreachable!("floating-point pictures are converted on loading"),
            }
        }
    }

    fn onto_planes<T: Sample>(&self, samples: &mut [T], planes: &[PlaneShape]) {
        let area = |shape: &PlaneShape| shape.width * shape.height;
        let (mut colour, alpha) = samples.split_at_mut(planes.iter().map(area).sum());
        // A frame does not say its depth, so a solid cover is as opaque as anything in it.
        let opaque = alpha.iter().map(|&level| level.into()).reduce(f32::max);
        for &shape in planes {
            let (plane, rest) = colour.split_at_mut(area(&shape));
            if opaque.is_some() {
                transparency::clear_plane(plane, shape, alpha, [planes[0].width, planes[0].height]);
            }
            self.onto(plane, shape, 1);
            colour = rest;
        }
        if let Some(black) = opaque {
            self.onto(alpha, PlaneShape { black, ..planes[0] }, 1);
        }
    }

    fn onto<T: Sample>(
        &self,
        samples: &mut [T],
        PlaneShape { width, height, black }: PlaneShape,
        step: usize,
    ) {
        let scale = [width as f32 / self.size[0] as f32, height as f32 / self.size[1] as f32];
        let mut plane = Plane { samples, width, height, step, stride: width * step, scale, black };
        for face in &self.hidden {
            let head = Cover::of(face);
            let is_near =
                |spared: &&Face| spared.pose.distance(&face.pose) < spared.pose.size + 2.0 * head.radius();
            let near: Vec<_> = self.spared.iter().filter(is_near).map(|spared| spared.pose).collect();
            if near.is_empty() {
                plane.cover(head.bounds(), self.style, |point| head.share(point));
            } else {
                let core = if face.is_sure() { ALWAYS_HIDDEN * face.pose.size } else { 0.0 };
                plane.cover(head.bounds(), self.style, |point @ [x, y]| {
                    let is_in_core = (x - face.pose.cx).hypot(y - face.pose.cy) < core;
                    let allowed = near.iter().map(|spared| outside(spared, point)).fold(1.0, f32::min);
                    if is_in_core { 1.0 } else { head.share(point) * allowed }
                });
            }
        }
        for &[left, top, right, bottom] in &self.regions {
            // A sample of a coarser plane that is partly inside is covered too.
            let [across, down] = scale.map(|scale| (0.5 / scale - 0.5).max(0.0));
            plane.cover([left - across, top - down, right + across, bottom + down], self.style, |_| 1.0);
        }
    }
}

/// 0 on a spared face, and 1 clear of it.
fn outside(spared: &Pose, point: [f32; 2]) -> f32 {
    let [right, down] = spared.to_face(point);
    (((right / SPARED_OVAL[0]).hypot(down / SPARED_OVAL[1]) - 1.0) / SPARED_FADE).clamp(0.0, 1.0)
}
