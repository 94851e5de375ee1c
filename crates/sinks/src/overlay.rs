//! What is drawn over a picture: boxes with an "up" mark, ids, landmarks, where the nose points, the swarms and blur.

use std::str::FromStr;

use faceswarm_core::{CoverStyle, Face, Pose, hide};

use super::{Canvas, Findings, Processed, swarm_view};

/// By person, or else by track id. They differ in lightness as well as hue.
const COLOURS: [u32; 6] = [0x3ddc84, 0xffc53d, 0x56b4ff, 0xff7ab6, 0xf2f2f2, 0xff8a4c];
/// Letters of a name.
const LONGEST_LABEL: usize = 24;

/// Which marks each face gets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Draw {
    /// Its box, id, landmarks and head direction.
    #[default]
    All,
    None,
}

impl FromStr for Draw {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().as_str() {
            "all" => Ok(Self::All),
            "none" => Ok(Self::None),
            _ => Err("give `all` or `none`"),
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Style {
    pub draw: Draw,
    pub blur: bool,
    pub particles: bool,
    /// The one of the swarms' iterations that is shown, from 0. By default, their last.
    pub iteration: Option<usize>,
    pub mirror: bool,
}

/// `0xRRGGBB`. A face with no track has the first track's.
pub fn track_colour(id: Option<u64>) -> u32 {
    COLOURS[(id.unwrap_or(1).wrapping_sub(1) % COLOURS.len() as u64) as usize]
}

/// Fills the canvas with a frame, and draws over it.
pub(super) fn draw_frame(canvas: &mut Canvas, processed: Processed<'_>, style: Style) {
    canvas.load_frame(processed.frame, style.mirror);
    let Processed { found, flight, .. } = processed;
    // While a swarm is stepped through, its outcome is not known yet.
    let draw = if style.particles && style.iteration.is_some() { Draw::None } else { style.draw };
    draw_named(canvas, found.faces(), found.unreported(), found, Style { draw, ..style });
    if style.particles {
        swarm_view::draw(canvas, flight, style.iteration, shown_on(canvas, style));
        swarm_view::draw_key(canvas, flight, style.iteration, text_scale(canvas));
    }
}

/// From a point of the frame to the canvas.
fn shown_on(canvas: &Canvas, style: Style) -> impl Fn([f32; 2]) -> [f32; 2] + Copy + use<> {
    let last_x = canvas.width as f32 - 1.0;
    move |[x, y]| [if style.mirror { last_x - x } else { x }, y]
}

/// Draws on a canvas that holds the bare picture, already mirrored if `style.mirror`.
/// With `style.blur`, `unreported` places are hidden too.
pub fn draw(canvas: &mut Canvas, faces: &[Face], unreported: &[Face], style: Style) {
    draw_named(canvas, faces, unreported, Findings::NONE, style);
}

fn draw_named(canvas: &mut Canvas, faces: &[Face], unreported: &[Face], names: &Findings, style: Style) {
    let shown = shown_on(canvas, style);
    for mut face in faces.iter().chain(unreported).copied().filter(|_| style.blur) {
        [face.pose.cx, face.pose.cy] = shown([face.pose.cx, face.pose.cy]);
        let (shape, stride) = ([canvas.width, canvas.height, 4], 4 * canvas.width);
        // An edited log may give a face no size, and then there is nothing to hide.
        let _ = hide(bytemuck::cast_slice_mut(&mut canvas.pixels), shape, stride, &[face], CoverStyle::Blur);
    }
    let pen = (canvas.width.min(canvas.height) as f32 / 240.0).max(1.5);
    for face in faces.iter().filter(|_| style.draw == Draw::All) {
        let colour = track_colour(face.person.or(face.id));
        let pen = pen.min(face.pose.size / 30.0).max(1.0);
        let outline = [
            [-0.1, -0.5],
            [0.0, -0.62],
            [0.1, -0.5],
            [0.5, -0.5],
            [0.5, 0.5],
            [-0.5, 0.5],
            [-0.5, -0.5],
            [0.1, -0.5],
        ]
        .map(|point| shown(face.pose.to_picture(point)));
        // A dark edge keeps the line visible on any background.
        for (thickness, colour, opacity) in [(pen + 2.0, 0, 0.35), (pen, colour, 1.0)] {
            outline.windows(2).for_each(|ends| canvas.line(ends[0], ends[1], thickness, colour, opacity));
        }
        // Landmarks would give away some of what the blur hides, and a followed head has none to show.
        let has_marks = !style.blur && !face.followed;
        for point in face.landmarks.into_iter().flatten().filter(|_| has_marks).map(shown) {
            canvas.line(point, point, 2.0 * pen, colour, 1.0);
        }
        if let Some([from, to]) = nose_line(face).filter(|_| has_marks).map(|ends| ends.map(shown)) {
            canvas.line(from, to, pen + 2.0, 0, 0.35);
            canvas.line(from, to, pen, colour, 1.0);
        }
        if let Some(id) = face.id {
            let place = shown(face.pose.to_picture([0.0, 0.5]));
            // A name would give away what the blur hides.
            let name =
                names.name_of(face).filter(|_| !style.blur).map(|name| format!("{name:.LONGEST_LABEL$} "));
            let person = face.person.map(|person| format!("P{person} "));
            let label = format!("{}{}#{id}", name.unwrap_or_default(), person.unwrap_or_default());
            canvas.label(&label, place, [0.5, 0.5], text_scale(canvas), colour);
        }
    }
}

/// A stick that stands out from the nose, as the camera sees it: a dot for a face that looks straight at it.
fn nose_line(face: &Face) -> Option<[[f32; 2]; 2]> {
    const LENGTH: f32 = 0.6;
    let (yaw, pitch) = (face.yaw?.to_radians(), face.pitch?.to_radians());
    let [cx, cy] = face.landmarks.map_or([face.pose.cx, face.pose.cy], |points| points[2]);
    let tip = [LENGTH * yaw.sin() * pitch.cos(), -LENGTH * pitch.sin()];
    Some([[cx, cy], Pose { cx, cy, ..face.pose }.to_picture(tip)])
}

pub(super) fn text_scale(canvas: &Canvas) -> usize {
    (canvas.width.min(canvas.height) / 480).max(1)
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};
    use proptest::prelude::*;

    use super::*;

    fn face(pose: Pose) -> Face {
        let mut face = Face::new(pose, 1.0);
        (face.landmarks, face.id) = (Some([[pose.cx, pose.cy]; 5]), Some(1));
        face
    }

    #[test]
    fn the_up_mark_and_landmarks_follow_roll_and_mirror() {
        let lying = face(Pose { cx: 80.0, cy: 100.0, size: 100.0, roll: 90.0 });
        for (mirror, tip, below_chin, nose) in [(false, 142, 18, 80), (true, 57, 181, 119)] {
            let mut canvas = Canvas::from_rgb(&RgbImage::new(200, 200));
            let mut unlabelled = lying;
            unlabelled.id = None;
            draw(&mut canvas, &[unlabelled], &[], Style { mirror, ..Style::default() });
            assert_eq!(
                [tip, below_chin, nose].map(|x| canvas.pixels[100 * 200 + x]),
                [COLOURS[0], 0, COLOURS[0]]
            );
        }
    }

    #[test]
    fn blur_flattens_an_unreported_face_and_leaves_the_rest() {
        let stripes = RgbImage::from_fn(200, 200, |x, _| Rgb([if x / 3 % 2 == 0 { 0 } else { 255 }; 3]));
        for (mirror, cx) in [(false, 20.0), (true, 179.0)] {
            let (mut canvas, pose) =
                (Canvas::from_rgb(&stripes), Pose { cx, cy: 60.0, size: 60.0, roll: 0.0 });
            draw(&mut canvas, &[], &[face(pose)], Style { blur: true, mirror, ..Style::default() });
            let drawn = canvas.to_rgb();
            for (x, y, pixel) in drawn.enumerate_pixels() {
                // The stripes stepped by 255. What is left is the slope from one 25-pixel cell to the next.
                let is_flat = || pixel[0].abs_diff(drawn[(x + 1, y)][0]) <= 6;
                assert!(x >= 50 || !(30..90).contains(&y) || is_flat(), "{x} {y} {pixel:?}");
                assert!(x <= 80 || pixel == stripes.get_pixel(x, y));
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

        /// A replayed log may hold any numbers at all.
        #[test]
        fn any_pose_can_be_drawn(
            [cx, cy, size, roll] in prop::array::uniform4(prop_oneof![-50.0..90f32, prop::num::f32::ANY]),
            (width, height, mirror) in (1..40u32, 1..40u32, any::<bool>()),
        ) {
            let (mut canvas, pose) = (Canvas::from_rgb(&RgbImage::new(width, height)), Pose { cx, cy, size, roll });
            draw(&mut canvas, &[face(pose)], &[face(pose)], Style { blur: mirror, mirror, ..Style::default() });
            prop_assert!(canvas.pixels.iter().all(|pixel| pixel >> 24 == 0));
        }
    }
}
