//! The particles view: the swarms of one frame, at one of their iterations.

use faceswarm_core::flight::{Flight, Mark};

use crate::canvas::Canvas;

const PARTICLE: u32 = 0x4fe3ff;
const OWN_BEST: u32 = 0xff7ad9;
const GLOBAL_BEST: u32 = 0xffe14d;
const WARM_START: u32 = 0xffffff;
const KEY: [(&str, u32); 4] = [
    ("particle", PARTICLE),
    ("its best", OWN_BEST),
    ("global best", GLOBAL_BEST),
    ("warm start", WARM_START),
];
/// Of a trail's opacity, for each iteration of its age.
const FADING: f32 = 0.85;

/// Up to `iteration`, counted from 0, or else to the end. `shown` takes a point of the frame to the canvas.
pub(crate) fn draw(
    canvas: &mut Canvas,
    flight: &Flight,
    iteration: Option<usize>,
    shown: impl Fn([f32; 2]) -> [f32; 2],
) {
    let pen = (canvas.width.min(canvas.height) as f32 / 400.0).max(1.0);
    // A dark edge keeps a mark visible on any background.
    let edged = |canvas: &mut Canvas, points: &[[f32; 2]], thickness: f32, colour: u32| {
        for (thickness, colour, opacity) in [(thickness + 2.0, 0, 0.5), (thickness, colour, 1.0)] {
            points.windows(2).for_each(|ends| canvas.line(ends[0], ends[1], thickness, colour, opacity));
        }
    };
    for mark in flight.marks(iteration.unwrap_or(usize::MAX)) {
        match mark {
            Mark::Trail(ends, age) => {
                let [from, to] = ends.map(&shown);
                let opacity = FADING.powi(age as i32).max(0.45);
                canvas.line(from, to, pen + 1.5, 0, 0.35 * opacity);
                canvas.line(from, to, pen, PARTICLE, opacity);
            }
            Mark::WarmStart(pose) => {
                for [x, y] in [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]] {
                    let corner =
                        [[0.7 * x, y], [x, y], [x, 0.7 * y]].map(|point| shown(pose.to_picture(point)));
                    edged(canvas, &corner, pen, WARM_START);
                }
            }
            Mark::Particle(pose, own_best) => {
                let (centre, own_best) = (shown([pose.cx, pose.cy]), shown(own_best));
                canvas.line(centre, own_best, 0.7 * pen, OWN_BEST, 0.5);
                edged(canvas, &[own_best; 2], 2.5 * pen, OWN_BEST);
                edged(canvas, &[centre; 2], 4.0 * pen, PARTICLE);
            }
            Mark::GlobalBest(pose) => {
                let [x, y] = shown([pose.cx, pose.cy]);
                let around = |step: usize| (step as f32 * 22.5).to_radians().sin_cos();
                let ring: [_; 17] =
                    std::array::from_fn(around).map(|(sin, cos)| [x + 7.0 * pen * cos, y + 7.0 * pen * sin]);
                edged(canvas, &ring, 1.6 * pen, GLOBAL_BEST);
            }
        }
    }
}

/// Along the bottom, where faces seldom are, and above the window's line of keys.
pub(crate) fn draw_key(canvas: &mut Canvas, flight: &Flight, iteration: Option<usize>, scale: usize) {
    let count = flight.iterations();
    let state = match iteration {
        _ if count == 0 => "no swarm was needed".into(),
        Some(iteration) => format!("iteration {} of {count}", iteration + 1),
        None => format!("iterations: {count}"),
    };
    let caution = if flight.has_swarm_for_show() { "; flown only to be seen" } else { "" };
    let bottom = canvas.height as f32;
    let line = |from_bottom: usize| bottom - (16 * scale * from_bottom) as f32;
    canvas.label(&(state + caution), [0.0, line(2)], [0.0, 1.0], scale, WARM_START);
    let mut left = 0;
    for (words, colour) in KEY {
        left = canvas.label(words, [left as f32, line(1)], [0.0, 1.0], scale, colour);
    }
}
