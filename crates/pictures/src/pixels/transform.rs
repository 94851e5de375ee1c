//! Turning and scaling a picture, plane by plane where it has planes.

use image::imageops::{self, FilterType};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage};

use super::layout::Layout;
use super::picture::Picture;
use super::size::Size;

impl Picture {
    pub fn orient(&mut self, orientation: Orientation) {
        use Orientation::{NoTransforms, Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        if orientation == NoTransforms {
            return;
        }
        let on_its_side = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        let turn_shift = |[across, down]: [u8; 2]| if on_its_side { [down, across] } else { [across, down] };
        self.transform(turn_shift, |mut plane, _| {
            plane.apply_orientation(orientation);
            plane
        });
    }

    pub fn resize(&mut self, Size { width, height }: Size) {
        if (self.width, self.height) == (width as usize, height as usize) {
            return;
        }
        self.transform(std::convert::identity, |plane, [across, down]| {
            let (width, height) = (width.div_ceil(1 << across), height.div_ceil(1 << down));
            match plane {
                DynamicImage::ImageLuma8(gray) => {
                    imageops::resize(&gray, width, height, FilterType::Triangle).into()
                }
                rgb => imageops::resize(&rgb.into_rgb8(), width, height, FilterType::Triangle).into(),
            }
        });
    }

    /// Passes each plane, with the shift that it is subsampled by, through `change`.
    fn transform(
        &mut self,
        new_shift: impl Fn([u8; 2]) -> [u8; 2],
        change: impl Fn(DynamicImage, [u8; 2]) -> DynamicImage,
    ) {
        let old = std::mem::take(self);
        let changed = |pixels: Vec<u8>, shift| {
            let (width, height) = Layout::chroma_size(shift, old.width, old.height);
            let plane = GrayImage::from_raw(width as u32, height as u32, pixels).expect("a whole plane");
            change(plane.into(), shift).into_luma8()
        };
        match old.layout {
            Layout::Gray | Layout::Planar { .. } => {
                *self = changed(old.luma, [0, 0]).into();
                self.encoding = old.encoding;
                if let Layout::Planar { shift } = old.layout {
                    self.layout = Layout::Planar { shift: new_shift(shift) };
                    self.colour.reserve_exact(self.layout.lengths(self.width, self.height)[1]);
                    for plane in old.colour.chunks_exact(old.colour.len() / 2) {
                        self.colour.extend_from_slice(&changed(plane.into(), shift));
                    }
                }
            }
            Layout::Nv12 | Layout::Yuyv | Layout::Rgb => *self = change(old.into_rgb().into(), [0, 0]).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::colour::Encoding;
    use super::*;

    #[test]
    fn turning_the_planes_is_turning_the_picture() {
        let mut upright = Picture::default();
        for buffer in upright.reshape(6, 4, Layout::YUV422, Encoding::JPEG) {
            (0..).zip(buffer).for_each(|(at, value)| *value = 60 + 5 * at);
        }
        for orientation in (1..=8).filter_map(Orientation::from_exif) {
            let (mut planes, mut wanted) = (upright.clone(), DynamicImage::from(upright.to_rgb()));
            planes.orient(orientation);
            wanted.apply_orientation(orientation);
            assert_eq!(planes.to_rgb(), wanted.into_rgb8(), "{orientation:?}");
        }
    }
}
