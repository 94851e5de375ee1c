//! The demo: average faces that move, grow and turn over a generated background, without end.

use std::f64::consts::TAU;

use anyhow::Result;
use faceswarm_core::Pose;
use faceswarm_core::wrap_degrees;
use faceswarm_pictures::pixels::{Encoding, Layout, Size, luma};
use image::RgbaImage;
use image::imageops::{self, FilterType};

use super::frame::Frame;
use super::reader::{Delivery, FrameReader, SourceInfo, Step};

pub const SIZE: Size = Size { width: 640, height: 480 };

/// Every motion repeats after this many seconds.
const PERIOD: f64 = 12.0;

/// Where the three faces truly are at `time`. The first stays within 22 degrees of upright.
pub fn poses(size: Size, time: f64) -> [Pose; 3] {
    let (width, height) = (f64::from(size.width), f64::from(size.height));
    let unit = height.min(width * 0.75);
    let turn = time.rem_euclid(PERIOD) / PERIOD;
    let wave = |cycles: f64, phase: f64| (TAU * (cycles * turn + phase)).sin();
    let rolls = [22.0 * wave(3.0, 0.0), 360.0 * turn, -70.0 * wave(2.0, 0.0)];
    std::array::from_fn(|index| {
        // They circle a third of a turn apart, so that none hides another.
        let phase = index as f64 / 3.0;
        Pose {
            cx: (width * (0.5 + 0.3 * wave(1.0, phase))) as f32,
            cy: (height * (0.5 + 0.27 * wave(1.0, phase + 0.25))) as f32,
            size: (unit * (0.215 + 0.05 * wave(1.0, phase + 0.25) + 0.015 * wave(4.0, phase))) as f32,
            roll: wrap_degrees(rolls[index] as f32),
        }
    })
}

pub struct Demo {
    size: Size,
    fps: f64,
    /// Y, then Cb and Cr at half size.
    layers: [Layer; 3],
}

struct Layer {
    width: usize,
    /// How many of the frame's pixels one of this layer's spans, each way.
    step: f32,
    background: Vec<u8>,
    sprites: [Sprite; 3],
}

impl Demo {
    pub fn new(size: Size, fps: f64) -> Self {
        let sheet = image::load_from_memory(faceswarm_models::DEMO_FACES)
            .expect("the embedded faces are a PNG")
            .into_rgba8();
        let side = sheet.height();
        // Bilinear sampling aliases when it shrinks by more than half.
        let wanted = (size.height.min(size.width * 3 / 4) * 3 / 5).clamp(4, side);
        let tiles: [RgbaImage; 3] = std::array::from_fn(|index| {
            let tile = imageops::crop_imm(&sheet, index as u32 * side, 0, side, side).to_image();
            if wanted == side { tile } else { imageops::resize(&tile, wanted, wanted, FilterType::Triangle) }
        });
        let layer = |channel: usize| {
            let step = if channel == 0 { 1 } else { 2 };
            let (width, height) = (size.width.div_ceil(step) as usize, size.height.div_ceil(step) as usize);
            let place = |at: usize| ((at % width) as f32 / width as f32, (at / width) as f32 / height as f32);
            let background = (0..width * height).map(|at| ycbcr(backdrop(place(at)))[channel]).collect();
            Layer {
                width,
                step: step as f32,
                background,
                sprites: tiles.each_ref().map(|tile| Sprite::new(tile, channel)),
            }
        };
        Self { size, fps, layers: std::array::from_fn(layer) }
    }

    /// Draws up to three faces, each at any pose.
    pub fn draw(&self, poses: &[Pose], frame: &mut Frame) {
        let (width, height) = (self.size.width as usize, self.size.height as usize);
        let [luma, chroma] = frame.picture.reshape(width, height, Layout::YUV420, Encoding::JPEG);
        let (cb, cr) = chroma.split_at_mut(chroma.len() / 2);
        self.layers.iter().zip([luma, cb, cr]).for_each(|(layer, plane)| layer.draw(poses, plane));
    }
}

impl FrameReader for Demo {
    fn info(&self) -> SourceInfo {
        SourceInfo { name: "demo".into(), fps: self.fps, frames: None, delivery: Delivery::Recorded }
    }

    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step> {
        frame.time = number as f64 / self.fps;
        self.draw(&poses(self.size, frame.time), frame);
        Ok(Step::Filled)
    }
}

impl Layer {
    fn draw(&self, poses: &[Pose], plane: &mut [u8]) {
        plane.copy_from_slice(&self.background);
        for (sprite, pose) in self.sprites.iter().zip(poses) {
            let scaled = |value: f32| (value + 0.5) / self.step - 0.5;
            let pose =
                Pose { cx: scaled(pose.cx), cy: scaled(pose.cy), size: pose.size / self.step, ..*pose };
            sprite.blend(pose, plane, self.width);
        }
    }
}

/// A dusk sky over hills and lit towers, so that there are edges and corners to mislead the search.
fn backdrop((x, y): (f32, f32)) -> [u8; 3] {
    let mix = |from: [f32; 3], to: [f32; 3], share: f32| {
        std::array::from_fn(|n| from[n] + (to[n] - from[n]) * share)
    };
    let noise = |a: f32, b: f32| {
        ((a as u32).wrapping_mul(2_654_435_761) ^ (b as u32).wrapping_mul(2_246_822_519))
            .wrapping_mul(3_266_489_917)
            >> 24
    };
    let mut colour = mix([38.0, 52.0, 88.0], [168.0, 124.0, 112.0], (y * 1.3).min(1.0));
    let hill = 0.58 + 0.05 * (x * 7.0).sin() + 0.02 * (x * 19.0 + 1.0).sin();
    colour = mix(colour, [70.0, 70.0, 96.0], ((y - hill) * 300.0).clamp(0.0, 1.0));
    if y > 0.62 + noise(x * 16.0, 1.0) as f32 / 900.0 {
        let (column, floor) = (x * 64.0, y * 36.0);
        let is_window =
            (0.3..0.7).contains(&column.fract()) && floor.fract() > 0.5 && noise(column, floor) < 70;
        colour = if is_window { [176.0, 150.0, 96.0] } else { [36.0, 40.0, 58.0] };
    }
    colour.map(|value| value as u8)
}

fn ycbcr(rgb: [u8; 3]) -> [u8; 3] {
    let y = luma(rgb);
    let difference = |channel: u8, weight: f32| (128.5 + weight * (f32::from(channel) - f32::from(y))) as u8;
    [y, difference(rgb[2], 0.564), difference(rgb[0], 0.713)]
}

/// One channel of one face.
struct Sprite {
    side: usize,
    /// Opacity in the high half and the value times opacity in the low, so one multiply weighs both.
    texels: Vec<u32>,
}

impl Sprite {
    fn new(tile: &RgbaImage, channel: usize) -> Self {
        let texel = |&image::Rgba([red, green, blue, opacity])| {
            let (value, opacity) = (u32::from(ycbcr([red, green, blue])[channel]), u32::from(opacity));
            opacity << 16 | ((value * opacity + 127) / 255)
        };
        Self { side: tile.width() as usize, texels: tile.pixels().map(texel).collect() }
    }

    fn blend(&self, pose: Pose, plane: &mut [u8], width: usize) {
        // The head fits in a circle as wide as the tile.
        let radius = pose.size;
        let fixed = |value: f32| (value * 65536.0) as i32;
        let (sin, cos) = pose.roll.to_radians().sin_cos();
        let zoom = self.side as f32 / (2.0 * pose.size);
        let (du, dv) = (fixed(cos * zoom), fixed(-sin * zoom));
        let rows = plane.chunks_exact_mut(width).enumerate();
        for (y, row) in rows.take((pose.cy + radius + 1.0) as usize).skip((pose.cy - radius) as usize) {
            let reach = (radius * radius - (y as f32 - pose.cy).powi(2)).max(0.0).sqrt();
            let (start, end) = ((pose.cx - reach) as usize, ((pose.cx + reach) as usize).min(width));
            let [mut u, mut v] = pose
                .to_face([start as f32, y as f32])
                .map(|along| fixed((along + 1.0) * self.side as f32 / 2.0 - 0.5));
            for pixel in row.get_mut(start..end).unwrap_or_default() {
                if let Some(texel) = self.sample(u, v) {
                    *pixel =
                        ((texel & 255) + ((u32::from(*pixel) * (256 - (texel >> 16))) >> 8)).min(255) as u8;
                }
                (u, v) = (u.wrapping_add(du), v.wrapping_add(dv));
            }
        }
    }

    /// Bilinear, at a place given in 65536ths of a texel. `None` where the sprite is clear.
    fn sample(&self, u: i32, v: i32) -> Option<u32> {
        let (x, y) = ((u >> 16) as usize, (v >> 16) as usize);
        if x >= self.side - 1 || y >= self.side - 1 {
            return None;
        }
        let near = &self.texels[y * self.side + x..][..self.side + 2];
        let between = |from: u32, to: u32, at: i32| {
            let share = (at as u32 >> 8) & 255;
            (from.wrapping_mul(256 - share).wrapping_add(to.wrapping_mul(share)).wrapping_add(0x0080_0080)
                >> 8)
                & 0x00ff_00ff
        };
        (near[0] != 0).then(|| {
            between(between(near[0], near[1], u), between(near[self.side], near[self.side + 1], u), v)
        })
    }
}
