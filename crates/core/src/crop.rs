//! Cutting a face out of a picture, upright.

use crate::error::Error;
use crate::image_view::{ImageView, Layout};
use crate::kernels::LumaWeights;
use crate::pose::Pose;

const MAX_SIDE: usize = 4096;

impl ImageView<'_> {
    /// The square `pose`, turned upright and scaled to `side` by `side` pixels: red, green and blue bytes, row
    /// after row. Multiply the pose's size by 1.5 to take in the hair and chin.
    ///
    /// Past the picture's edge the nearest pixel is repeated. YCbCr is read as webcams give it: BT.601, with
    /// black at 16.
    ///
    /// # Errors
    /// If `side` is not from 1 to 4096, or `pose` is not finite or has no size.
    pub fn upright_crop(&self, pose: Pose, side: usize) -> Result<Vec<u8>, Error> {
        let rules = [
            ("side", side as f32, (1..=MAX_SIDE).contains(&side), "from 1 to 4096 pixels"),
            ("cx", pose.cx, pose.cx.is_finite(), "finite"),
            ("cy", pose.cy, pose.cy.is_finite(), "finite"),
            ("size", pose.size, pose.size.is_finite() && pose.size > 0.0, "finite and above 0"),
            ("roll", pose.roll, pose.roll.is_finite(), "finite"),
        ];
        if let Some((name, value, _, allowed)) = rules.into_iter().find(|&(_, _, holds, _)| !holds) {
            return Err(Error::Setting { name, value, allowed });
        }
        Ok(resample([self.width(), self.height()], |x, y| rgb_at(self.layout(), x, y), pose, side))
    }
}

fn rgb_at(layout: Layout<'_>, x: usize, y: usize) -> [u8; 3] {
    let ordered = |[first, green, third]: [u8; 3], order| {
        if order == LumaWeights::RGB { [first, green, third] } else { [third, green, first] }
    };
    match layout {
        Layout::Gray(luma) => [luma.at(x, y); 3],
        Layout::Triples(rows, order) => ordered(rows.at(x, y), order),
        Layout::Quads(rows, order) => {
            let [colours @ .., _] = rows.at::<4>(x, y);
            ordered(colours, order)
        }
        Layout::Strided(pixels) => pixels.rgb(x, y),
        Layout::Yuyv(rows) => {
            let [even, cb, odd, cr] = rows.at(x / 2, y);
            from_video([even, odd][x % 2], [cb, cr])
        }
        Layout::Nv12(luma, chroma) => from_video(luma.at(x, y), chroma.at(x / 2, y / 2)),
        Layout::Planar(luma, chroma, [across, down]) => from_video(
            luma.at(x, y),
            chroma.map(|plane| {
                plane.at((x >> across).min(plane.width() - 1), (y >> down).min(plane.height() - 1))
            }),
        ),
    }
}

fn from_video(luma: u8, chroma: [u8; 2]) -> [u8; 3] {
    let (luma, [cb, cr]) = (1.164 * (f32::from(luma) - 16.0), chroma.map(|value| f32::from(value) - 128.0));
    [1.596 * cr, -0.392 * cb - 0.813 * cr, 2.017 * cb].map(|offset| (luma + offset + 0.5) as u8)
}

/// [`ImageView::upright_crop`], unchecked, for any picture of `size` whose colours `pixel` gives.
pub fn resample(
    size: [usize; 2],
    pixel: impl Fn(usize, usize) -> [u8; 3],
    pose: Pose,
    side: usize,
) -> Vec<u8> {
    // Several samples a pixel when shrinking, or fine detail would alias.
    let samples = (pose.size / side as f32).ceil().clamp(1.0, 8.0) as usize;
    let origin = pose.to_picture([-0.5, -0.5]);
    let step = |corner| {
        let [x, y] = pose.to_picture(corner);
        [(x - origin[0]) / (side * samples) as f32, (y - origin[1]) / (side * samples) as f32]
    };
    let (right, down) = (step([0.5, -0.5]), step([-0.5, 0.5]));
    let mut crop = Vec::with_capacity(3 * side * side);
    for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
        let mut sum = [0.0; 3];
        for sample in 0..samples * samples {
            let (u, v) = (
                (x * samples + sample % samples) as f32 + 0.5,
                (y * samples + sample / samples) as f32 + 0.5,
            );
            let colour =
                bilinear(size, &pixel, [0, 1].map(|axis| origin[axis] + u * right[axis] + v * down[axis]));
            sum = std::array::from_fn(|channel| sum[channel] + colour[channel]);
        }
        crop.extend(sum.map(|total| (total / (samples * samples) as f32 + 0.5) as u8));
    }
    crop
}

fn bilinear(size: [usize; 2], pixel: impl Fn(usize, usize) -> [u8; 3], [x, y]: [f32; 2]) -> [f32; 3] {
    let [last_x, last_y] = size.map(|side| side - 1);
    let (x, y) = (x.clamp(0.0, last_x as f32), y.clamp(0.0, last_y as f32));
    let (left, top) = ((x as usize).min(last_x), (y as usize).min(last_y));
    let (across, down) = (x - left as f32, y - top as f32);
    let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)]
        .map(|(dx, dy)| pixel((left + dx).min(last_x), (top + dy).min(last_y)).map(f32::from));
    std::array::from_fn(|n| {
        (a[n] + (b[n] - a[n]) * across) * (1.0 - down) + (c[n] + (d[n] - c[n]) * across) * down
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gray_view::GrayView;

    const WHOLE: Pose = Pose { cx: 0.5, cy: 0.5, size: 2.0, roll: 0.0 };

    #[test]
    fn a_face_lying_on_its_side_is_stood_up() {
        let lying = ImageView::from(GrayView::new(&[30, 10, 40, 20], 2, 2, 2).unwrap());
        let crop = lying.upright_crop(Pose { roll: 90.0, ..WHOLE }, 2).unwrap();
        assert_eq!(crop, [[10; 3], [20; 3], [30; 3], [40; 3]].concat());
    }

    #[test]
    fn every_layout_gives_red_green_and_blue_and_repeats_its_edge() {
        let plane = |bytes| GrayView::new(bytes, 1, 1, 1).unwrap();
        for image in [
            ImageView::rgb(&[200, 149, 120], 1, 1, 3),
            ImageView::bgr(&[120, 149, 200], 1, 1, 3),
            ImageView::rgba(&[200, 149, 120, 7], 1, 1, 4),
            ImageView::bgra(&[120, 149, 200, 7], 1, 1, 4),
            ImageView::yuyv(&[154, 108, 0, 153], 1, 1, 4),
            ImageView::nv12(plane(&[154]), &[108, 153], 2),
            ImageView::planar(plane(&[154]), plane(&[108]), plane(&[153])),
        ] {
            let crop =
                image.unwrap().upright_crop(Pose { cx: -50.0, cy: 3.0, size: 900.0, roll: 33.0 }, 2).unwrap();
            assert_eq!(crop.len(), 12);
            assert!(crop.iter().zip([200, 149, 120].repeat(4)).all(|(a, b)| a.abs_diff(b) <= 1), "{crop:?}");
        }
    }

    #[test]
    fn a_crop_of_no_size_or_place_is_refused_by_name() {
        let image = ImageView::rgb(&[0; 3], 1, 1, 3).unwrap();
        for (pose, side, wrong) in [
            (WHOLE, 0, "side"),
            (WHOLE, usize::MAX, "side"),
            (Pose { cy: f32::NAN, ..WHOLE }, 1, "cy"),
            (Pose { size: 0.0, ..WHOLE }, 1, "size"),
        ] {
            assert!(
                matches!(image.upright_crop(pose, side), Err(Error::Setting { name, .. }) if name == wrong)
            );
        }
        assert!(image.upright_crop(Pose { cx: f32::MAX, size: f32::MAX, ..WHOLE }, 3).is_ok());
    }
}
